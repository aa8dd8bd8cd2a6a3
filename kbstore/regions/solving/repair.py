"""This module makes facts for a set of atoms: it solves what is linear, and mends the rest move by move."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from fractions import Fraction
from random import Random
from typing import Any

from kbstore.feel.syntax.tree import Binary, Name, Node
from kbstore.regions.solving.consistency import holds
from kbstore.regions.solving.goals import Atom, Bound, Is, terms_of
from kbstore.regions.solving.linear import System, nearest
from kbstore.regions.solving.moves import Move, Moves, Solve, candidates
from kbstore.regions.solving.names import Facts, Names, evaluated, expression, nested, variables
from kbstore.regions.solving.scales import place_of, value_at
from kbstore.rules import Kind

_ROUNDS = 8
_SIZES = (1, 2, 3, 7, 10, 100, 1000, 100_000)
_FACTORS = ("0.1", "0.5", "1", "2", "10", "1000", "100000")
_DAY = date(2000, 1, 1)


class Repair:
    """The first attempt takes the plainest values. Later ones start elsewhere, by a seeded choice."""

    def __init__(
        self, names: Names, atoms: Sequence[Atom], attempt: int, solve: Callable[[Facts], Solve]
    ) -> None:
        self._names, self._atoms, self._solve = names, atoms, solve
        self._random = Random(attempt) if attempt else None
        self._bounds = [atom for atom in atoms if isinstance(atom, Bound)]
        self._likes = {term: b.like for b in self._bounds if b.like is not None for term in terms_of(b)}
        self._reads = {
            atom: {n.partition(".")[0] for term in terms_of(atom) for n in _read(term)} for atom in atoms
        }
        self._places = self._system().solution(lambda term, *limits: nearest(self._start(term), *limits))

    def facts(self, start: Facts) -> dict[str, Any]:
        """Return the facts that come closest, even if some atom is left unmet."""
        facts = {**self._first_guess(), **start}
        unmet = self._unmet(self._atoms, facts)
        for _ in range(_ROUNDS + len(unmet)):
            if (better := self._step(facts, unmet)) is None:
                break
            facts, unmet = better
        return facts

    def _system(self) -> System:
        """A product or a ratio becomes linear once one operand is fixed, so that is tried for a few values."""
        bounds, one = self._bounds, Fraction(1)
        for term in dict.fromkeys(term for bound in self._bounds for term in terms_of(bound)):
            match term:
                case Binary("*" | "/" as operator, Name() as left, Name() as right) if self._random:
                    for size in map(Fraction, self._random.sample(_FACTORS, len(_FACTORS))):
                        fixed = Bound({right: one, None: -size}, "=")
                        tied = Bound({term: -one, left: size if operator == "*" else 1 / size}, "=")
                        if System([*bounds, fixed, tied]).is_consistent:
                            bounds = [*bounds, fixed, tied]
                            break
        return System(bounds)

    def _start(self, term: Node) -> Fraction:
        is_day = isinstance(self._like(term), date)
        return Fraction(
            _DAY.toordinal() * is_day + (self._random.choice(_SIZES) if self._random else not is_day)
        )

    def _like(self, term: Node) -> Any:
        kind = self._names.kind(term)
        return _DAY if kind is Kind.DATE else None if kind.is_number else self._likes.get(term)

    def _first_guess(self) -> dict[str, Any]:
        facts: dict[str, Any] = {}
        for name in (name for atom in self._atoms for term in terms_of(atom) for name in variables(term)):
            term = Name(name)
            kind = self._names.kind(term)
            if name not in facts:
                place = self._places[term] if term in self._places else self._start(term)
                is_placed = term in self._places or not (kind.is_text or kind.all_values)
                facts[name] = value_at(place, self._like(term)) if is_placed else kind.other(())
        for atom in self._atoms:
            if isinstance(atom, Is) and atom.holds and isinstance(atom.term, Name):
                facts[atom.term.name] = atom.value.value
        return facts

    def _unmet(self, atoms: Sequence[Atom], facts: Facts) -> list[Atom]:
        whole = nested(facts)
        return [atom for atom in atoms if not holds(atom, whole)]

    def _step(self, facts: dict[str, Any], unmet: list[Atom]) -> tuple[dict[str, Any], list[Atom]] | None:
        """Take the first move that leaves fewer atoms unmet. Later attempts also take one that leaves as many."""
        level = []
        for propose in (self._reasoned, self._blind):
            for atom in unmet[:4]:
                for move in propose(atom, nested(facts)):
                    if not all(self._fits(name, value) for name, value in move.items()):
                        continue
                    if self._unmet([atom], moved := facts | move):
                        continue
                    roots = {name.partition(".")[0] for name in move}
                    touched = [each for each in self._atoms if not roots.isdisjoint(self._reads[each])]
                    left = [each for each in unmet if each not in touched] + self._unmet(touched, moved)
                    if len(left) < len(unmet):
                        return moved, left
                    level += [(moved, left)] * (len(left) == len(unmet))
            if level and self._random:
                return self._random.choice(level)
        return None

    def _reasoned(self, atom: Atom, facts: Facts) -> Iterator[Move]:
        moves = Moves(facts, self._solve(facts))
        if isinstance(atom, Is):
            for wanted in (
                [atom.value.value] if atom.holds else [False, True, "other", "another", Decimal(1), []]
            ):
                yield from moves.towards(atom.term, wanted)
            return
        values = {term: evaluated(term, facts) for term in terms_of(atom)}
        places = {term: place_of(value) for term, value in values.items()}
        for term, value in values.items():
            like = self._like(term) if value is None else value
            yield from moves.towards(term, value_at(self._places[term], like))
            # The other terms may not have the values that were planned for them.
            if atom.sum[term] and all(place is not None for other, place in places.items() if other != term):
                rest = sum(f * (1 if t is None else places[t] or 0) for t, f in atom.sum.items() if t != term)
                for step in (0, 1, -1):
                    yield from moves.towards(term, value_at(step - rest / atom.sum[term], like))

    def _blind(self, atom: Atom, facts: Facts) -> Iterator[Move]:
        planned = [value_at(self._places[term]) for term in terms_of(atom) if term in self._places]
        values = candidates(terms_of(atom), [number for number in planned if number is not None])
        for name in dict.fromkeys(name for term in terms_of(atom) for name in _read(term)):
            now = facts.get(name)
            near = [now * 2, now * 10, now + 1, now - 1, now / 2] if isinstance(now, Decimal) else []
            yield from ({name: value} for value in (*near, *values))

    def _fits(self, name: str, value: Any) -> bool:
        kind = self._names.kind(Name(name))
        if value is None or kind is Kind.ANY:
            return True
        if isinstance(value, Decimal):
            return kind.is_number and (not kind.is_discrete or value == value.to_integral_value())
        return kind.has(value)


def _read(term: Node) -> tuple[str, ...]:
    return variables(term) + (() if isinstance(term, Name) else expression(term).reads.filter_names)
