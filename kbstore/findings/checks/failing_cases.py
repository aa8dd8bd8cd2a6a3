from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from kbstore.findings import Finding, Reason, Severity
from kbstore.findings.wording import NAMED, facts, shown

if TYPE_CHECKING:
    from kbstore.cases.suspicion import Suspicion


class FailingCases(Finding):
    """The rule takes part in stored tests that fail, or in more failing records than noise would explain.

    It led to their wrong answers, perhaps through a chain, or one condition kept it from giving the right ones. Only
    a stored base with cases has this finding. The rule that best explains a failing test, by Ochiai's measure, gets
    the warning, and other suspects get `info`. Records flag a rule only if noise would do so to any rule less than
    one time in twenty. A rule with a `confidence` below 1 or a small `support` is allowed more errors.

    The fix is another conclusion, a moved threshold, another value or one more condition. It breaks no passing test,
    and mends either a test or at least two more than twice the records that it breaks. Of the changes that mend the
    most, the smallest is offered.

    Bad, with a test that expects `fare = 10` for `age = 18`:
        IF age > 18 THEN fare = 10
        IF age < 18 THEN fare = 5

    Good, with the same test:
        IF age >= 18 THEN fare = 10
        IF age < 18 THEN fare = 5
    """

    name = "failing-cases"
    title = "Fails known cases"
    severity = Severity.WARNING
    headline = "fails known cases"

    def of(self, suspicion: "Suspicion") -> Reason:
        """Put into words what the cases hold against a rule."""
        failing, obstacle = suspicion.failing, suspicion.charge.obstacle
        first = failing[0].case
        cases = f"{len(failing):,} failing {first.kind}{'s' * (len(failing) > 1)}"
        passing = f"leads to a right answer in {f'{suspicion.passing:,}' if suspicion.passing else 'none'}"
        if obstacle:
            message = f"It would fire in {cases} but for its test on {shown(obstacle)}, and {passing}."
        else:
            message = f"It takes part in {cases}, and {passing}."
        if suspicion.allowed:
            message += f" A sound rule might fail {max(suspicion.allowed, 0.01):.0%}."
        if not suspicion.accuses:
            message += (
                f" That may be noise{', or a missing rule' * bool(obstacle)}."
                if suspicion.allowed
                else " Other rules explain the failures better."
            )
        for each in failing[:NAMED]:
            label = each.case.label
            message += f" In {label}, {each.complaint}, where {facts(_listed(each.case.facts))}."
        return self.reason(
            message,
            severity=self.severity if suspicion.accuses else Severity.INFO,
            strength=round(suspicion.strength, 3),
            attributes=[obstacle] if obstacle else (),
            example=_listed(first.facts) or None,
        )


def _listed(given: Mapping[str, Any]) -> dict[str, Any]:
    return {name: list(value) if isinstance(value, tuple) else value for name, value in given.items()}
