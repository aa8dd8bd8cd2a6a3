"""This package holds the review queue, which shows unusual rules and takes verdicts on them."""
