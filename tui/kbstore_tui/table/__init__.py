"""This package shows the rules as decision tables."""
