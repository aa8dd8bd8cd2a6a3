"""In forward chaining each stratum in turn settles its attributes, and their values rule out more rules."""

from collections.abc import Collection, Iterable

from kbstore.inference.bitsets import without
from kbstore.inference.facts import Facts, Values
from kbstore.inference.index import Index
from kbstore.inference.network import Stratum

Outcome = tuple[dict[str, Values], list[str], int]
"""An outcome holds what was concluded, the attributes in conflict, and the rules that fired."""


def chain(
    index: Index, strata: Iterable[Stratum], alive: int, given: Facts, withheld: Collection[str] = ()
) -> Outcome:
    """Run the strata on the rules whose tests on inputs pass. `given` holds the facts on concluded attributes."""
    values: dict[str, Values] = {}
    conflicts: list[str] = []
    tested = index.columns
    for stratum in strata:
        if withheld and stratum.names[0] in withheld:
            pass
        elif stratum.outcomes and not given:
            if found := tuple([value for value, mask in stratum.outcomes if mask & alive]) or stratum.default:
                values[stratum.names[0]] = found
            if stratum.exclusive and len(found) > 1:
                conflicts += stratum.names
        else:
            hits = closure(index, stratum, alive, given) if stratum.looped else alive
            for decision in stratum.decisions:
                settled, clashing = decision.settle(hits, given)
                values.update(settled)
                conflicts += clashing
        for name in stratum.names:
            if name in tested:
                known = values.get(name) or given.get(name, ())
                alive ^= alive & index.rejected(name, known, known)
    return values, conflicts, alive


def closure(index: Index, stratum: Stratum, alive: int, given: Facts, closed: Collection[str] = ()) -> int:
    """Return the rules of a cycle that fire. Tests inside a cycle are positive, so values only ever add rules.

    Attributes that are `closed` keep their given values, whatever fires.
    """
    unsatisfied = {
        name: [column.rejected(given.get(name, ()), ()) for column in index.columns[name]]
        for name in stratum.looped
    }
    waiting = alive & stratum.rules
    fired = 0
    while True:
        blocked = 0
        for masks in unsatisfied.values():
            for mask in masks:
                blocked |= mask
        ready = without(waiting, blocked)
        if not ready:
            return fired
        fired |= ready
        waiting ^= ready
        for name, masks in unsatisfied.items():
            if name not in closed and ready & index.concluding.get(name, 0):
                offered = index.offered(name, ready)
                for layer, column in enumerate(index.columns[name]):
                    masks[layer] &= column.rejected(offered, ())


def uncontested(
    index: Index, strata: Iterable[Stratum], outcome: Outcome, given: Facts
) -> tuple[dict[str, Values], int]:
    """Derive an outcome again with its conflicts withheld: the values that still follow, and their rules."""
    values, conflicts, alive = outcome
    withheld = set(conflicts)
    usable = {name: each for name, each in given.items() if name not in withheld}
    firm: dict[str, Values] = {}
    for stratum in strata:
        hits = closure(index, stratum, alive, usable, withheld) if stratum.looped else alive
        for decision in stratum.decisions:
            settled, tied = decision.settle(hits, given)
            for name in decision.attributes:
                derived = () if name in tied and name not in withheld else settled.get(name, ())
                standing = {*derived, *given.get(name, ())}
                firm[name] = tuple([value for value in values.get(name, ()) if value in standing])
        for name in stratum.names:
            known = () if name in withheld else firm[name] or given.get(name, ())
            alive = without(alive, index.rejected(name, known, ()))
    return firm, alive
