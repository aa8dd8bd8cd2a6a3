"""This module tells whether stored analysis is current, without loading what computes it."""

import json
from dataclasses import asdict

from kbstore.findings import FINDINGS
from kbstore.settings import Settings
from kbstore.storage.bases import Head

VERSION = 4
"""Raise it when a release computes analysis differently: what older ones stored is then rebuilt."""


def settings_of(head: Head) -> Settings:
    return Settings(**json.loads(head.settings))


def recipe(settings: Settings, cases: int = 0) -> str:
    """It names the findings, so that adding, removing or upgrading one rebuilds what is stored.

    It also holds the version of the cases that were analysed, if there ever were any.
    """
    made_of = {"version": VERSION, "findings": FINDINGS.versions, **asdict(settings)}
    return json.dumps(made_of | ({"cases": cases} if cases else {}), sort_keys=True)


def analysed_cases(head: Head) -> int:
    try:
        return int(json.loads(head.recipe or "{}").get("cases", 0))
    except (ValueError, TypeError, AttributeError):  # No recipe of ours reads so, and it will be replaced.
        return 0


def is_usable(head: Head) -> bool:
    """Stored analysis can be carried on only by the recipe that made it."""
    return head.recipe == recipe(settings_of(head), analysed_cases(head))


def is_current(head: Head) -> bool:
    return head.analysed == head.revision and analysed_cases(head) == head.cases and is_usable(head)
