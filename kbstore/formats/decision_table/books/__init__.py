"""A file of several tables is one base. These modules find the tables, join them, and part them again."""
