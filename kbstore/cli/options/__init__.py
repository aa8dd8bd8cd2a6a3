"""This package declares, reads and completes the parameters of commands."""
