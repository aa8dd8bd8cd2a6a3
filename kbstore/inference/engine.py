"""The engine is what an application embeds."""

from collections.abc import Iterable, Mapping
from copy import copy
from datetime import date
from os import PathLike
from typing import Any, Literal, Protocol, TypeVar, cast

from kbstore.errors import RULES, InputError, require_type
from kbstore.inference.index import Index
from kbstore.inference.network import Goal, Network
from kbstore.inference.provenance import Provenance
from kbstore.inference.result import Result
from kbstore.inference.unrolling import Answer, unrolled
from kbstore.progress import Progress, silent
from kbstore.rules import Rule, RuleBase

_A_CASE = "the facts of one case as a dict, such as {'age': 18} (`infer_many` takes a table)"


class Table(Protocol):
    """This is a pandas DataFrame, an Arrow table or a Polars DataFrame."""

    @property
    def columns(self) -> Any: ...

    def __len__(self) -> int: ...


_Table = TypeVar("_Table", bound=Table)


class Engine:
    """An engine answers cases from one state of a base. It is immutable, safe across threads, and pickles.

    It needs no database. A base with a store gives one by `kb.engine`.
    """

    __slots__ = ("_answer", "_network")

    def __init__(self, base: RuleBase | Iterable[Rule], provenance: Provenance | None = None) -> None:
        require_type(base, Iterable | PathLike, RULES)
        if isinstance(base, str | PathLike):
            raise InputError(
                "an engine takes rules: use kbstore.read for a file, or kbstore.parse_base for text"
            )
        self._network = Network(Index(base if isinstance(base, RuleBase) else RuleBase.of(base)))
        self._network.provenance = provenance
        self._answer: Answer | None = None

    @staticmethod
    def _of(network: Network) -> "Engine":
        engine = object.__new__(Engine)
        engine._network, engine._answer = network, None
        return engine

    @property
    def base(self) -> RuleBase:
        """These are the rules that it runs."""
        return self._network.base

    @property
    def network(self) -> Network:
        """The network is the compiled base, for the rest of this package."""
        return self._network

    @property
    def provenance(self) -> Provenance | None:
        """An engine from a store has the base, revision and release that each of its answers carries."""
        return self._network.provenance

    def stamped(self, provenance: Provenance | None) -> "Engine":
        """Return an engine with the same rules and this provenance, compiling nothing again."""
        network = copy(self._network)
        network.provenance = provenance
        return self._of(network)

    def updated(self, base: RuleBase) -> "Engine":
        """Make an engine for another state of the base, quickly if few rules differ. This one stays as it is."""
        return self._of(Network(self._network.index.updated(base)))

    def infer(
        self,
        facts: Mapping[str, Any],
        goal: str | Goal | None = None,
        *,
        order: str | None = None,
        limit: int | None = None,
        now: date | None = None,
    ) -> Result:
        """Fire every rule whose conditions hold, until nothing new follows.

        A goal, as `attribute` or `attribute = value`, leaves out the rules that cannot bear on it. With an `order`
        ("fifo" or "lifo") or a `limit`, rules fire one at a time instead, until the goal or the limit is reached;
        `result.skipped` then names those that did not get their turn. `now` is what `now()` and `today()` give in
        every expression; without it, the system's clock is read once. It raises `NotFoundError` for an unknown
        attribute, and `InputError` for a value that its attribute cannot take.
        """
        network = self._network if now is None else self._network.at(now)
        try:
            if goal is None and order is None and limit is None and network is self._network:
                if (answer := self._answer) is None:
                    answer = self._answer = unrolled(network)
                return answer(facts)
            stepwise = order is not None or limit is not None
            wanted = None if goal is None else network.goal(goal)
            result = Result.of(network, facts, network.scope(wanted[0] if wanted and not stepwise else None))
        except (AttributeError, TypeError, ValueError):
            # Checking the type only now costs a sound case nothing.
            require_type(facts, Mapping, _A_CASE)
            raise
        result.goal = wanted
        return result.cut_short(result.agenda().run(order or "fifo", limit, wanted)) if stepwise else result

    def infer_many(
        self,
        frame: _Table,
        goal: str | None = None,
        *,
        as_facts: bool | Iterable[str] = False,
        now: date | None = None,
        errors: Literal["raise", "mark"] = "raise",
        progress: Progress = silent,
    ) -> _Table:
        """Answer each row of a pandas, Arrow or Polars table, and return the same kind of table.

        Each concluded attribute gets a column, NA where undecided, and a column `NAME_status`. A policy that
        collects gives tuples. A cell may hold a list or a dict, and a column such as `order.total` gives one entry
        of `order`. A column named after a concluded attribute is left out, unless `as_facts` is true or names it. A
        row's clock is its cell in a column `now`, or else the argument `now`; where an attribute is called `now`,
        name the column `now()`.

        The answer's `attrs` hold `unmatched_columns`, `absent_inputs`, `unknown_values` and `status_columns`, and
        for a stored base its `base`, `revision` and `release`. Arrow has them in its schema's metadata, as JSON
        under `kbstore`, and Polars has no place for them.

        It raises `InputError` if no column matches an input, and at the first bad cell. With `errors="mark"`, a row
        with a bad cell instead gets no decision, and a status that names the cell.

        A row is no quicker than `infer` if it meets an opaque expression or a conflict in a chain, if an expression
        reads what a policy collects, or if it is undecided and lacks a fact.
        """
        from kbstore.inference.batch.frames import infer_many

        return cast(_Table, infer_many(self._network.at(now), frame, goal, as_facts, errors, progress))

    def __reduce__(self) -> tuple[type["Engine"], tuple[RuleBase, Provenance | None]]:
        return Engine, (self.base, self.provenance)

    def __repr__(self) -> str:
        return f"<Engine {self.base.name!r}: {len(self.base)} rules>"
