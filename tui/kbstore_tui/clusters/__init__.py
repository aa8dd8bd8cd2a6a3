"""This package shows the cluster tree, with its quality and plots."""
