"""This package words results for people."""
