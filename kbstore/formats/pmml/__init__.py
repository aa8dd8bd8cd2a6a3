"""This package reads the rule sets and decision trees of PMML."""

from kbstore.formats.format import Format
from kbstore.formats.pmml.reading import read
from kbstore.formats.xml import root_name

FORMAT = Format(
    extensions=(".pmml", ".xml"),
    recognises=lambda data: root_name(data) == "PMML",
    read=read,
    options=("encoding",),
)
"""A PMML file of any version is read if it has one `RuleSetModel` or `TreeModel`. The base concludes its target."""
