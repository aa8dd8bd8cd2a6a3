"""Measures every signal for some rules. A rule's levels are kept as text, with a character for each signal."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from kbstore.findings.signals.analogy import analogy
from kbstore.findings.signals.conclusions import conclusions
from kbstore.findings.signals.coverage import coverage
from kbstore.findings.signals.layout import Layout
from kbstore.findings.signals.likeness import likeness
from kbstore.findings.signals.pairs import Pairs
from kbstore.findings.signals.rivalry import Rivalry, rivalry
from kbstore.rules import Rule
from kbstore.rules.postings import Numbers

SIGNALS = (
    *("dissent", "outnumbered", "exception", "island", "needless_split", "nearest_rival", "idle"),
    "analogy",
    *("invaded", "crowding", "outweighed", "undersupported", "to_blame", "fenced_from_allies", "thin"),
    *("distant", "outlying", "short", "omission", "unshared", "strangers", "rare_attributes"),
    *("disputed", "rivals", "allies", "reach", "among_rivals", "covers_allies", "covers_rivals"),
)
LEVELS = "levels"
MUTED, COLLECTS = "muted", 2
"""The first is 1 for a rule with neighbours from another table, and the second if its table collects."""
ZERO, TOP = ord("("), 50
"""Level 0 is this character, and none up to the top needs an escape in JSON."""

Evidence = Mapping[str, Any]
"""It has a rule's `LEVELS`, and a small number for each other thing that is known of it."""


def measured(
    layout: Layout,
    rows: slice,
    lofs: Sequence[float],
    rivalries: Sequence[Rivalry],
    table_rows: Sequence[Rule],
) -> Iterator[dict[str, Any]]:
    """Yield the evidence of a run of the rules that are laid out."""
    pairs = Pairs(layout, rows)
    found = conclusions(pairs) | coverage(pairs) | likeness(pairs, np.array(lofs)) | rivalry(pairs, rivalries)
    found["analogy"] = analogy(pairs, table_rows)
    levels = np.column_stack([found[name] for name in SIGNALS]).clip(0, TOP) + ZERO
    text, width = levels.astype(np.uint8).tobytes().decode(), len(SIGNALS)
    muted = np.where(layout.collects[rows], COLLECTS, pairs.foreign.any(axis=0)).tolist()
    for start, mute in zip(range(0, len(text), width), muted, strict=True):
        yield (
            {LEVELS: text[start : start + width], MUTED: mute}
            if mute
            else {LEVELS: text[start : start + width]}
        )


def levels_of(evidence: Collection[Evidence]) -> Numbers:
    """Return a row for each rule, with a column for each signal."""
    octets = "".join([each[LEVELS] for each in evidence]).encode()
    return np.frombuffer(octets, np.uint8).reshape(-1, len(SIGNALS)).astype(np.intp) - ZERO
