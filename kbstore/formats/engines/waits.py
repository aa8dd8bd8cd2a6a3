"""Which decisions wait for which required facts."""

from collections.abc import Iterator
from typing import NamedTuple

from kbstore.inference.index import Index
from kbstore.inference.network import Network
from kbstore.inference.requirements import withheld
from kbstore.rules import RuleBase


class Wait(NamedTuple):
    """These outputs are withheld if a required input is lacking, or an earlier one is withheld and not given."""

    outputs: tuple[str, ...]
    required: list[str]
    earlier: list[str]


def waits(base: RuleBase) -> Iterator[Wait]:
    """Yield each stratum that a required fact bears on, in order."""
    if not base.required:
        return
    network = Network(Index(base))
    waiting = withheld(network, network.whole, base.required, ())
    for stratum in network.whole.strata:
        if stratum.names[0] in waiting:
            tested = [name for name in network.tested_by(stratum) if name not in stratum.names]
            required = [name for name in tested if name in base.required]
            yield Wait(tuple(stratum.names), required, [name for name in tested if name in waiting])
