"""Planned changes that another resource's drift brings about."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from gate.findings.compare.values import elements, identity
from gate.findings.drift.differences import Difference
from gate.findings.resource import Resource
from gate.model.plan import UNKNOWN, Plan, has_unknown

# Where many resources drifted between the same two values, the plan cannot say which of them a dependant reads. To
# list each under each would grow with the square of their number.
MOST_ALIKE = 20


class Origin:
    """The drifted resources that one value may have come from, and the resources whose change it causes."""

    def __init__(self) -> None:
        self.sources: list[str] = []
        self.dependants: list[str] = []
        # Those of the dependants that it makes the apply replace, and that hold something.
        self.replaced: list[str] = []


class Upstream:
    """Finds the drifted resources whose values reach another resource's planned change."""

    def __init__(self, plan: Plan, drifted: Iterable[tuple[Resource, bool]]) -> None:
        """Index the drifted resources. Each comes with whether its drift makes the apply create it anew."""
        relevant: dict[str, set[str]] = defaultdict(set)
        for entry in plan.relevant:
            relevant[entry.resource].add(str(entry.attribute[0]) if entry.attribute else "")
        # What a dependant's expression would name, and what its live value would still be.
        self._by_reference: dict[tuple[str, str], Origin] = defaultdict(Origin)
        self._by_values: dict[str, dict[str | None, Origin]] = defaultdict(lambda: defaultdict(Origin))
        self._of_source: dict[str, list[Origin]] = defaultdict(list)
        for resource, renewed in drifted:
            used = relevant.get(resource.address, set()) | relevant.get(
                re.sub(r"\[[^\[]*\]$", "", resource.address), set()
            )
            module = resource.row.module_address
            for name in resource.recorded if "" in used else used:
                old, planned = resource.recorded.get(name), resource.planned.get(name)
                # A drifted value that the apply reverts never reaches a dependant.
                reaches = renewed or identity(planned) == identity(resource.live.get(name))
                if reaches and identity(old) != identity(planned):
                    local = resource.address.removeprefix(module).removeprefix(".")
                    origins = [self._by_reference[module, f"{local}.{name}"]]
                    if isinstance(old, str) and old:
                        origins.append(self._by_values[old][None if planned is UNKNOWN else identity(planned)])
                    for origin in origins:
                        origin.sources.append(resource.address)
                    self._of_source[resource.address] += origins

    def origins(self, resource: Resource, differences: Sequence[Difference]) -> set[Origin]:
        """Return the drift of other resources that causes these planned differences."""
        if not self._by_reference or resource.action not in ("update", "replace"):
            return set()
        names = {path[0] for difference in differences for path in difference.attribute.paths}
        found = {origin for name in names for origin in self._origins(resource, name)}
        return {origin for origin in found if any(source != resource.address for source in origin.sources)}

    def affected_by(self, source: str) -> tuple[str, ...]:
        """Return the resources that were added as dependants of this one's drift."""
        found = {
            dependant
            for origin in self._of_source.get(source, ())
            for dependant in origin.dependants[: MOST_ALIKE if len(origin.sources) > MOST_ALIKE else None]
        }
        return tuple(sorted(found - {source}))

    def forces_replacement(self, source: str) -> bool:
        """Return whether this resource's drift makes the apply replace another."""
        return any(other != source for origin in self._of_source.get(source, ()) for other in origin.replaced)

    def _origins(self, resource: Resource, name: str) -> Iterator[Origin]:
        live, planned = resource.live.get(name), resource.planned.get(name)
        references = list(_references((resource.expressions or {}).get(name)))
        if not references or identity(live) == identity(planned):
            return
        for reference in references:
            if origin := self._by_reference.get((resource.row.module_address, reference)):
                yield origin
        # Through locals, variables and outputs, only the value itself shows the way.
        if known := [self._by_values[old] for old in elements(live) if isinstance(old, str) and old in self._by_values]:
            new = {*map(identity, elements(planned)), *([None] if has_unknown(planned) else [])}
            yield from (by_new[value] for by_new in known for value in by_new.keys() & new)


def sources_of(origins: Iterable[Origin], dependant: str) -> tuple[str, ...]:
    """Return the addresses to name as the causes of a dependant's change."""
    return tuple(sorted({source for origin in origins for source in origin.sources[:MOST_ALIKE]} - {dependant}))


def _references(expression: Any) -> Iterator[str]:
    if isinstance(expression, list):
        for block in expression:
            yield from [block] if isinstance(block, str) else _references(block)
    elif isinstance(expression, dict) and "constant_value" not in expression:
        for inner in expression.values():
            yield from _references(inner)
