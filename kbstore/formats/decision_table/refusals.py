"""How the reader words its refusal of a cell that may have been meant as text."""

from kbstore.errors import InputError

AS_TEXT = 'if it is text, put it in "quotes" or name its column with --text'

LONGEST = 300
"""A cell of more than this many characters is prose, and is not tried as a date, a pattern or arithmetic."""


def refusal(text: str, cause: str) -> InputError:
    """Make the error for a cell that cannot be read, which ends with how to keep it as text."""
    return InputError(f"{text[:60]!r} {cause}, and {AS_TEXT}")
