"""This package answers cases from a rule base, and explains the answers. It needs no database."""

from kbstore.exports import exports

__all__, __getattr__ = exports(__name__)
