"""Rules as the rows of a table, and the patterns across its columns that an edit keeps up."""
