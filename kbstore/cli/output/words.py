"""This module puts figures, times and authors in words."""

from datetime import datetime


class Share(float):
    """A share is a number that is shown as a percentage, which is 0% or 100% only if it is exactly that."""

    def __str__(self) -> str:
        percent = min(max(100 * self, 0.1), 99.9) if 0 < self < 1 else 100 * self
        return f"{percent:.1f}".removesuffix(".0") + "%"


class Id(int):
    """An id is a number that names a row or a revision, and so is shown without commas."""


def share(value: float | None) -> Share | None:
    return None if value is None else Share(value)


def local(time: datetime) -> str:
    return f"{time.astimezone():%Y-%m-%d %H:%M}"


def figure(value: object) -> str:
    """Return the text of a cell of a table."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int) and not isinstance(value, Id):
        return f"{value:,}"
    if isinstance(value, float) and not isinstance(value, Share):
        return f"{value:.2g}" if 0 < abs(value) < 0.001 else f"{value:.3f}"
    return "-" if value is None else str(value)


def signature(author: str, role: str | None) -> str:
    return f"{author} (role {role})" if role else author
