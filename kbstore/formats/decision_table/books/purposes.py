"""Tells the tables of rules from what else a workbook holds: covers, change logs, glossaries and test cases.

Hidden sheets, covers, notes, change logs, glossaries and test cases are skipped. Beside marked tables, so is a sheet
with no marks, no tests and none of their columns.
"""

from collections.abc import Sequence

from kbstore.formats.decision_table.books.stacks import Block
from kbstore.formats.decision_table.headers import REMARK
from kbstore.formats.decision_table.layout import likeness
from kbstore.formats.decision_table.titles import is_caption, row_text, said
from kbstore.formats.regexes import lazy_regex
from kbstore.formats.sheets.sheet import TOP_ROWS
from kbstore.formats.sheets.table import Recogniser, folded

TEST = lazy_regex(
    r"(?:[\w /.]{0,60}?(?:[<>]=?|[≤≥]|[!=]=)\s*+[-$€£]?\d|[\[(\]]\s*+-?[\d.]+\s*+\.\.|not\s*+\()"
    r"|\w[\w ]{0,40}= ?\S+ (?i:and|or) "
)
"""This is how a cell begins that only a table of rules would have."""

_TEST_CASES = lazy_regex(
    r"(?:.* )?(?:tests?|test ?(?:cases?|data)|examples?|scenarios|samples?|cases)(?: ?\d+)?|tests? .*"
)
_EXPECTED = lazy_regex(r"expect(?:ed|s)?\b.*|.*\bexpected\)?|test(?: ?case)?(?: (?:id|name|no\.?|#))?")
_BY_NAME = {
    "notes": lazy_regex(
        r"cover(?: page| sheet)?|title(?: page)?|read ?me|about|info(?:rmation)?|intro(?:duction)?|instructions?|help"
        r"|(?:release )?notes?|(?:table of )?contents?|toc|index|overview|metadata|document control|sign ?-?offs?"
    ),
    "a change log": lazy_regex(
        r"change ?-?log|changes|(?:(?:change|version|revision) )?history|revisions?|versions?"
    ),
    "a glossary": lazy_regex(r"glossary.*|definitions?|(?:data )?dictionary|legend|terms|abbreviations"),
}
_BY_HEADER = {
    "a change log": lazy_regex(
        r"version|ver\.?|rev(?:ision|\.)?|release|date|when|author|who|(?:\w+ )?by|what|changes?(?: \w+)?"
        r"|description(?: of changes?)?|summary|comments?|notes?|reason|details"
    ),
    "a glossary": lazy_regex(
        r"term|word|abbreviation|field|variable|attribute|column|name|definition|meaning|description"
        r"|business concept|(?:data )?type|units?|examples?|(?:allowed )?values|notes?"
    ),
    "a list of tables": lazy_regex(
        r"decisions?|(?:execute )?(?:decision )?tables?|sheets?|tabs?|purpose|description"
    ),
}
_LABEL = lazy_regex(
    r".+:|title|author|owner|version|date|status|contact|purpose|scope|department|document.*|project|company"
    r"|(?:prepared|approved|reviewed|created|issued|updated|last|effective|valid)\b.*"
)
_PROSE = 8
"""A cell of so many words is a sentence."""


class Candidate:
    """This is a block of rows that may be a table of rules."""

    def __init__(self, block: Block, recognise: Recogniser) -> None:
        self.block = block
        top = block.sheet.rows[: 2 * TOP_ROWS]
        at = next((at for at, row in enumerate(top) if row.number == block.header_row), 0)
        self._header, self._body = said(top[at]), [said(row) for row in top[at + 1 :]]
        self._called = [folded(block.sheet.name), *(folded(row_text(r)) for r in top[:at] if is_caption(r))]
        self._names = [likeness(text.rpartition(":")[2]) for text in self._header]
        while len(self._names) > 2 and REMARK.fullmatch(folded(self._header[len(self._names) - 1])):
            self._names.pop()  # What a table concludes stands before its remarks.
        self.is_marked = recognise(top[at].cells) > 0
        self._has_tests = any(TEST.match(text) for row in self._body for text in row)
        self.is_grid = len(self._header) > 1 and any(len(row) > 1 for row in self._body)

    def other_purpose(self, others: Sequence["Candidate"]) -> str | None:
        """Say what it plainly is, if not a table of rules."""
        header = list(map(folded, self._header))
        if (self._has_tests and self.is_grid) or (self.is_marked and self._header[0] == "key"):
            return None
        if self._lists_cases(header, others):
            return "test cases"
        if not self.is_grid and not (self.is_marked and len(header) > 1):
            return "no table"
        if self.is_marked or any(other._names[-1] in self._names[:-1] for other in others if other.is_grid):
            return None
        if any(
            self._names[-1] in other._names[:-1] for other in others if other._has_tests or other.is_marked
        ):
            return None
        named = (purpose for purpose, names in _BY_NAME.items() if any(map(names.fullmatch, self._called)))
        headed = (purpose for purpose, names in _BY_HEADER.items() if all(map(names.fullmatch, header)))
        labels = [header[0], *(folded(row[0]) for row in self._body)]
        is_form = len(header) == 2 and 2 * sum(bool(_LABEL.fullmatch(text)) for text in labels) >= len(labels)
        is_prose = all(len(row[0].split()) >= _PROSE and "=" not in row[0] for row in self._body)
        return next(named, None) or next(headed, None) or ("notes" if is_form or is_prose else None)

    def _lists_cases(self, header: list[str], others: Sequence["Candidate"]) -> bool:
        """Test cases call themselves so, and have nothing but the columns of other tables."""
        known = {name for other in others for name in other._names}
        shared = sum(name in known for name in self._names)
        if shared and any(map(_EXPECTED.fullmatch, header[1:] if header[0] == "test" else header)):
            return self._names[-1] not in known or any(map(_TEST_CASES.fullmatch, self._called))
        repeats = shared > 1 and (self._names[-1] in known or 2 * shared > len(header))
        return repeats and any(map(_TEST_CASES.fullmatch, self._called))

    def stands_alone(self, others: Sequence["Candidate"]) -> bool:
        """Say whether it has no marks, no tests and no column in common with the others."""
        is_linked = any(not set(self._names).isdisjoint(other._names) for other in others)
        return not (self.is_marked or self._has_tests or is_linked)

    def is_preamble_to(self, table: "Candidate") -> bool:
        """Pairs such as "Client | Acme" may stand above a wider table."""
        are_labels = all(row[0][0].isupper() and len(row[0]) > 2 for row in (self._header, *self._body))
        return len(self._header) == 2 and are_labels and (len(table._header) > 3 or table.is_marked)
