"""This package shows revisions and their differences."""
