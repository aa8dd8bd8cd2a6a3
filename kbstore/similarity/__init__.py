"""This package gives the default distance between rules, their nearest neighbours, and their local outlier factors."""
