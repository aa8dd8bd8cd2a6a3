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
    """This is the value as the rules name it."""
    reason: Reason
    """This says what is wrong with it."""
    meant: Value | None = None
    """This is the value that was probably meant."""


class UnlessUsual(NamedTuple):
    """A reason that drops to `info` where about a fifth of the rules have it."""

    reason: Reason
    """This is the reason as it stands where it is unusual."""
    pattern: str = ""
    """Another of the patterns that `Norms` counts, to go by in its place."""


class Explanation(NamedTuple):
    """The sentence that tells an expert what a signal saw, with the attributes and rules that it names."""

    message: str
    attributes: tuple[str, ...] = ()
    others: tuple[Rule, ...] = ()


class Finding:
    """Each kind of finding is a subclass, with a `name`, a `severity` and one or more checks.

    Its docstring is what `kbstore findings KIND` shows, with an example under `Bad:` and one under `Good:`. In an
    example, `{a|b}` stands for one rule for each choice. Take the narrowest check that sees enough, since it runs
    least often. A check keeps no state, and sorts a column's values before it depends on their order. The queue
    then equals a fresh one after any edits.
    """

    name: str
    """This is the finding's name, and that of its entry point."""
    severity: Severity
    """Its reasons have this severity, unless they name another."""
    title: str = ""
    """What an expert would call it, where the name is not plain enough."""
    headline = ""
    """A few words for the queue, where those of the severity would blame the rule too much."""
    local: bool = False
    """Whether `check_rule` looks only at the rule, its neighbours and its rivals, and so needs to run less often."""
    replaces: tuple[str, ...] = ()
    """The findings that say less about a value, and are dropped where `check_values` suspects it too."""
    exact: bool = False
    """Whether it follows by logic, so that a fix can be tried against it on an excerpt of a large base."""

    def applies_to(self, base: RuleBase) -> bool:
        """Say False where no rule of a base can have it, so that a local `check_rule` need not run."""
        return True

    def check_rule(self, context: RuleContext) -> Iterable[Reason | UnlessUsual]:
        """Yield the reasons against one rule.

        It runs for every rule after every edit, unless the finding is `local`.
        """
        return ()

    def check_values(self, column: Column) -> Iterable[Suspect]:
        """Yield the doubtful values of one attribute. It runs again after an edit to a rule that names one."""
        return ()

    def check_table(self, table: Table) -> Iterable[tuple[Rule, Reason]]:
        """Yield rules of one table, each with a reason. It runs again after an edit to one of its rules."""
        return ()

    def check_base(self, context: BaseContext) -> Iterable[tuple[Rule, Reason]]:
        """Yield any rules, each with a reason. It runs again after every edit."""
        return ()

    def propose_fixes(self, rule: Rule, reason: Reason, engine: "Engine") -> Iterable[Fix]:
        """Yield fixes that cost too much to work out in a check.

        It runs when someone reads the reason. Every fix is tried before it is offered.
        """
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
        """Make a reason of this kind. The arguments become the fields of the `Reason`.

        By default it has the finding's severity, and a strength to match: 0 for `info`, 0.1 for `rare`, 0.5 for
        `warning` and 0.8 for `error`.
        """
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
