"""These limits hold for every format. One that belongs to a single reader stands beside that reader."""

from kbstore.errors import LimitError

FILE_BYTES = 128 * 2**20
"""A file that is not streamed has at most this many bytes, and so has a workbook when it is unpacked."""
RULES = 500_000
"""A base has at most this many rules, and as many declared attributes."""
CONDITIONS = 1_000
"""A rule has at most this many conditions, and as many conclusions and labels."""
LINE_CHARACTERS = 1_000_000
"""A line of rule text or RSES has at most this many characters."""
VALUE_CHARACTERS = 10_000
"""A value, a note or a message has at most this many characters."""
NAME_CHARACTERS = 500
"""A name, a key, an owner or a tag has at most this many characters."""
NESTING = 100
"""JSON, XML, facts, and the lists and contexts of expressions nest at most this many levels deep."""

TESTS = 100_000
"""A base or a run has at most this many tests."""
RECORDS = 1_000_000
"""A base has at most this many records."""
CASE_CHARACTERS = 1_000_000
"""As JSON, the facts of a stored case have at most this many characters, and so have its expected answers."""

EXPRESSION_CHARACTERS = 100_000
"""An expression has at most this many characters."""
EXPRESSION_DEPTH = 150
"""An expression has at most this many levels, where each operator of `a + b + c` and each `else if` is one."""
EXPRESSION_VARIABLES = 1_000
"""At most this many variables and earlier context entries are in sight at one place in an expression."""
EXPRESSION_STEPS = 3_000_000
"""One evaluation takes at most this many steps.

Each round of a loop costs a step for each of its parts, and a function costs one for each item or 32 characters that
it is given. Common work on short texts and lists is free, and slow work, such as a power, costs more.
"""
CALL_DEPTH = 120
"""At most this many calls stand inside one another."""
COMPUTED_CHARACTERS = 1_000_000
"""A computed text has at most this many characters."""
PATTERN_CHARACTERS = 10_000
"""A regular expression has at most this many characters, with its counted repeats written out."""
PATTERN_SECONDS = 1
"""All the regular expressions of one evaluation share this many seconds."""

BODY_BYTES = 4 * 2**20
"""The body of a request has at most this many bytes, whether it comes whole or in chunks."""
BATCH_CASES = 10_000
"""A request has at most this many cases."""
EXPLANATIONS = 100
"""A request has at most this many entries in `how`, and as many in `why_not`."""
REQUEST_SECONDS = 30
"""After this many seconds, a batch or a list of explanations begins nothing more and is refused."""
WORKERS = 256
"""The service runs at most this many workers."""


def require(count: int, limit: int, what: str) -> None:
    """Refuse a count past its limit; `what` reads like "conditions in one rule"."""
    if count > limit:
        raise LimitError(f"too many {what}: the limit is {limit:,}")
