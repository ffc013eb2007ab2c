"""How one check's failure to look is kept from ending the others, and from reading as a pass."""

from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from typing import ParamSpec

from gate.forge.settings import HiddenError
from gate.model.checkup import Check, ok, unchecked
from gate.model.errors import GateError

_Arguments = ParamSpec("_Arguments")
_Checks = Callable[_Arguments, Iterable[Check]]


def checking(what: str) -> Callable[[_Checks[_Arguments]], Callable[_Arguments, Iterator[Check]]]:
    """Make a function's checks end with "could not check `what`" if it raises. `what` may name its arguments."""

    def decorate(checks: _Checks[_Arguments]) -> Callable[_Arguments, Iterator[Check]]:
        @wraps(checks)
        def guarded(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> Iterator[Check]:
            try:
                yield from checks(*arguments, **options)
            except GateError as error:
                remedy = error.remedy if isinstance(error, HiddenError) else "Once that is mended, run this again."
                named = dict(zip(checks.__code__.co_varnames, arguments, strict=False))
                yield unchecked(what.format_map(named), str(error), remedy)

        return guarded

    return decorate


def or_else(problems: Iterable[Check], all_is_well: str) -> list[Check]:
    """Return the problems, or if there is none, one check that says so."""
    return list(problems) or [ok(all_is_well)]
