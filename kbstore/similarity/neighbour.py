"""A neighbour is a rule that lies near another. This module loads no NumPy, since reading a queue needs it."""

from typing import NamedTuple


class Neighbour(NamedTuple):
    key: str
    distance: float
