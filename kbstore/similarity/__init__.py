"""The default distance between rules, their nearest neighbours, and their local outlier factors."""
