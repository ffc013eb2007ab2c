"""Planned changes that another resource's drift brings about."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from gate.findings.compare.values import elements, identity
from gate.findings.drift.differences import Difference
from gate.findings.resource import Resource
from gate.model.plan import UNKNOWN, Plan, has_unknown


class Upstream:
    """Finds the drifted resources whose values reach another resource's planned change."""

    def __init__(self, plan: Plan, drifted: Iterable[tuple[Resource, bool]]) -> None:
        """Index the drifted resources. Each comes with whether its drift makes the apply create it anew."""
        relevant: dict[str, set[str]] = defaultdict(set)
        for entry in plan.relevant:
            relevant[entry.resource].add(str(entry.attribute[0]) if entry.attribute else "")
        # What a dependant's expression would name, and what its live value would still be.
        self._by_reference: dict[tuple[str, str], str] = {}
        self._by_old_value: dict[str, list[tuple[str, Any]]] = defaultdict(list)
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
                    self._by_reference[module, f"{local}.{name}"] = resource.address
                    if isinstance(old, str) and old:
                        self._by_old_value[old].append((resource.address, planned))

    def causes(self, resource: Resource, differences: Sequence[Difference]) -> tuple[str, ...]:
        """Return the addresses of the other resources whose drift causes these planned differences."""
        if not self._by_reference or resource.action not in ("update", "replace"):
            return ()
        names = {path[0] for difference in differences for path in difference.attribute.paths}
        return tuple(sorted({cause for name in names for cause in self._causes(resource, name)} - {resource.address}))

    def _causes(self, resource: Resource, name: str) -> Iterator[str]:
        live, planned = resource.live.get(name), resource.planned.get(name)
        references = list(_references((resource.expressions or {}).get(name)))
        if not references or identity(live) == identity(planned):
            return
        for reference in references:
            if cause := self._by_reference.get((resource.row.module_address, reference)):
                yield cause
        # Through locals, variables and outputs, only the value itself shows the way.
        for old in elements(live):
            for cause, new in self._by_old_value.get(old, ()) if isinstance(old, str) else ():
                if has_unknown(planned) if new is UNKNOWN else new in elements(planned):
                    yield cause


def _references(expression: Any) -> Iterator[str]:
    if isinstance(expression, list):
        for block in expression:
            yield from [block] if isinstance(block, str) else _references(block)
    elif isinstance(expression, dict) and "constant_value" not in expression:
        for inner in expression.values():
            yield from _references(inner)
