"""This package compares, approves and releases the revisions of a base."""
