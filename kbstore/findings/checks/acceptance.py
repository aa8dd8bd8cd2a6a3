from collections.abc import Iterator
from difflib import get_close_matches

from kbstore.findings import FINDINGS, Finding, Reason, RuleContext, Severity
from kbstore.findings.acceptances import KIND, SOUND, acceptances


class Acceptance(Finding):
    """The rule's note accepts a finding, but names no known kind, gives no reason, or matches nothing.

    A sound one, such as `kbstore accept subsumed: the law names it`, is `info`. Only `check` can tell that one no
    longer matches, and one of `spelt-otherwise` need not, as the other file may not be checked. In a stored base, a
    rule whose findings are all accepted has the status `accept`, until it gets a new kind of finding.

    Bad:
        IF glass = yes THEN box = crate WITH note = "kbstore accept this"

    Good:
        IF glass = yes THEN box = crate
    """

    name = KIND
    severity = Severity.WARNING
    title = "Faulty acceptance"
    headline = "faulty acceptance"
    local = exact = True

    def check_rule(self, context: RuleContext) -> Iterator[Reason]:
        for kind, why in dict.fromkeys(acceptances(context.rule.note)):
            if kind not in FINDINGS or kind == KIND:
                near = get_close_matches(kind, [name for name in FINDINGS if name != KIND], n=1)
                advice = f"Did you mean {near[0]}?" if near else "`kbstore findings` lists the kinds."
                yield self.reason(
                    f"Its note accepts {kind[:60]!r}, which is no kind of finding to accept. {advice}"
                )
            elif not why:
                yield self.reason(
                    f"Its note accepts {kind} with no reason. Write `kbstore accept {kind}: why`."
                )
            else:
                yield self.reason(f"{kind}{SOUND}{why}", severity=Severity.INFO)

    def unmatched(self, kind: str) -> Reason:
        return self.reason(f"Its note accepts {kind}, but it has no such finding. Remove the acceptance.")
