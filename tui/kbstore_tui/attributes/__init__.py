"""This package lists the attributes of a base, and describes each in a form."""
