"""This package puts text on a terminal or in a pipe. Whatever users wrote stays text."""
