"""Proposals of fixes."""
