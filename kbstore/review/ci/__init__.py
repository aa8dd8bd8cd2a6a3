"""This package writes what a check or a test run found, in the forms that build servers read."""
