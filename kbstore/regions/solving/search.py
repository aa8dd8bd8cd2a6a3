"""The search takes one option of each choice among the goals, and drops a branch as soon as it is refuted."""

from collections.abc import Iterator
from typing import NamedTuple

from kbstore.regions.solving.chains import Chains, Subject
from kbstore.regions.solving.consistency import is_consistent
from kbstore.regions.solving.goals import Atom, Either, Goals


class _Branch(NamedTuple):
    atoms: tuple[Atom, ...]
    choices: tuple[Either, ...]
    seen: frozenset[Subject]
    """What the base asks of these is among the goals already."""


class Search:
    """It counts steps, not seconds, so that it repeats exactly."""

    def __init__(self, chains: Chains, steps: int) -> None:
        self._chains = chains
        self.steps = steps
        """So many are left. Below 0, some branches were never looked at."""

    def branches(self, goals: Goals) -> Iterator[tuple[Atom, ...]]:
        """Yield the sets of atoms that bring the goals about, and that nothing refutes."""
        stack = [(_Branch((), (), frozenset()), goals)]
        while stack:
            self.steps -= 1
            if self.steps < 0:
                return
            if (branch := self._extended(*stack.pop())) is None:
                continue
            if branch.choices:
                rest = branch._replace(choices=branch.choices[1:])
                stack += [(rest, option) for option in reversed(branch.choices[0].options)]
            else:
                yield branch.atoms

    def _extended(self, branch: _Branch, goals: Goals) -> _Branch | None:
        had = set(branch.atoms)
        new = [goal for goal in dict.fromkeys(goals) if not isinstance(goal, Either) and goal not in had]
        atoms, choices = (*branch.atoms, *new), [goal for goal in goals if isinstance(goal, Either)]
        if not (all(choice.options for choice in choices) and is_consistent(atoms, new)):
            return None
        subjects = {
            each: None for atom in new for each in self._chains.subjects(atom) if each not in branch.seen
        }
        branch = _Branch(atoms, (*choices, *branch.choices), branch.seen.union(subjects))
        if asked := tuple(goal for subject in subjects for goal in self._chains.goals(subject)):
            # The choices of the goals themselves come first, as they refute most.
            later = self._extended(branch._replace(choices=()), asked)
            return later and later._replace(choices=(*branch.choices, *later.choices))
        return branch
