"""While a required fact is lacking, every decision that could depend on it is withheld."""

from collections.abc import Collection, Container, Iterable, Mapping

from kbstore.inference.network import Network
from kbstore.inference.strata import Scope
from kbstore.rules import Rule

Withheld = Mapping[str, Mapping[str, str]]
"""Each withheld output has the required inputs that it lacks, each with the tested attribute that leads there."""


def withheld(network: Network, scope: Scope, lacking: Collection[str], given: Container[str]) -> Withheld:
    """Follow the lacking inputs down the chain. A concluded attribute that is `given` passes nothing on."""
    found: dict[str, dict[str, str]] = {}
    for stratum in scope.strata if lacking else ():
        causes: dict[str, str] = {}
        for tested in network.tested_by(stratum):
            if tested in lacking:
                causes[tested] = tested
            elif tested in found and tested not in given:
                causes = dict.fromkeys(found[tested], tested) | causes
        if causes:
            found |= dict.fromkeys(stratum.names, causes)
    return found


def chain_to(network: Network, waiting: Withheld, output: str, required: str) -> Iterable[Rule]:
    """Return a chain of rules, from one that tests a required input to one that bears on a withheld output."""
    chain = []
    while output != required:
        stratum = next(each for each in network.whole.strata if output in each.names)
        output = waiting[output][required]
        rules = stratum.rules & network.using(output)
        chain += [rule for _, rule in network.index.rules(rules & -rules)]
    return reversed(chain)
