"""Finds the columns that hold dates, and reads the days and periods in their cells.

A column holds dates if it has a range of them, or nothing but dates. A period such as `from 1.3.2027 until 31.5.2027`
or `Mar - May 2027` includes both ends. `from`, `since`, `until`, `on or before` and `onwards` include their day, and
`before` and `after` do not. A range without a year, and a time of day, are refused.
"""

import re
from collections.abc import Sequence
from datetime import date
from functools import reduce
from itertools import chain, filterfalse
from math import inf

from kbstore.errors import InputError
from kbstore.formats.decision_table import cells, wording
from kbstore.formats.decision_table.cells import ANY, Cell
from kbstore.formats.decision_table.refusals import AS_TEXT, LONGEST, refusal
from kbstore.formats.regexes import lazy_regex
from kbstore.formats.sheets.dates import (
    DATE,
    DAY,
    MOMENT,
    NAMED_MONTH,
    WHOLE_MONTH,
    Dates,
    are_dates,
    month_of,
)
from kbstore.formats.sheets.sheet import DateText, PartialDate
from kbstore.formats.sheets.table import Column
from kbstore.rules import Attribute, Interval, Kind, intervals

_MAY_HOLD_DATE = lazy_regex(rf"[0-9][-/.] ?[0-9]++[-/.] ?[0-9]|[0-9]{{4}}-[0-9]|{NAMED_MONTH}", re.IGNORECASE)
_CODE = lazy_regex(r"[\[(][0-9]++\.\.[0-9]++[\])]|[<>=\[(]*+[A-Za-z_]*+[0-9]*+")
"""Most cells are such, and need no closer look."""
_WRAPPED = lazy_regex(r'date\(\s*+"([-0-9]++)"\s*+\)|@"([-0-9]++)"')
_MIDNIGHT = lazy_regex(r"(?<=[0-9])[T ]00?:00(?::00)?(?![0-9:.])")
_FOREIGN_PERIOD = lazy_regex(
    r"[0-9]\.? [^\W\d]++\.? [0-9]{4} ?(?:[-–—]|\.\.) ?[0-9][0-9]?\.? [^\W\d]++\.? [0-9]{4}"
)
_TO = r"(?:\.\.++|[-–—…~/]|to|until|till|through|thru)"
_SHARED_YEAR = lazy_regex(
    rf"((?:from |between )?)({DAY} ?{NAMED_MONTH}|{NAMED_MONTH}(?: {DAY})?|{DAY})( ?(?:{_TO}|and) ?)"
    rf"(?=(?:{DAY} ?({NAMED_MONTH})|{NAMED_MONTH}(?: {DAY})?),? ([0-9]{{4}})$)",
    re.IGNORECASE,
)
"""The start of 1 Mar - 31 May 2027 or 1-15 June 2027, which leaves some of its date to the end."""
_YEARLESS = rf"(?:{DAY}[ -]?{NAMED_MONTH}|{NAMED_MONTH} {DAY})"
_UNREAD = lazy_regex(
    rf"(?:#|{_YEARLESS}|^{DAY})\s*+(?:{_TO}|and)\s*+(?:#|{_YEARLESS})|#\s*+\.\."
    rf"|(?:[<>≤≥]=?|\.\.|^(?:on or )?(?:before|after|from|since|until|till|up to|prior to))\s*+(?:#|{_YEARLESS})",
    re.IGNORECASE,
)
"""What was meant as a period, even if it cannot be read as one."""


def _shape(pattern: str) -> re.Pattern[str]:
    """In a shape, # stands for a day or a month."""
    return lazy_regex(pattern.replace(" ", r"\s*+").replace("#", "#([0-9]++)#"), re.IGNORECASE)


_ONE = _shape("(?:==?|on|in|during)? #")
_SPAN = _shape(rf"([\[(\]]?) (?:from|between)? # (?:{_TO}|and) # ([\])\[]?)(?: \(?incl(?:usive|\.)?\)?)?")
_SIDES = {
    "<": _shape("(?:<|before|prior to|earlier than) #"),
    ">": _shape("(?:>|after|later than) #"),
    "<=": _shape(
        r"(?:< =|=<|≤|\.\.|to|until|till|through|thru|by|up to(?: and including)?|on or before|not? later than"
        "|not after) #|# (?:or|and) (?:earlier|before)"
    ),
    ">=": _shape(
        "(?:> =|=>|≥|from|since|starting|as of|on or after|not before) #"
        rf"|(?:from)? # (?:\.\.|\+|on(?:wards?)?|(?:or|and) (?:later|after)|{_TO} (?:present|now|open|ongoing))"
    ),
}
_AND = lazy_regex(r"&&?|\b(?:and|but)\b|(?<=#)\s++(?=until|before|through|up to)", re.IGNORECASE)
_OR = lazy_regex(
    r"[,;]\s*+(?:or\b)?|(?<!on )\bor\b(?! (?:later|earlier|after|before)\s*+(?:$|[,;]))", re.IGNORECASE
)
_Period = tuple[int, int]


def dates_of(
    columns: Sequence[Column], attribute: Attribute, given: str | None, *, tested: bool, ends: bool
) -> Dates | None:
    """Learn how an attribute's columns write dates, or return None if they hold something else."""
    texts = [text for text in dict.fromkeys(chain(*(c.texts for c in columns))) if text not in ANY]
    if attribute.inferred:
        dated = list(filter(_MAY_HOLD_DATE.search, filterfalse(_CODE.fullmatch, texts)))
        found = (
            dated and are_dates(attribute.name, dated, given) and (ends or _are_dated(texts, dated, tested))
        )
    else:
        found = attribute.kind is Kind.DATE
    return Dates.of(attribute.name, texts, None if given == "text" else given) if found else None


def _are_dated(texts: list[str], dated: list[str], tested: bool) -> bool:
    """A period makes a column one of dates, and single dates do if they have it to themselves."""
    if any(isinstance(text, PartialDate) for text in dated):
        return False
    if not tested:
        values = [text for text in texts if text[0] != "{"]
        return bool(values) and all(map(DATE.fullmatch, values))
    shapes = {text: _masked(cells.without_missing(text)[0])[0] for text in dated}
    if any(_is_period(shape) and "#" in shape for shape in shapes.values()):
        return True
    listed = {
        t
        for t, shape in shapes.items()
        if DATE.search(t) and not re.search(r"[^\W\d]", _without_logic(shape))
    }
    others = (text for text in texts if text not in listed)
    return bool(listed) and all(is_no_date(text) or text[0] in "{<>" for text in others)


def _without_logic(shape: str) -> str:
    return "quoted" if '"' in shape else re.sub(r"\b(?:not|or|on|except)\b", "", shape, flags=re.IGNORECASE)


def is_no_date(text: str) -> bool:
    """Say whether a cell is one of those that may stand among dates."""
    return bool(
        wording.is_any(text) or cells.state(text) or wording.OPEN_END.fullmatch(text) or text == "missing"
    )


def _is_period(shape: str) -> bool:
    inner = re.sub(r"^not\s*+\(?", "", shape, flags=re.IGNORECASE)
    return '"' not in shape and any(
        _SPAN.fullmatch(part)
        or any(side.fullmatch(test.strip()) for side in _SIDES.values() for test in _AND.split(part))
        for item in _OR.split(inner)
        for part in (item.strip(), item.strip().removesuffix(")"))
    )


def looks_like_period(text: str) -> bool:
    """Say whether a text is a span of dates or a comparison with one, even one that cannot be read."""
    if len(text) > LONGEST or not _MAY_HOLD_DATE.search(text):
        return bool(_FOREIGN_PERIOD.fullmatch(text))
    timeless = re.sub(r"(?<=[0-9])[T ][0-9][0-9]?:[0-9:]++", "", text.replace("#", ""))
    return bool(_UNREAD.search(re.sub("#[0-9]++#", "#", _masked(timeless)[0])))


def _masked(text: str) -> tuple[str, list[str]]:
    """Take the days and months out of a text, and leave their numbers between two #."""
    found: list[str] = []

    def mask(match: re.Match[str]) -> str:
        found.append(match[match.lastindex or 0])
        return f"#{len(found) - 1}#"

    text = _WRAPPED.sub(lambda match: match[1] or match[2], _MIDNIGHT.sub("", text).replace("#", "?"))
    if start := _SHARED_YEAR.match(text):
        word, first, joint, month, year = start.groups("")
        month = "" if re.search(NAMED_MONTH, first, re.IGNORECASE) else f" {month}"
        text = f"{word}{first}{month} {year} {joint.strip()} {text[start.end() :]}"
    return WHOLE_MONTH.sub(mask, DATE.sub(mask, text)), found


def day(text: str, dates: Dates) -> date | None:
    """Read a cell that is one date."""
    match = DATE.fullmatch(_WRAPPED.sub(lambda wrapped: wrapped[1] or wrapped[2], text).strip('"'))
    return dates.day(match[1]) if match else None


def cell(text: str, dates: Dates) -> Cell:
    """Read a test of dates. Its ranges are of the days' places, and include both ends unless it says otherwise."""
    inner, negated = cells.without_negation(text)
    if not negated and (denial := wording.NEGATION.fullmatch(text)) and not _is_period(_masked(text)[0]):
        inner, negated = denial[1], True
    shape, written = _masked(_WRAPPED.sub(lambda match: match[1] or match[2], inner).replace('"', ""))
    days = ((dates.day(one),) * 2 if DATE.fullmatch(one) else month_of(one) for one in written)
    periods = [(first.toordinal(), last.toordinal()) for first, last in days]
    spans = [_span(part.strip(), periods) for part in _OR.split(shape)]
    if None in spans:
        if MOMENT.fullmatch(text) or re.search("[0-9]:[0-9]", text):
            raise refusal(text, "has a time of day, and a date is a whole day; leave the time out")
        forms = "2027-03-01, before 1 March 2027 or 2027-03-01..2027-05-31"
        raise refusal(text, f"stands among dates, but is no test such as {forms}")
    if any(span and Kind.DATE.is_empty(span) for span in spans):
        raise InputError(f"no date satisfies {text[:60]!r}; check that the period begins before it ends")
    return Cell(ranges=intervals.union(filter(None, spans)), negated=negated)


def _span(shape: str, periods: list[_Period]) -> Interval | None:
    if match := _ONE.fullmatch(shape):
        return Interval(*periods[int(match[1])], True, True)
    if match := _SPAN.fullmatch(shape):
        opening, start, end, closing = match.groups()
        if (not opening and closing == ")") or bool(opening) != bool(closing):
            return None
        low = _side(">" if opening in ("(", "]") else ">=", periods[int(start)])
        return low.within(_side("<" if closing in (")", "[") else "<=", periods[int(end)]))
    whole = _compared(shape, periods)
    sides = (
        [whole] if whole else [_compared(part.strip(), periods) for part in _AND.split(shape) if part.strip()]
    )
    return reduce(Interval.within, filter(None, sides), Interval(-inf, inf)) if sides and all(sides) else None


def _compared(shape: str, periods: list[_Period]) -> Interval | None:
    for sign, side in _SIDES.items():
        if match := side.fullmatch(shape):
            return _side(sign, periods[int(match[1] or match[2])])
    return None


def _side(sign: str, period: _Period) -> Interval:
    """Before May is before its first day, and until May includes its last."""
    return Interval.compared(sign, period[sign in (">", "<=")])


def refuse_stray(text: str) -> None:
    """Refuse a date or a period in an input column that does not hold dates."""
    if isinstance(text, DateText):
        raise InputError(f"it holds the date {text}, as a range such as 1-2 may have become; {AS_TEXT}")
    if looks_like_period(text):
        raise refusal(
            text, "is a range of dates; write whole days with their years, as in 2027-03-01..2027-05-31"
        )
