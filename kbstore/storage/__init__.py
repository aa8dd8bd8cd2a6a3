"""This package holds all the SQL. Functions take a connection and plain values, and return plain values."""
