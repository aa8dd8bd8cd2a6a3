"""Slips in single names, values and numbers, found by how the rest of the base uses an attribute."""
