"""This module tells whether stored analysis is current, without loading what computes it."""

import json
from dataclasses import asdict

from kbstore.findings import FINDINGS
from kbstore.settings import Settings
from kbstore.storage.bases import Head

VERSION = 2
"""Raise it when a release computes analysis differently: what older ones stored is then rebuilt."""


def settings_of(head: Head) -> Settings:
    return Settings(**json.loads(head.settings))


def recipe(settings: Settings) -> str:
    """It names the findings, so that adding, removing or upgrading one rebuilds what is stored."""
    return json.dumps({"version": VERSION, "findings": FINDINGS.versions, **asdict(settings)}, sort_keys=True)


def is_usable(head: Head) -> bool:
    """Stored analysis can be carried on only by the recipe that made it."""
    return head.recipe == recipe(settings_of(head))


def is_current(head: Head) -> bool:
    return head.analysed == head.revision and is_usable(head)
