"""This module tells files that are in none of kbstore's formats, so that a refusal can say what they are."""

import re
from pathlib import Path

from kbstore.formats.files import FilePath, opening
from kbstore.formats.xml import root_name

SHARED_EXTENSIONS = (".json", ".xml")
"""Any program may use these, so they say nothing of a file's format."""

_SIGNATURES = {
    "a PDF document": re.compile(rb"%PDF-"),
    "a picture": re.compile(rb"\x89PNG|GIF8[79]a|\xd8\xff"),
    "a compressed file": re.compile(rb"\x1f\x8b"),
    "a SQLite database": re.compile(rb"SQLite format 3"),
    "a Word document": re.compile(rb"PK\x03\x04.*word/document\.xml", re.DOTALL),
    "a BPMN process": re.compile(rb"(?!.*/spec/DMN/)\s*+<.*omg\.org/spec/BPMN/", re.DOTALL),
}


def nature(data: bytes) -> str:
    """Name a well-known kind of file that holds no rules, or return nothing."""
    start = opening(data)
    return next((name for name, signature in _SIGNATURES.items() if signature.match(start)), "")


def described(path: FilePath, data: bytes) -> str:
    """Say what a file is, as far as its content or else its name shows."""
    suffix = Path(path).suffix.lower()
    if known := nature(data):
        return known
    if suffix == ".xml" and (root := root_name(data)):
        return f"XML with the root <{root[:60]}>"
    if suffix in SHARED_EXTENSIONS:
        return f"{suffix[1:].upper()} of another kind"
    return f"a {suffix[:60]} file" if suffix else "a file with no extension"
