"""This package holds the frame that every full screen shares."""
