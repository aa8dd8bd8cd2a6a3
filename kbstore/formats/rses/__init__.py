"""The rule files of RSES, the Rough Set Exploration System."""

from kbstore.formats.format import Format
from kbstore.formats.rses.reading import read
from kbstore.formats.rses.writing import losses, write

FORMAT = Format(extensions=(".rul",), read=read, write=write, losses=losses, options=("encoding",))
"""These are the rule files of the Rough Set Exploration System.

An export keeps single values, single intervals, tests for a missing value, supports, and numeric or symbolic kinds.
It loses keys, notes, labels, other figures and other declarations. It refuses lists, negations, `OR MISSING`, ranges
of dates, expressions, a rule with no condition or several concluded attributes, and a quotation mark or line break in
a name or value.
"""
