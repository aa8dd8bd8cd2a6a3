"""The contract that every kind of finding keeps."""

from collections.abc import Callable, Iterable, Mapping
from inspect import cleandoc
from typing import TYPE_CHECKING, NamedTuple

from kbstore.findings.context.columns import Column
from kbstore.findings.context.views import BaseContext, RuleContext
from kbstore.findings.reasons import Fix, Reason, Severity
from kbstore.findings.tables.table import Table
from kbstore.rules import Rule, RuleBase, Value

if TYPE_CHECKING:
    from kbstore.inference import Engine

_STRENGTHS = {Severity.INFO: 0.0, Severity.RARE: 0.1, Severity.WARNING: 0.5, Severity.ERROR: 0.8}


class Suspect(NamedTuple):
    """A doubtful value. The rules that name it get the reason, and a fix if the value that was meant is known."""

    value: Value
    reason: Reason
    meant: Value | None = None


class UnlessUsual(NamedTuple):
    """A reason that drops to `info` where about a fifth of the rules have it."""

    reason: Reason
    pattern: str = ""
    """Another of the patterns that `Norms` counts, to go by in its place."""


class Explanation(NamedTuple):
    """The sentence that tells an expert what a signal saw, with the attributes and rules that it names."""

    message: str
    attributes: tuple[str, ...] = ()
    others: tuple[Rule, ...] = ()


class Finding:
    """A kind of finding. A subclass has a docstring with a bad and a good example, and one or more checks.

    A check keeps no state. After an edit, each is run again only where what it is given may have changed.
    """

    name: str
    severity: Severity
    title = ""
    """What an expert would call it, where the name is not plain enough."""
    headline = ""
    """A few words for the queue, where those of the severity would blame the rule too much."""
    local = False
    """Whether `check_rule` looks only at the rule, its neighbours and its rivals, and so needs to run less often."""
    replaces: tuple[str, ...] = ()
    """The findings that say less about a value, and are dropped where `check_values` suspects it too."""
    exact = False
    """Whether it follows by logic, so that a fix can be tried against it on an excerpt of a large base."""

    def applies_to(self, base: RuleBase) -> bool:
        """Say False where no rule of a base can have it, so that a local `check_rule` need not run."""
        return True

    def check_rule(self, context: RuleContext) -> Iterable[Reason | UnlessUsual]:
        """Yields the reasons against one rule."""
        return ()

    def check_values(self, column: Column) -> Iterable[Suspect]:
        """Yields the doubtful values of one attribute."""
        return ()

    def check_table(self, table: Table) -> Iterable[tuple[Rule, Reason]]:
        """Yields rules of one table, each with a reason."""
        return ()

    def check_base(self, context: BaseContext) -> Iterable[tuple[Rule, Reason]]:
        """Yields any rules, each with a reason."""
        return ()

    def propose_fixes(self, rule: Rule, reason: Reason, engine: "Engine") -> Iterable[Fix]:
        """Yields fixes that cost too much to work out in a check. It runs when someone reads the reason."""
        return ()

    def reason(
        self,
        message: str,
        *,
        severity: Severity | None = None,
        strength: float | None = None,
        attributes: Iterable[str] = (),
        others: Iterable[Rule | str] = (),
        example: Mapping[str, Value | list[Value]] | None = None,
        fix: Fix | None = None,
    ) -> Reason:
        """A reason of this kind. By default it has the finding's severity, and a strength to match."""
        severity = Severity(severity or self.severity)
        strength = _STRENGTHS[severity] if strength is None else strength
        if not 0 <= strength <= 1:
            raise ValueError(f"a strength runs from 0 to 1, and {strength} does not")
        keys = tuple([other if isinstance(other, str) else other.key for other in others])
        marked = (attributes,) if isinstance(attributes, str) else tuple(attributes)
        return Reason(self.name, str(message), severity, strength, marked, keys, example, fix)

    def hint(self, strength: float) -> Reason:
        """Evidence that is too faint to put into words. It only adds to the score."""
        return self.reason("", severity=Severity.INFO, strength=strength)

    def defines(self, method: str) -> bool:
        return getattr(type(self), method) is not getattr(Finding, method)

    @property
    def explanation(self) -> str:
        """The docstring, which says what the finding means and gives its examples."""
        return cleandoc(self.__doc__ or "")

    @property
    def summary(self) -> str:
        """The first paragraph of the explanation."""
        return " ".join(self.explanation.partition("\n\n")[0].split())

    def to_json(self) -> dict[str, str]:
        return {part: getattr(self, part) for part in ("name", "severity", "summary", "explanation")}


class StatisticalFinding(Finding):
    """A finding whose strength is a weighted sum of signals. `make weights` fits the weights."""

    ceiling: float
    """The most that it can weigh, as an unusual rule is often right."""
    shown_from: float
    """The strength from which it becomes a reason. Below that, it only adds to the score."""
    explanations: Mapping[str, Callable[[RuleContext], Explanation | None]]
    """These put its signals into words, each giving None unless what it saw is plain enough to show."""
