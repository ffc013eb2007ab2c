"""What a scan asks of a plan besides its findings: references, ARNs and which attributes are controls."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from gate.catalog.catalog import Catalog
from gate.catalog.cloudtrail import audit_catalog
from gate.catalog.iam_actions import iam_prefix
from gate.findings.compare.values import elements
from gate.findings.compare.walk import RULE
from gate.model.paths import parse_names, values_at
from gate.model.plan import Plan, Values
from gate.model.policy import Policy
from gate.plan.masking import Secrets

# Not var, local, data, module, each or count: a type has an underscore.
_RESOURCE = re.compile(r"[a-z0-9]+_[\w-]+\.[\w-]+")


class Outline:
    """Answers a scan's questions about the resources of one plan, by address."""

    def __init__(self, plan: Plan, policy: Policy) -> None:
        self._plan, self._catalog = plan, Catalog(policy.catalog, plan.schemas)
        self._hide_all = policy.hide_values or not plan.marks_secrets
        quiet = (resource.as_row() for resource in plan.state if plan.refresh_only and resource.mode == "managed")
        self._rows = {row.address: row for row in (*quiet, *plan.changes, *plan.drift) if not row.deposed}

    def has(self, address: str) -> bool:
        return address in self._rows

    def references(self, address: str) -> list[str]:
        """Return the resources of the same module that this resource's block refers to, without instance keys."""
        row = self._rows.get(address)
        if row is None:
            return []
        named = (_RESOURCE.match(text) for text in _named_in(self._plan.configuration.get(row.block)))
        blocks = (found[0] for found in named if found)
        return [f"{row.module_address}.{block}".removeprefix(".") for block in dict.fromkeys(blocks)]

    def is_control(self, address: str, path: str) -> bool:
        """Return whether an attribute is a control, is inside one or holds one. The empty path counts too."""
        row, names = self._rows[address], parse_names(path)
        knowledge = self._catalog.of(row.type)
        if not names or path == RULE or names[0] in knowledge.rule_attributes:
            return True
        values = [value for side in (row.before(), row.after()) for value in values_at(side, names)]
        within = any(names[:length] in knowledge.controls for length in range(1, len(names)))
        return within or any(knowledge.holds_control(names, value) for value in values or [None])

    def arns(self, address: str) -> list[str]:
        """Return the ARNs of the resource and of what it is part of, where they may be shown."""
        row = self._rows[address]
        values, audited = row.before() or row.after() or {}, audit_catalog().types.get(row.type)
        if self._hide_all or audited is None:
            return []
        parents = self._catalog.of(row.type).entry.attaches_to
        fields = {field for write in audited.writes for fields in write.names.values() for field in fields}
        found = [values.get("arn"), values.get(audited.checked_on or "")]
        for field in sorted(parents or (() if found[0] else fields)):
            for name in (item for item in elements(values.get(field)) if isinstance(item, str)):
                fitting = [arn for type, arn in self._by_name.get(name, ()) if parents.get(field, type) == type]
                found += fitting or [audit_catalog().arns.get(field, "") + name]
        own_service = re.compile(rf"arn:[^:]+:{re.escape(iam_prefix(audited.service))}:[!-~]+")
        arns = (arn for arn in found if isinstance(arn, str) and own_service.fullmatch(arn))
        return [arn for arn in dict.fromkeys(arns) if not self._secrets.within(arn)]

    @cached_property
    def _secrets(self) -> Secrets:
        return Secrets(self._plan)

    @cached_property
    def _by_name(self) -> dict[str, list[tuple[str, str]]]:
        found = defaultdict(list)
        for item in self._plan.state:
            values: Values = item.live()
            for name in {str(values.get(key)) for key in ("id", "name", "arn")} if values.get("arn") else ():
                found[name].append((item.type, values["arn"]))
        return found


def _named_in(expressions: Any) -> Iterator[str]:
    for block in (item for item in elements(expressions) if isinstance(item, dict)):
        for key, inner in block.items():
            if key == "references":
                yield from map(str, elements(inner))
            elif key != "constant_value":
                yield from _named_in(inner)
