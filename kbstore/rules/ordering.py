"""The three-way merge of two orders of keys."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

Keys = Sequence[str]


class Order(NamedTuple):
    keys: list[str]
    dispute: tuple[Keys, Keys, Keys] | None
    """The stretch that the sides order in different ways, as the ancestor, we and they have it."""


def merged_order(ancestor: Keys, ours: Keys, theirs: Keys, kept: Collection[str] | None = None) -> Order:
    """The order of the keys that are `kept`, by default all, with the moves and insertions of both sides.

    Where both sides rearranged the same stretch in different ways, theirs stands, and the result says so.
    """
    if kept is not None:
        ours, theirs = ([key for key in side if key in kept] for side in (ours, theirs))
    both = set(ours) & set(theirs)
    common = both.intersection(ancestor)
    was, mine, other = ([key for key in side if key in common] for side in (ancestor, ours, theirs))
    our_moves, their_moves = _stretch(was, mine), _stretch(was, other)
    overlap = max(our_moves.start, their_moves.start) < min(our_moves.stop, their_moves.stop)
    disputed = overlap and mine != other
    frame = list(other)
    if not overlap:
        frame[our_moves] = mine[our_moves]

    our_runs, their_runs = _insertions(ours, common), _insertions(theirs, common)
    keys = []
    for anchor in ("", *frame, None):
        keys += [anchor] if anchor else []
        if anchor in our_runs or anchor in their_runs:
            keys += _interleaved(our_runs[anchor], their_runs[anchor], both)
    # A key that both sides added is in their place for it, which may not be ours.
    added = both - common
    moved = {
        key for anchor, run in our_runs.items() for key in added.intersection(run) - {*their_runs[anchor]}
    }
    swapped = [key for key in ours if key in added] != [key for key in theirs if key in added]
    if not (disputed or moved or swapped):
        return Order(keys, None)
    mine, other = ([key for key in side if key in both] for side in (ours, theirs))
    if mine == other:
        return Order(keys, None)
    stretch = _stretch(mine, other)
    concerned = set(mine[stretch])
    return Order(keys, ([key for key in was if key in concerned], mine[stretch], other[stretch]))


def _stretch(first: Keys, second: Keys) -> slice:
    """From the first place where two orders of the same keys differ, to the last."""
    places = [place for place, (a, b) in enumerate(zip(first, second, strict=True)) if a != b]
    return slice(places[0], places[-1] + 1) if places else slice(0, 0)


def _insertions(side: Keys, common: set[str]) -> dict[str | None, list[str]]:
    """The other keys, by the common key that they follow: "" for those at the start, and None at the end."""
    runs: dict[str | None, list[str]] = defaultdict(list)
    anchor = ""
    for key in side:
        if key in common:
            anchor = key
        else:
            runs[anchor].append(key)
    runs[None] = runs.pop(anchor, [])
    return runs


def _interleaved(ours: Keys, theirs: Keys, both: set[str]) -> list[str]:
    """Two runs that were inserted at one place. Between the keys that they share, ours come first."""
    shared = both.intersection(theirs)
    after: dict[str, list[str]] = defaultdict(list)
    anchor = ""
    for key in ours:
        if key in shared:
            anchor = key
        elif key not in both:
            after[anchor].append(key)
    return [*after[""], *(placed for key in theirs for placed in (key, *after[key]))]
