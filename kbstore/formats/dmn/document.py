"""This module recognises and parses the XML of a DMN model."""

import re

from kbstore.errors import InputError
from kbstore.formats import xml
from kbstore.formats.files import opening

_MODEL = re.compile(r"https?://www\.omg\.org/spec/DMN/\d+/(MODEL|dmn)")


def is_model(source: bytes) -> bool:
    """BPMN and WSDL have a root of the same name, so the namespace must be there too."""
    return xml.root_name(source) == "definitions" and bool(_MODEL.search(opening(source).decode("latin-1")))


def parse(source: bytes, encoding: str | None = None) -> xml.Element:
    root = xml.parse(source, encoding, _MODEL, skipped="extensionElements")
    if root.tag != "definitions":
        raise InputError("it is XML, but its root is not the <definitions> of a DMN model")
    return root
