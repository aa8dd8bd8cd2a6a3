"""This package lists, imports and exports the bases of a store."""
