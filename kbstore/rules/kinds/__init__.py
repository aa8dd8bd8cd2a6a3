"""The kinds of value that an attribute can take, one in each file."""

from kbstore.rules.kinds.anything import Anything
from kbstore.rules.kinds.boolean import Boolean
from kbstore.rules.kinds.date import Date
from kbstore.rules.kinds.integer import Integer
from kbstore.rules.kinds.kind import Kind
from kbstore.rules.kinds.numeric import Numeric
from kbstore.rules.kinds.symbolic import Symbolic

__all__ = ["Kind"]

Kind.SYMBOLIC = Symbolic.register("symbolic")
Kind.NUMERIC = Numeric.register("numeric")
Kind.BOOLEAN = Boolean.register("boolean")
Kind.INTEGER = Integer.register("integer")
Kind.DATE = Date.register("date")
Kind.ANY = Anything.register("any")
