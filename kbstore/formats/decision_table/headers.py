"""What the name of an unmarked column says about it."""

from collections.abc import Sequence

from kbstore.formats.regexes import lazy_regex
from kbstore.formats.sheets.numbers import is_written_number
from kbstore.formats.sheets.table import Column, Table, folded

KEY = lazy_regex(r"#|id|key|no\.?|nr\.?|rule(?: ?(?:id|key|name|no\.?|nr\.?|number|#))?")
REMARK = lazy_regex(r"(?:note|comment|remark|annotation|citation|rationale)s?")
"""Never a condition, wherever it stands."""
NOTE = lazy_regex(rf"{REMARK.pattern}|(?:description|reference)s?")
ABOUT = lazy_regex(
    r"(?:rule |business )?owner|author|reason|explanation|justification|(?:policy )?ref\.?"
    r"|(?:last )?(?:approved|reviewed|updated|modified|changed|created)(?: by| on)|last (?:reviewed|updated|modified)"
)
"""Says something about a rule if it follows the outputs, but may be an input or an output elsewhere."""

_ROW_NUMBER = lazy_regex(
    r"(?:row|line|rule|seq|sequence|serial|s[rl]?\.?)[ /.]?(?:#|id|n|no|nr|num|number)?\.?"
    r"|#|no\.?|nr\.?|num\.?|n[°º]|№|l\.?p\.?|index|idx|item ?(?:#|no\.?)|unnamed: 0"
)
_MAYBE_ROW_NUMBER = lazy_regex("order|step|case|scenario|item|number")
_RULE_NAME = lazy_regex(r"rule ?[0-9]+|R[0-9]+")
_BAND = lazy_regex(r"[<>≤≥]=? ?\W?[0-9].*|\W?[0-9][0-9.,]*%? ?(?:\+|(?:[-–]|to|\.\.) ?\W?[0-9].*)")


def numbers_the_rows(column: Column) -> bool:
    """One stray word or one copied number must not turn the column into a condition."""
    if _MAYBE_ROW_NUMBER.fullmatch(folded(column.name)):
        return counts_from_one(column)
    if column.name.lower() == "s" or not _ROW_NUMBER.fullmatch(folded(column.name)):
        return False
    filled = [text.removesuffix(".") for text in column.cells if text]
    mostly_numbers = 2 * sum(map(is_written_number, filled)) > len(filled)
    return mostly_numbers and 4 * len(set(filled)) >= 3 * len(filled)


def counts_from_one(column: Column) -> bool:
    return len(column.cells) > 3 and all(text == str(n) for n, text in enumerate(column.cells, start=1))


def describes_the_rows(column: Column) -> bool:
    """Whether a column such as Description says something new in each row."""
    said = [text for text in column.cells if text]
    return bool(NOTE.fullmatch(folded(column.name))) and len(set(said)) == len(said) > 1


def require_last_as_output(table: Table, columns: Sequence[Column]) -> None:
    """Refuse to take the last of these unmarked columns for the only output, where the header speaks against it."""
    last, fix = columns[-1], "name the outputs with --outputs"
    if len(bands := [column for column in columns if _BAND.fullmatch(column.name)]) > 1:
        cause = f"{bands[0].name[:60]!r} is a band, so this looks like a grid; give each of its cells a row"
        raise table.error(bands[0], f"{cause}, or {fix}")
    if len(columns) > 2 and all(_RULE_NAME.fullmatch(c.name.replace("Rule", "rule")) for c in columns[1:]):
        raise table.error(columns[1], f"each column seems to be a rule; transpose the table, or {fix}")
    if len(columns) > 2 and (ABOUT.fullmatch(folded(last.name)) or describes_the_rows(last)):
        raise table.error(last, f"the last column, {last.name[:60]!r}, may be an output or a note; {fix}")
    used = {position for row in table.sheet.rows[:100] for position, text in enumerate(row.cells) if text}
    apart = [right for right in columns[2:-1] if right.position - 1 not in used]
    if len(apart) == 1:
        cause = "a second table seems to begin after the empty column; give each a sheet or file of its own"
        raise table.error(apart[0], f"{cause}, or {fix}")
