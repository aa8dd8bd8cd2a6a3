"""Reads what stands above a table's header: its title, and its policy.

A table may state its policy above its header, as in `Hit policy: first`, `Fees (collect sum)` or
`ATTRIBUTE fee POLICY sum`. A table that is drawn as in DMN is read as such. It has its hit policy (`U`, `F`, `C+` and
so on) above the rule numbers, allowed values under the header, and double lines before the outputs and the
annotations.
"""

import re
from collections.abc import Sequence

from kbstore.errors import InputError, not_among
from kbstore.formats.regexes import lazy_regex
from kbstore.formats.sheets.sheet import Row
from kbstore.formats.sheets.table import Table, folded
from kbstore.rules import Policy

HIT_POLICIES = {
    spelling: policy
    for policy, spellings in {
        Policy.UNIQUE: ("U", "UNIQUE"),
        Policy.CONFLICT: ("A", "ANY"),
        Policy.FIRST: ("F", "FIRST"),
        Policy.PREFERENCE: ("P",),
        Policy.COLLECT: ("C", "COLLECT"),
        Policy.RULE_ORDER: ("R", "RULE ORDER"),
        Policy.OUTPUT_ORDER: ("O", "OUTPUT ORDER"),
        Policy.SUM: ("C+",),
        Policy.MIN: ("C<",),
        Policy.MAX: ("C>",),
        Policy.COUNT: ("C#",),
    }.items()
    for spelling in spellings
}

_NAMED = {policy.value.replace("-", " "): policy for policy in Policy}
_NAMED |= {f"collect {policy}": policy for policy in Policy if policy.aggregates}
_NAMED |= {spelling.lower(): policy for spelling, policy in HIT_POLICIES.items()}
_STATED = lazy_regex(
    r"(?:(hit[ -]?policy)[ :=]++|(?:^|(?<=[(\[,;|–—-])) ?policy ?[:=] ?)([^)\]]+)[)\]]?$", re.I
)
_BRACKETED = lazy_regex(
    r"[(\[]()(u|c[+<>#]|unique|first(?: match| hit)?|collect(?: \w+)?|(?:rule|output) order)[)\]]$", re.I
)
"""Without the word policy, (A) or (max) may be part of a name."""


def said(row: Row) -> list[str]:
    """List the texts of a row. A merged cell counts once."""
    return [text for text in dict.fromkeys(row.cells) if text]


def is_caption(row: Row) -> bool:
    texts = said(row)
    return len(texts) == 1 or (len(texts) < 4 and "policy" in row_text(row).lower() and bool(_policy(row)))


def row_text(row: Row) -> str:
    texts = said(row)
    joint = ": " if len(texts) == 2 and folded(texts[0]) == "policy" and folded(texts[1]) in _NAMED else " "
    return " ".join(joint.join(texts)[:200].split())


def _policy(row: Row) -> re.Match[str] | None:
    """Find where a row states a policy. After the words hit policy, it may be one that is unknown."""
    text = row_text(row)
    match = _STATED.search(text) or _BRACKETED.search(text)
    return match if match and (match[1] or _spelling(match) in _NAMED) else None


def _spelling(match: re.Match[str]) -> str:
    words = folded(re.sub(r"[-(:]", " ", match[2]))
    return re.sub(r" (?:match|hit)(?: wins)?$|(?<=\w\w) [ufapcro]$", "", words)


def above(table: Table) -> Sequence[Row]:
    return table.sheet.rows[: next(i for i, r in enumerate(table.sheet.rows) if r.number == table.header_row)]


def title_of(table: Table) -> str:
    """Find the nearest line above the header that names the table, without any policy."""
    for row in filter(is_caption, reversed(above(table))):
        match = _policy(row)
        if title := row_text(row)[: match.start() if match else None].rstrip(" ([,;:|–—-"):
            return title
    return ""


def stated_policy(table: Table) -> tuple[Policy, Row] | None:
    for row in reversed(above(table)):
        if match := _policy(row):
            if _spelling(match) not in _NAMED:
                cause = not_among("policy", match[2], [policy.value for policy in Policy]).cause
                raise InputError(cause, line=row.number)
            if match[1] and _spelling(match) == "priority":
                # DMN's hit policy of this name ranks the values, unless the rules have priorities.
                is_ranked = any(folded(column.name) == "priority" for column in table.columns)
                return Policy.PRIORITY if is_ranked else Policy.PREFERENCE, row
            return _NAMED[_spelling(match)], row
    return None
