"""This package names revisions for good, guards that step, and reports on what changed."""
