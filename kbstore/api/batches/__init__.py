"""This package answers a table of cases a chunk at a time, and writes and sums up the answers."""
