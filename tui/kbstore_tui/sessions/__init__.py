"""This package holds inference sessions, with their questions, conclusions and explanations."""
