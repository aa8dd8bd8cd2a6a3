"""This package finds cases through expressions, or proves that there are none.

`names` and `translation` turn rules into `goals`, and `chains` says where a concluded value comes from. `search`
looks for goals that `consistency` and `linear` cannot refute, `repair` and `moves` make facts of them, and
`solver` has the engine confirm those. `affixes` spares it the pairs of a table of prefixes.
"""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from kbstore.inference.network import Network
from kbstore.rules import Rule, RuleBase

if TYPE_CHECKING:
    from kbstore.regions.solving.solver import Solver


def solver_for(base: RuleBase, network: Callable[[], Network]) -> "Solver":
    """Make a solver, and only now load the expression language."""
    from kbstore.regions.solving.solver import Solver

    return Solver(base, network)


def parted_by_affixes(base: RuleBase, rules: Iterable[tuple[int, Rule]]) -> Callable[[Rule], int]:
    """Given rules with their slots, make a function for those whose texts begin or end otherwise than a rule's."""
    if not base.computed:
        return lambda _: 0
    from kbstore.regions.solving.affixes import Affixes

    return Affixes(base, rules).apart
