"""Tells the logic in an input cell, such as "web or phone" and "not north", from labels that look like it.

Words with commas between them are a list if they are short, or if one of them also stands alone in the column. A
label with a colon, such as `Surgery: long, clean`, is one value, and a longer phrase is refused. Common labels such
as `Not applicable` and `with or without fever` are plain values. `Not approved` is refused where no cell says
`approved`: write `not(approved)`, or put the label in quotes.
"""

import re
from functools import cached_property

from kbstore.errors import InputError
from kbstore.formats.decision_table import cells, patterns, periods, wording
from kbstore.formats.decision_table.refusals import refusal
from kbstore.formats.decision_table.units import without_measure
from kbstore.formats.regexes import lazy_regex
from kbstore.formats.sheets.numbers import Numbers
from kbstore.formats.sheets.table import Column
from kbstore.rules import Attribute
from kbstore.rules.values import Quoted, spell

_SHORT_NAME_WORDS = 2
_CHOICE_WORDS = 4
_LAST_CHOICE = lazy_regex(r"(?:n?or|and/or)\s++(?=\S)", re.IGNORECASE)
_NOT = lazy_regex(r"not\s++(?=\S)", re.IGNORECASE)
_STARTS_WITH = lazy_regex(r"(?:start|begin|beginn|end)(?:s|ing)? with ", re.IGNORECASE)
"""It holds for each item that follows, as in starts with SW or SE."""
_COUNTED = lazy_regex(r"[0-9]+( (?!plus$)[^\W\d]+)")
_BAND = lazy_regex(r".*\s\W?[0-9].*\s\W?[0-9]")
"""Words around two numbers, as in "over 5 and under 9"."""
_EITHER = lazy_regex(r"y ?/ ?n|yes ?/ ?no|true ?/ ?false|m ?/ ?f|male ?/ ?female", re.IGNORECASE)
_MAY_CHOOSE = lazy_regex(r"[|/]|\s(?:n?or|and)\s", re.IGNORECASE)
_GRADE = lazy_regex(r"(?:[A-Za-z]+ )?(?:[A-Z]{1,3}[0-9]?[+-]?)|[A-Za-z]+ [0-9]")


def is_plain(text: str) -> bool:
    """Whether text has no wording that an input cell would read as more than one value."""
    wordings = (wording.ELSEWHERE, wording.NEGATION, wording.CHOICE, wording.OPEN_ENDED, cells.LOOSE)
    return not (
        wording.is_any(text)
        or text.lower().startswith(("any ", "all "))
        or any(pattern.fullmatch(text) for pattern in wordings)
        or wording.bound(text)
        or _EITHER.fullmatch(text)
        or wording.OR.search(text)
        or _BAND.match(text)
        or ((bare := without_measure(text)) != text and cells.is_band(bare, Numbers(".")))
        or cells.state(text)
        or patterns.is_pattern(text)
        or periods.looks_like_period(text)
        or cells.without_missing(text)[1]
    )


class Phrases:
    """One column's wording. A value that stands alone in another cell settles what a phrase leaves open."""

    def __init__(self, column: Column, attribute: Attribute, assumed: dict[str, str]) -> None:
        self._column, self._declared, self._assumed = column, attribute.values, assumed

    @cached_property
    def _texts(self) -> list[str]:
        return [text for text in self._column.texts if text not in cells.ANY]

    @cached_property
    def _alone(self) -> set[str]:
        return {*(text.strip('"') for text in self._texts), *map(spell, self._declared)}

    @cached_property
    def _named(self) -> set[str]:
        """The values that the column names outside its negations."""
        plain = [t for t in self._texts if not wording.NEGATION.fullmatch(t) and not wording.is_any(t)]
        items = (item for text in plain for item in cells.split(text))
        named = {part.strip('"') for item in items for part in cells.alternatives(item)}
        return named.union(map(spell, self._declared))

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {value.casefold(): value for value in sorted(self._named)}

    def without_negation(self, text: str) -> tuple[str, bool]:
        """The values or tests in a cell, and whether they are the ones that it rules out."""
        inner, negated = cells.without_negation(text)
        if not negated and (match := wording.NEGATION.fullmatch(text)) and not self._is_label(text, match[1]):
            inner, negated = _unbracketed(match[1]), True
            self._assumed.setdefault("a negation; name its column with --text if it is a label", text)
        elif not negated and (match := wording.CHOICE.fullmatch(text)):
            inner = _unbracketed(match[1])
        return inner, negated

    def without_missing(self, text: str) -> tuple[str, bool]:
        """The values or tests in a cell, and whether it accepts a missing value too."""
        rest, missing = cells.without_missing(text)
        word = re.search(r"(?<!is )\b(?:missing|blank)\b(?!\")", text, re.IGNORECASE) if missing else None
        if word and word[0] in self._alone and rest[:1].isalpha():
            raise refusal(text, f"may name the value {word[0]!r}; write is missing for no value")
        if word and rest[:1].isalpha():
            self._assumed.setdefault(f'accepting no value too; write "{word[0]}" if that is a value', text)
        return rest, missing

    def _is_label(self, text: str, denied: str) -> bool:
        if not _NOT.match(text) or self._spelling(denied) in self._named:
            return False
        if wording.STOCK_LABEL.fullmatch(cells.alternatives(cells.split(text)[0])[0]):
            return True
        is_state = wording.STATE.fullmatch(denied) and not wording.OR.search(denied)
        if is_state and (self._named or " " in denied):
            raise refusal(text, "may be a label or a negation; write not(a) for any value but a")
        return False

    def _spelling(self, denied: str) -> str:
        """Beside Member, "Not a member" denies just that."""
        if denied in self._named:
            return denied
        key = denied.casefold()
        return self._spellings.get(key) or self._spellings.get(re.sub("^an? ", "", key), denied)

    def is_list(self, parts: list[str], whole: str) -> bool:
        """Words with commas between them may be several values, or one phrase."""
        parts = [choice for part in parts for choice in cells.alternatives(_without(_LAST_CHOICE, part))]
        parts = [part for part in parts if not patterns.is_pattern(part)]
        words = [p for p in parts if p[:1] not in '"“„' and not re.match(r"[-+<>≤≥=(\[\]\d.$£€]", p)]
        if not words or any(part in self._alone for part in parts if part):
            return True
        if any(": " in part for part in words):
            self._assumed.setdefault("one value; name its column with --lists if it is several", whole)
            return False
        if all(len(part.split()) <= _SHORT_NAME_WORDS for part in words):
            self._assumed.setdefault("a list; name its column with --text if it is one value", whole)
            return True
        raise InputError(
            f'{whole[:60]!r} may be one value or a list; put each value in "quotes", '
            "or name its column with --text or --lists, or with --outputs or --notes if it is no input"
        )

    def choices(self, items: list[str], whole: str, negated: bool) -> list[str]:
        """The items of a list, with each "a or b" taken apart."""
        if len(items) > 1:
            items = [*items[:-1], _without(_LAST_CHOICE, items[-1])]
            if verb := _STARTS_WITH.match(items[0]):
                items = [item if _STARTS_WITH.match(item) else verb[0] + item for item in items]
        found = [choice for item in items for choice in self._alternatives(item, whole)]
        if (last := _COUNTED.fullmatch(found[-1])) and all(map(str.isdigit, found[:-1])):
            found = [*(number + last[1] for number in found[:-1]), found[-1]]  # 24 or 36 months
        if negated:
            if re.search(r"\sor\s++not\b", whole, re.IGNORECASE):
                raise refusal(whole, "cannot be read; write not(a, b)")
            return [self._spelling(_without(_NOT, choice)) for choice in found]
        mixed = any(wording.NEGATION.fullmatch(c) and not wording.STOCK_LABEL.fullmatch(c) for c in found)
        if len(found) > 1 and (mixed or re.search(r"\sand\s++not\s", whole, re.IGNORECASE)):
            raise refusal(whole, "mixes values with a negation; write a, b or not(a, b)")
        return found

    def _alternatives(self, item: str, whole: str) -> list[str]:
        if not _MAY_CHOOSE.search(item):
            return [item]
        if wording.bound(item) or wording.INSEPARABLE.fullmatch(item):
            return [item]
        if match := wording.OPEN_ENDED.fullmatch(item):
            if not match[1][0].isdigit() and (match[1] in self._alone or _GRADE.fullmatch(match[1])):
                raise refusal(item, "needs an order of the values; list them")
            self._assumed.setdefault("a label; list the values if it stands for several", whole)
            return [item]
        if _EITHER.fullmatch(item) and self._alone.issuperset(map(str.strip, item.split("/"))):
            raise refusal(item, "may be one value or a choice; write a or b")
        parts = cells.alternatives(item)
        if len(parts) == 1 or not all(parts):
            return [item]
        if verb := _STARTS_WITH.match(item):
            return [part if _STARTS_WITH.match(part) else verb[0] + part for part in parts]
        words = [part for part in parts if part[0].isalpha()]
        if self._alone.isdisjoint(parts) and words:
            if any(len(part.split()) > _CHOICE_WORDS for part in words):
                raise refusal(item, 'may be one value or a choice; write "a" or "b"')
            self._assumed.setdefault("a choice of values; name its column with --text if it is one", whole)
        return parts

    def require_plain(self, value: str) -> None:
        """Refuse a value that was not meant as one."""
        if isinstance(value, Quoted):
            return
        if wording.ELSEWHERE.fullmatch(value):
            raise refusal(value, "depends on other rows; list values, or end with - and use --policy first")

    def pattern(self, item: str) -> str | None:
        """The FEEL test that an item such as SW* stands for. Beside A and B, A* is a grade."""
        if item[:1] in '"“„' or not patterns.is_pattern(item):
            return None
        if item == "A*" and not self._named.isdisjoint("ABC"):
            return None
        if patterns.may_be_starred_label(item, self._named):
            raise refusal(item, "may be a label or a pattern; write starts with or ends with")
        return patterns.test(item)


def _without(start: re.Pattern[str], text: str) -> str:
    match = start.match(text)
    return text[match.end() :] if match else text


def _unbracketed(text: str) -> str:
    match = re.fullmatch(r"\(([^()]++)\)", text)
    return match[1].strip() if match and ".." not in text else text
