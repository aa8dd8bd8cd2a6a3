"""This package finds cases through expressions, or proves that there are none. It loads the expression language.

`names` and `translation` turn rules into `goals`, and `chains` says where a concluded value comes from. `search`
looks for goals that `consistency` and `linear` cannot refute, `repair` and `moves` make facts of them, and
`solver` has the engine confirm those.
"""

from kbstore.regions.solving.solver import Answer, Solver

__all__ = ["Answer", "Solver"]
