"""This package works out what is certain, and what is still possible, when only some facts are known.

`Bounds` carries partial facts forward through the rules. `Relevance` goes back from a goal to the inputs that can
still change it, and `first_that_matters` confirms one of them by trying every answer.
"""

from kbstore.inference.bounds.enumeration import first_that_matters
from kbstore.inference.bounds.propagation import Bounds, ValueBounds, contenders
from kbstore.inference.bounds.relevance import Relevance

__all__ = ["Bounds", "Relevance", "ValueBounds", "contenders", "first_that_matters"]
