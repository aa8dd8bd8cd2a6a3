"""These are the use cases of known cases: reading and writing their files, storing them, and running tests."""
