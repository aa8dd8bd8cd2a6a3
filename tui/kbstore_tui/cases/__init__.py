"""This package lists, runs and keeps the known cases of a base."""
