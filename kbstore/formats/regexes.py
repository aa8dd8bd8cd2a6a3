"""Regular expressions that are compiled on first use. Readers have hundreds, and one file needs few."""

import re
from typing import Any, cast


class _Lazy:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        member = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, member)
        return member


def lazy_regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Stand in for `re.compile`. Call the methods of the result, as the functions of `re` do not take it."""
    return cast(re.Pattern[str], _Lazy(pattern, flags))
