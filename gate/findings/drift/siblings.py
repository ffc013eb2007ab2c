"""Finds the declared siblings of a resource by the values that link them, in any module of any given stack."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from itertools import product
from typing import Any

from msgspec import Raw, Struct

from gate.catalog.catalog import Catalog
from gate.catalog.knowledge import Knowledge
from gate.findings.compare.values import elements, identity
from gate.findings.resource import Resource
from gate.findings.surroundings.accounts import account_of
from gate.model.catalog import Echo
from gate.model.paths import parse_names, values_at
from gate.model.plan import UNKNOWN, Plan, Row, StateObject, Values


class Sibling(Struct, frozen=True):
    """A declared resource whose own apply also changes an attribute of another resource."""

    echo: Echo
    values: Values
    # A plan made with -target leaves the rest of the state as it was.
    refreshed: bool
    # This pull request creates or imports it, so it cannot be what made the change.
    pending: bool


class _Candidate(Struct, frozen=True):
    values: Values
    identity: Raw
    refreshed: bool
    pending: bool


_Link = tuple[str, ...]
_Fields = tuple[tuple[str, ...], ...]
_Index = dict[_Link, dict[str, list[_Candidate]]]


class Siblings:
    """An index of the resources in all the given plans. `of` returns the siblings for one attribute."""

    def __init__(self, plans: Mapping[str, Plan], catalog: Catalog) -> None:
        self.catalog = catalog
        self._plans = plans
        self._rows: dict[str, list[tuple[str, Row | StateObject]]] = defaultdict(list)
        # A drifted attribute is asked about several times, while its batch of resources is surveyed.
        self.of = lru_cache(maxsize=256)(self._of)
        self._drift: dict[str, list[tuple[str, Row]]] = defaultdict(list)
        self._echoes = cache(self._find_echoes)
        self._index = cache(self._build_index)
        self._stacks_without = cache(self._find_stacks_without)
        for stack, plan in plans.items():
            rows: list[Row | StateObject] = [row for row in plan.changes if not row.deposed]
            if len(rows) < plan.resources:
                listed = {row.address for row in rows}
                rows += (item for item in plan.state if item.mode == "managed" and item.address not in listed)
            for row in rows:
                self._rows[row.type].append((stack, row))
            for row in plan.drift:
                self._drift[row.type].append((stack, row))

    def _of(self, resource: Resource, attribute: str, former: bool = False) -> list[Sibling]:
        """Return the siblings that echo in this attribute.

        With `former`, return those that drifted or are gone, as they were recorded.
        """
        found = []
        for echo, ours, theirs, index in self._echoes(resource.knowledge, attribute, former):
            for link in _links(resource.live, ours):
                if not (by_stack := index.get(link)):
                    continue
                elsewhere = len(by_stack) > (resource.stack in by_stack)
                others = self._stacks_without(resource.type, ours, echo.of, theirs, link, former) if elsewhere else ()
                for stack in {resource.stack, *others}:
                    for other in by_stack.get(stack, ()):
                        if _in_one_place(other, resource):
                            found.append(Sibling(echo, other.values, other.refreshed, other.pending))
        return found

    def _find_echoes(
        self, knowledge: Knowledge, attribute: str, former: bool
    ) -> list[tuple[Echo, _Fields, _Fields, _Index]]:
        """Return the echoes whose types are in the plans, each with the linking fields of both sides and its index."""
        return [
            (echo, tuple(echo.link.values()), theirs, self._index(echo.of, theirs, former))
            for echo in knowledge.entry.echoes[attribute]
            if echo.of in (self._drift if former else self._rows)
            for theirs in [tuple(zip(echo.link))]
        ]

    def declares(self, type: str, field: str, value: Any) -> bool:
        """Whether any given stack has a resource of that type with this value."""
        return (fold(value),) in self._index(type, ((field,),), False)

    def _find_stacks_without(
        self, type: str, ours: _Fields, of: str, theirs: _Fields, link: _Link, former: bool
    ) -> set[str]:
        """Return the stacks that have such a sibling, and no resource of their own that it could belong to.

        Staging's attachment is for staging's own role, although production has a role of the same name.
        """
        return self._index(of, theirs, former)[link].keys() - self._index(type, ours, False).get(link, {}).keys()

    def _build_index(self, type: str, fields: _Fields, former: bool) -> _Index:
        index: _Index = {}
        recorded = ((stack, _recorded(row)) for stack, row in self._drift.get(type, ()))
        present = ((stack, _candidate(row, self._plans[stack])) for stack, row in self._rows.get(type, ()))
        for stack, other in recorded if former else present:
            for link in _links(other.values, fields):
                index.setdefault(link, {}).setdefault(stack, []).append(other)
        return index


def _candidate(row: Row | StateObject, plan: Plan) -> _Candidate:
    if isinstance(row, StateObject):
        return _Candidate(row.live(), row.identity, refreshed=plan.refresh_only, pending=False)
    new = row.imported or row.action == "create"
    return _Candidate((row.after() if new else row.before()) or {}, row.change.before_identity, True, new)


def _recorded(drift: Row) -> _Candidate:
    return _Candidate(drift.before() or {}, drift.change.before_identity, refreshed=True, pending=False)


def folded_at(values: Values, path: str, respell: Mapping[str, str] | None = None) -> list[str]:
    """Return the known values at a dotted path, folded, with lists flattened. `respell` replaces how a text starts."""
    if isinstance(text := values.get(path), str):
        items = [text] if text else []
    else:
        found = values_at(values, parse_names(path))
        items = [item for value in found for item in elements(value) if item is not UNKNOWN]
    return list(map(fold, (_respelled(item, respell) for item in items) if respell else items))


def _respelled(value: Any, starts: Mapping[str, str]) -> Any:
    found = next((start for start in starts if isinstance(value, str) and value.startswith(start)), None)
    return value if found is None else starts[found] + value.removeprefix(found)


def fold(value: Any) -> str:
    """Return a value's identity without its letter case."""
    return identity(value).casefold()


def _links(values: Values, fields: _Fields) -> Iterable[_Link]:
    match fields:
        case [[path]] if isinstance(text := values.get(path), str):
            return [(fold(text),)] if text else []
    choices = []
    for paths in fields:
        texts: set[str] = set()
        for path in paths:
            texts.update(folded_at(values, path))
        choices.append(texts)
    return product(*choices)


def _in_one_place(other: _Candidate, resource: Resource) -> bool:
    """Return whether the two are in one region and one account, as far as is known."""
    if not _agree(other.values.get("region"), resource.live.get("region")):
        return False
    account = account_of(other.identity, other.values)
    return not account or _agree(account, account_of(resource.row.change.before_identity, resource.live))


def _agree(first: Any, second: Any) -> bool:
    """Return whether two texts are equal, or either is not known."""
    return not isinstance(first, str) or not isinstance(second, str) or not first or not second or first == second
