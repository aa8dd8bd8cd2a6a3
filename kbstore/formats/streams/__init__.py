"""This package reads and writes files of cases a chunk at a time: delimited text, JSON Lines and Parquet."""
