"""These options say what a service serves, and to whom. Each worker gets a copy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from kbstore.rules import RuleBase


@dataclass(frozen=True)
class Options:
    store: str | None = field(default=None, repr=False)
    """This is the path or URL of the store, or None if only files are served."""
    names: tuple[str, ...] = ()
    """Only these of its bases are served, if any are named."""
    files: Mapping[str, RuleBase] = field(default_factory=dict)
    """These bases were read from files, and never change."""
    host: str = "127.0.0.1"
    port: int = 8000
    workers: int = 1
    token: str | None = field(default=None, repr=False)
    origins: tuple[str, ...] = ()
    """Pages from these origins may call the service from a browser."""
    decision_log: Path | None = None
