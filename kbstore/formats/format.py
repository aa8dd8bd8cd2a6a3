"""What a format is: the contract for kbstore's own formats and for plugins."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields

from kbstore.errors import InputError
from kbstore.rules import Kind, RuleBase

Rows = Iterable[Sequence[object]]
"""Numbers are written as numbers, None and NaN as blanks, and anything else as text."""


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """These options say what a file leaves unsaid. `read` takes them as keywords, and `kbstore import` as options."""

    encoding: str | None = None
    """The encoding of text, in place of the one that its bytes suggest."""
    sheet: str | Sequence[str] | None = None
    """A workbook's sheet, or several, by name or by number from 1."""
    outputs: Sequence[str] = ()
    """A table's output columns, or the decisions to read of a DMN model."""
    inputs: Sequence[str] = ()
    """A table's columns to test, whatever their names suggest."""
    notes: Sequence[str] = ()
    """A table's columns to keep as each rule's note."""
    policy: str | None = None
    """The policy of the outputs, in place of the file's. DMN refuses it, as each table states its own."""
    header_row: int | None = None
    """The row of a table's header, from 1."""
    separator: str | None = None
    """What stands between the cells of delimited text."""
    decimal: str | None = None
    """A table's decimal mark: "." or ","."""
    dates: str | None = None
    """The order in a table's dates: "dmy", "mdy" or "ymd". With "text", they stay as they are written."""
    text: Sequence[str] = ()
    """A table's columns in which each cell is one value, just as it is written."""
    lists: Sequence[str] = ()
    """A table's columns in which a comma always separates values."""
    kinds: Mapping[str, str] | None = None
    """The kinds of some of a table's attributes, in place of those that their cells suggest."""


@dataclass(frozen=True)
class FileColumn:
    """This says how one column of a table is read."""

    table: str
    """This is the name of its table, if the file has several."""
    position: int
    """It counts from 0, in the sheet."""
    name: str
    """The options know the column by this name."""
    role: str | None
    """This is `input`, `output`, `note`, `key` and so on, or None while the table leaves it unclear."""
    attributes: tuple[str, ...]
    """It tests or concludes these. A column of conditions has several, and both ends of a range have one."""
    cells: tuple[str, ...]
    """These are its first cells, as they are written."""
    rows: tuple[int, ...]
    """These are the numbers of the rows that hold those cells."""
    meanings: tuple[str, ...] = ()
    """If the whole file could be read, this is the rule text that each cell of an input or output became."""
    kind: Kind | None = None
    """This is the kind of its attribute, if it has just one and the whole file could be read."""


def _loses_nothing(base: RuleBase) -> Iterable[str]:
    return ()


@dataclass(frozen=True, kw_only=True)
class Format:
    """Turns bytes into a rule base, or back, or both. Either raises InputError for what it cannot do.

    kbstore itself reads and writes the file, applies the size limit, and puts the file's name on an error.
    """

    extensions: tuple[str, ...] = ()
    """They are in lower case, with the dot. The longest that fits a file wins, and built-in formats come first."""
    recognises: Callable[[bytes], bool] | None = None
    """Whether a file's content is of this format. It is needed only to share an extension with another."""
    lossless: bool = False
    """Whether a file can say all that there is to a base, so that it comes back from an export unchanged.

    In an update, such a file that declares anything replaces all declarations.
    """
    tabular: bool = False
    """Whether a file is a table, whose columns get their roles from marks or from options."""
    read: Callable[[bytes, ReadOptions], RuleBase] | None = None
    """It makes the base, usually by `RuleBase.of`.

    For updates to be merged, it passes `parse_origin` of the text that `write` kept as the `origin`.
    """
    columns: Callable[[bytes, ReadOptions, int], list[FileColumn]] | None = None
    """For a tabular format, how its columns are read, each with so many cells, even if `read` refuses them."""
    write: Callable[[RuleBase], bytes] | None = None
    """It makes the bytes, and keeps `str(base.origin)` where there is one.

    It raises `InputError`, naming the rule, for one that the format cannot hold.
    """
    write_into: (
        Callable[[RuleBase, bytes, ReadOptions, Iterable[RuleBase]], tuple[bytes, list[str]]] | None
    ) = None
    """It edits a file to have a base's rules, given the base's earlier states, and gives notes too."""
    write_rows: Callable[[Sequence[str], Rows], bytes] | None = None
    """For a tabular format, the bytes of any header and rows, such as answers or a review."""
    losses: Callable[[RuleBase], Iterable[str]] = _loses_nothing
    """Sentences on what an export of this base does not keep."""
    options: tuple[str, ...] = tuple(field.name for field in fields(ReadOptions))
    """Those that `read` takes. Any other is refused rather than ignored; kbstore itself applies `policy`."""

    def carried(self, base: RuleBase) -> RuleBase:
        """The base as it comes back from an export, or the base itself if the format cannot hold it."""
        if self.read and self.write and not self.lossless:
            with suppress(InputError):
                return self.read(self.write(base), ReadOptions())
        return base
