"""This module refutes sets of goals that evidently cannot hold together."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from kbstore.feel.syntax.tree import Call, Literal, Name, Node
from kbstore.regions.solving.goals import FALSE, NULL, TRUE, Atom, Bound, Is, terms_of
from kbstore.regions.solving.linear import System
from kbstore.regions.solving.names import Facts, evaluated, expression
from kbstore.regions.solving.scales import place_of
from kbstore.rules.sources import prefixes

_INCLUDES: dict[str, Callable[[str, str], bool]] = {
    "starts with": str.startswith,
    "ends with": str.endswith,
    "contains": str.__contains__,
}


def is_consistent(atoms: Sequence[Atom], new: Sequence[Atom]) -> bool:
    """Say whether nothing refutes the atoms, which were consistent before the new ones joined them."""
    equal: dict[Node, Literal] = {}
    for claim in atoms:
        if isinstance(claim, Is) and claim.holds and equal.setdefault(claim.term, claim.value) != claim.value:
            return False
    if equal:
        fixed = {term.name: each.value for term, each in equal.items() if isinstance(term, Name)}
        if not _texts_agree(equal) or any(_is_refuted(atom, equal, fixed) for atom in atoms):
            return False
    added = [atom for atom in new if isinstance(atom, Bound)]
    return not added or System(_linked(added, atoms)).is_consistent


def holds(atom: Atom, facts: Facts) -> bool:
    if isinstance(atom, Is):
        value = evaluated(atom.term, facts)
        return (type(value) is type(atom.value.value) and value == atom.value.value) == atom.holds
    total = 0
    for term, factor in atom.sum.items():
        if (place := 1 if term is None else place_of(evaluated(term, facts))) is None:
            return False
        total += factor * place  # type: ignore[assignment]
    return total < 0 if atom.operator == "<" else total <= 0 if atom.operator == "<=" else abs(total) < 1e-12


def _linked(bounds: list[Bound], atoms: Iterable[Atom]) -> list[Bound]:
    """Add the other bounds that share a term with these, or with one that does."""
    others = [atom for atom in atoms if isinstance(atom, Bound) and atom not in bounds]
    found, terms = list(bounds), {term for bound in bounds for term in terms_of(bound)}
    while more := [other for other in others if not terms.isdisjoint(other.sum)]:
        found += more
        others = [other for other in others if other not in more]
        terms.update(term for bound in more for term in terms_of(bound))
    return found


def _is_refuted(atom: Atom, equal: dict[Node, Literal], fixed: Facts) -> bool:
    if isinstance(atom, Bound):
        return any(equal.get(term) == NULL for term in terms_of(atom))
    if atom.term in equal and (equal[atom.term] == atom.value) != atom.holds:
        return True
    if isinstance(atom.term, Name):
        is_in_null = any(fixed.get(outer, True) is None for outer in prefixes(atom.term.name)[1:])
        return is_in_null and not holds(atom, {})
    if not fixed:
        return False
    reads = expression(atom.term).reads
    is_settled = not (reads.clock or reads.opaque or reads.filter_names) and fixed.keys() >= set(reads.names)
    return is_settled and not holds(atom, fixed)


def _texts_agree(equal: dict[Node, Literal]) -> bool:
    """A text has one beginning and one ending, and holds all the parts of what it holds."""
    pieces: dict[Node, list[tuple[str, str, Literal]]] = defaultdict(list)
    for term, truth in equal.items():
        match term:
            case Call(Name(function), (text, Literal(str(piece))), ()) if function in _INCLUDES:
                pieces[text].append((function, piece, truth))
    for own in pieces.values():
        for function, piece, truth in own:
            for other, part, said in own if truth == TRUE else ():
                includes = _INCLUDES[other]
                if said == FALSE and other in (function, "contains") and includes(piece, part):
                    return False
                if (
                    said == TRUE
                    and function == other != "contains"
                    and not (includes(piece, part) or includes(part, piece))
                ):
                    return False
    return True
