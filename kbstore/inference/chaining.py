"""In forward chaining each stratum in turn settles its attributes, and their values rule out more rules."""

from collections.abc import Collection, Iterable

from kbstore.inference.bitsets import FEW, without
from kbstore.inference.facts import Facts, Values
from kbstore.inference.index import Index
from kbstore.inference.strata import Stratum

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
    columns = [(name, column) for name in stratum.looped for column in index.columns[name]]
    # The leaves of this tree hold the rules that each column blocks, and every other node the union of its two
    # children. So a round costs in proportion to what it concludes, however long the cycle is.
    blocked = [0] * len(columns) + [column.rejected(given.get(name, ()), ()) for name, column in columns]
    leaves: dict[str, list[int]] = {}
    for leaf, (name, _) in enumerate(columns, len(columns)):
        if name not in closed:
            leaves.setdefault(name, []).append(leaf)
    for node in reversed(range(1, len(columns))):
        blocked[node] = blocked[2 * node] | blocked[2 * node + 1]
    waiting = alive & stratum.rules
    while ready := without(waiting, blocked[1] if columns else 0):
        waiting ^= ready
        for name in _concluded(index, ready, leaves):
            offered = index.offered(name, ready)
            for node in leaves[name]:
                mask = blocked[node] & columns[node - len(columns)][1].rejected(offered, ())
                while node and mask != blocked[node]:
                    blocked[node], mask, node = mask, mask | blocked[node ^ 1], node // 2
    return alive & stratum.rules ^ waiting


def _concluded(index: Index, rules: int, names: Collection[str]) -> Iterable[str]:
    """Find those of the attributes that these rules conclude, by going through whichever are far fewer."""
    if FEW * rules.bit_count() > len(names):
        return [name for name in names if rules & index.concluding.get(name, 0)]
    concluded = (each.attribute for _, rule in index.rules(rules) for each in rule.conclusions)
    return {name for name in concluded if name in names}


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
