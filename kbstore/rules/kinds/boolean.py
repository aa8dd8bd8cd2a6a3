"""True and false."""

from kbstore.errors import InputError
from kbstore.rules.kinds.kind import Context, Kind
from kbstore.rules.values import Value, fold, quote, spell

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Boolean(Kind):
    noun = "true or false"
    all_values = (True, False)
    dtype = "boolean"

    def has(self, value: Value) -> bool:
        return isinstance(value, bool)

    def parse(self, value: Value, name: str) -> Value:
        if (word := spell(value).lower()) not in ("true", "false"):
            raise InputError(f"{quote(name)} is boolean, and {quote(value)} is neither true nor false")
        return word == "true"

    def _read(self, fact: Value, context: Context) -> Value:
        return self.parse(_TRUTH.get(fold(spell(fact)), fact), context.name)
