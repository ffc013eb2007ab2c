"""The catalog as it was first released, which the ids in version 1 of the acceptances and the ledger rest on.

It judges nothing. It only says how those ids split a resource into attributes, and what they left out as noise.
data/first.json.gz must never change.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import msgspec
from msgspec.structs import replace

from gate.catalog.catalog import Catalog, entry_of
from gate.catalog.knowledge import Knowledge, Layers
from gate.catalog.load import DATA, name_hints
from gate.model.catalog import CatalogFile, Control, RuleFields
from gate.model.paths import Names, matches

_VALUE_TYPES = {bool: "boolean", int: "number", float: "number", str: "text", list: "list"}


class _ByName(msgspec.Struct):
    names: tuple[str, ...]
    control: Control


class _Frozen(msgspec.Struct):
    providers: dict[str, CatalogFile]
    hints: dict[str, tuple[str, ...]]
    controls: dict[str, tuple[_ByName, ...]]


@cache
def _frozen() -> _Frozen:
    import gzip

    return msgspec.json.decode(gzip.decompress((DATA / "first.json.gz").read_bytes()), type=_Frozen)


class _FirstKnowledge(Knowledge):
    knows_services = False

    def _by_general_rules(self, names: Names, values: Sequence[Any], called: str) -> Control | None:
        name = "_".join(names[-2:]) if names[-1] == "enabled" else names[-1]
        rules = (rule for value in values for rule in _frozen().controls.get(_VALUE_TYPES.get(type(value), ""), ()))
        return next((rule.control for rule in rules if matches(name.lower(), rule.names)), None)

    def holds_control(self, names: Names, value: Any, *, if_removed: bool = False) -> bool:
        return super().holds_control(names, value)


class FirstCatalog(Catalog):
    """A catalog that answers from the first release's data, with a policy's additions laid over it."""

    def _of(self, type: str) -> Knowledge:
        provider = _frozen().providers.get(type.partition("_")[0], CatalogFile())
        first: dict[str, Any] = _frozen().hints
        hints = replace(name_hints(), **first)
        entry = entry_of(type, provider.types, self.additions)
        return _FirstKnowledge(type, Layers(entry, provider.rule_fields or RuleFields(), hints))
