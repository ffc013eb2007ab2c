"""The values that tracing works with besides those of JSON, and the operations that all of them share."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from gate.model.holes import gap, has_gap, has_hole, stand_in
from gate.model.patterns import lazy_pattern
from gate.model.source import Expression

# What a provider fills in under such a name identifies its own resource, and cannot be made to name another.
_IDENTIFIER = lazy_pattern(
    r"(.*_)?(id|arn|name|url|uri|link|email|member|bucket|identifier|ip|address|cidr_block|issuer|endpoint|fqdn|version)"
)


class FailureError(Exception):
    """An expression fails as it would in Terraform. `try` and `can` depend on this."""


class Unresolved:
    """A value that cannot be worked out. `origin` is the innermost expression that gave it."""

    def __init__(self, origin: Expression | None = None) -> None:
        self.origin = origin


class Computed(Unresolved):
    """What the provider fills in, because the code leaves it unset. `old` is what the resource had before."""

    def __init__(self, path: str, old: Any, renewed: dict[str, str]) -> None:
        super().__init__()
        self._path, self._old, self._renewed = path, old, renewed

    def member(self, key: str | int) -> Any:
        """Return one member of the value: a stand-in if its name is that of an identifier, or else a Computed."""
        try:
            old = self._old[key]
        except (LookupError, TypeError):
            old = None
        inner = Computed(f"{self._path}[{key}]" if isinstance(key, int) else f"{self._path}.{key}", old, self._renewed)
        return inner.named() if _IDENTIFIER.fullmatch(str(key)) else inner

    def named(self) -> str:
        """Return the value's stand-in, and record in `renewed` which old value that takes the place of."""
        if isinstance(self._old, str) and self._old:
            self._renewed[stand_in(self._path)] = self._old
        return stand_in(self._path)


class Set(list[Any]):
    """A set, in which each element is its own key."""


class Members(Mapping[str, Any]):
    """An object whose members are worked out only when something reads them."""

    def __init__(self, member: Callable[[str], Any], names: Iterable[str] | None = None) -> None:
        """Wrap the function that gives each member. Without `names`, it answers for every name."""
        self._member, self._names = cache(member), None if names is None else dict.fromkeys(names)

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name)
        return self._member(name)

    def __contains__(self, name: object) -> bool:
        return self._names is None or name in self._names

    def __iter__(self) -> Iterator[str]:
        if self._names is None:
            raise TypeError("its members cannot be listed")
        return iter(self._names)

    def __len__(self) -> int:
        return len(list(iter(self)))


def member(value: Any, key: Any) -> Any:
    """`value[key]`, as Terraform reads it."""
    if isinstance(value, Computed) and isinstance(key, str | int):
        return value.member(key)
    if unknown := first_unknown([value, key]):
        return unknown
    if isinstance(key, str) and has_hole(key):
        return Unresolved()
    if isinstance(value, Mapping) and text(key) in value:
        return value[text(key)]
    if isinstance(value, Mapping) and any(map(has_hole, value)):
        return Unresolved()
    if isinstance(value, list) and text(key).isdecimal():
        # An unknown element may stand for none or for several, which moves those after it.
        if unknown := first_unknown(value[: int(key) + 1]):
            return unknown
        if int(key) < len(value):
            return value[int(key)]
    raise FailureError


def entries(value: Any) -> list[tuple[Any, Any]]:
    """The keys and values that `for` and `for_each` go through."""
    if isinstance(value, Mapping):
        return [(key, value[key]) for key in sorted(value)]
    if isinstance(value, list):
        return [(item, item) for item in value] if isinstance(value, Set) else list(enumerate(value))
    raise FailureError


def first_unknown(values: Iterable[Any]) -> Unresolved | None:
    return next((value for value in values if isinstance(value, Unresolved)), None)


def is_certain(value: Any) -> bool:
    """Whether all of it is known, with no stand-in either."""
    if isinstance(value, Mapping | list):
        return all(map(is_certain, [*value, *value.values()] if isinstance(value, Mapping) else value))
    return not has_hole(value) if isinstance(value, str) else not isinstance(value, Unresolved)


def equal(left: Any, right: Any) -> bool | Unresolved:
    """Return the result of Terraform's `==`, or Unresolved if it is not certain."""
    if unknown := first_unknown([left, right]):
        return unknown
    if left is None or right is None:
        return left is right
    if is_certain(left) and is_certain(right):
        return bool(left == right) and isinstance(left, bool) == isinstance(right, bool)
    # An id is never empty.
    if "" in (left, right) and not has_gap(str(left) + str(right)):
        return False
    return Unresolved()


def text(value: Any) -> str:
    """A value as a template writes it."""
    if isinstance(value, Unresolved):
        return gap(value.origin.text if value.origin else "")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str | int | float):
        return str(value)
    raise FailureError


def plain(value: Any, unknown: Callable[[Unresolved], Any] = text) -> Any:
    """A value as JSON can hold it."""
    if isinstance(value, Mapping):
        return {key: plain(value[key], unknown) for key in value}
    if isinstance(value, list):
        return [plain(item, unknown) for item in value]
    return unknown(value) if isinstance(value, Unresolved) else value
