"""This package turns findings and verdicts into a queue, and into reports."""
