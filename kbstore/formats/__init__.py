"""This package reads and writes rule bases and tables. `registry` lists the formats."""

from kbstore.exports import exports

__all__, __getattr__ = exports(__name__)
