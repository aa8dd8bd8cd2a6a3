"""This package holds the rule editor."""
