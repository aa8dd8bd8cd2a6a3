"""This package shows a base as decision tables, and edits it by rows and cells."""
