"""Regular expressions that are compiled when they are first used. Most runs use few of them."""

import re
from typing import Any, cast


class _Uncompiled:
    def __init__(self, source: str, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        # Python finds the stored method by itself from now on, so later calls cost nothing extra.
        self.__dict__[name] = method = getattr(re.compile(self._source, self._flags), name)
        return method


def lazy_pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """Return a stand-in for `re.compile(source, flags)`. Call its methods, and do not pass it to those of `re`."""
    return cast(re.Pattern[str], _Uncompiled(source, flags))
