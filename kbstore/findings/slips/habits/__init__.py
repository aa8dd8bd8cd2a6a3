"""Breaks with a habit of the whole base. Any edit can move these, so only small bases are searched."""

LARGEST_BASE = 600
