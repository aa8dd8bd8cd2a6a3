"""Makes immutable objects as cheap to build as mutable ones, since a large base has millions."""

from dataclasses import MISSING, fields
from typing import Any, TypeVar

_Class = TypeVar("_Class", bound=type[Any])


def quickly_built(cls: _Class) -> _Class:
    """Give a frozen dataclass with slots an `__init__` that is several times quicker than its own.

    Its own gets past the freeze with a call for each field. This one lends the object a class that is not
    frozen, for as long as it takes to assign them all. As in `dataclasses`, the code is made from their names.
    """
    thawed = {"__slots__": (), "__setattr__": object.__setattr__, "__delattr__": object.__delattr__}
    scope: dict[str, Any] = {field.name: field.default for field in fields(cls)}
    scope |= {"Thawed": type(cls.__name__, (cls,), thawed), "become": vars(object)["__class__"].__set__}
    parameters = (f.name if f.default is MISSING else f"{f.name}={f.name}" for f in fields(cls) if f.init)
    steps = "; ".join(f"self.{field.name} = {field.name}" for field in fields(cls))
    finish = "; self.__post_init__()" if hasattr(cls, "__post_init__") else ""
    exec(
        f"def __init__(self, {', '.join(parameters)}):"
        f" own = type(self); become(self, Thawed); {steps}; self.__class__ = own{finish}",
        scope,
    )
    scope["__init__"].__qualname__ = f"{cls.__qualname__}.__init__"
    scope["__init__"].__annotations__ = cls.__init__.__annotations__
    cls.__init__ = scope["__init__"]
    return cls
