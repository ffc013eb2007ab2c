"""Answers questions about one resource type: from its entry where it has one, else from attribute names."""

import dataclasses
import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from gate.catalog.load import ValueType, name_hints, provider_catalog, providers
from gate.model.catalog import Control, ResourceType, RuleFields
from gate.model.paths import Names, matches
from gate.model.plan import UNKNOWN

_VALUE_TYPES: dict[type, ValueType] = {bool: "boolean", int: "number", float: "number", str: "text", list: "list"}
_DOCUMENT = Control("policy")


class Knowledge:
    def __init__(self, type: str, entry: ResourceType | None, rule_fields: RuleFields) -> None:
        hints = name_hints()
        self.entry = entry = entry or ResourceType()
        self.rule_fields = rule_fields
        self.merged = hints.merged
        self.copies = {
            name: tuple(key for key in self.merged if self.merged[key] == name) for name in self.merged.values()
        }
        self.controls = {tuple(path.split(".")): control for path, control in entry.controls.items()}
        parts = dataclasses.asdict(rule_fields) if entry.rule else {}
        self.rule_attributes = frozenset(name for part, names in parts.items() if part != "notes" for name in names)
        alternatives = (control.or_else for control in entry.controls.values() if control.or_else)
        # The attributes that can be needed to judge a difference in another.
        self.companions = self.rule_attributes.union(self.merged, self.copies, alternatives)
        by_type = [
            path for pattern, paths in hints.secret_by_type.items() if matches(type, [pattern]) for path in paths
        ]
        self.content = cache(lambda names: _beneath(names, entry.content + hints.content))
        self.computed = cache(
            lambda names: self._listed(names, entry.computed, hints.computed) and not self.content(names)
        )
        self.cosmetic = cache(lambda names: self._listed(names, entry.cosmetic, hints.cosmetic))
        self.state_only = cache(lambda names: _beneath(names, entry.state_only + hints.state_only))
        self.autoscaled = cache(lambda names: _beneath(names, entry.autoscaled))
        self._secret_paths = (*entry.secret, *by_type)
        self._guess = cache(self._guess_control)
        self.secret = cache(self._secret)
        self._in_container = cache(_container_control)

    def control(self, names: Names, values: Iterable[Any]) -> Control | None:
        if listed := self.controls.get(names):
            return listed
        if in_container := self._in_container(names):
            return in_container
        for value in values:
            if value is UNKNOWN and len(names) == 1 and names[0] in name_hints().policy and not self.computed(names):
                return _DOCUMENT
            if isinstance(value, str) and '"Statement"' in value and not self.cosmetic(names):
                return _DOCUMENT
            if (value_type := _VALUE_TYPES.get(type(value))) and (guess := self._guess(names, value_type)):
                return guess
        return None

    def holds_control(self, names: Names, value: Any) -> bool:
        """Whether there is a control at this path or beneath it."""
        if self.control(names, [value]) or any(path[: len(names)] == names for path in self.controls):
            return True
        if isinstance(value, dict):
            return any(self.holds_control((*names, key), item) for key, item in value.items())
        return isinstance(value, list) and any(isinstance(v, dict) and self.holds_control(names, v) for v in value)

    def holds_containers(self, names: Names) -> bool:
        """Whether this attribute is JSON that defines containers."""
        return len(names) == 1 and names[0] in name_hints().container_documents

    def is_document(self, names: Names) -> bool:
        control = self.control(names, [UNKNOWN])
        return self.holds_containers(names) or (control is not None and control.judge == "policy")

    def carries(self, names: Names) -> bool:
        """Whether this is a place that may hold a secret among other things, and is not one itself."""
        patterns = name_hints().carrier + name_hints().carrier_documents
        return bool(names) and matches(snake_case(names[-1]), patterns) and not any(map(names_credential, names))

    def bears_on_access(self, name: str, *values: Any) -> bool:
        """Whether it is worth working out this attribute where the plan does not know it."""
        if name in self.rule_attributes or name in self.entry.attaches_to or "polic" in name:
            return True
        return self.holds_containers((name,)) or any(self.holds_control((name,), value) for value in values)

    def _secret(self, names: Names) -> bool:
        if _beneath(names, self._secret_paths):
            return True
        if names in self.controls:
            return False
        # A tag called Environment is no environment block.
        carriers = () if self.cosmetic(names) else name_hints().carrier
        return any(names_credential(name) or matches(snake_case(name), carriers) for name in names)

    def _listed(self, names: Names, listed: tuple[str, ...], hinted: tuple[str, ...]) -> bool:
        return _beneath(names, listed) or (names not in self.controls and _beneath(names, hinted))

    def _guess_control(self, names: Names, value_type: ValueType) -> Control | None:
        if not names or self.cosmetic(names) or _beneath(names, self.entry.plain + self.entry.computed):
            return None
        # `logging { enabled = true }` is named by its block.
        name = "_".join(names[-2:]) if names[-1] == "enabled" else names[-1]
        guesses = name_hints().controls[value_type]
        return next((guess.control for guess in guesses if matches(name.lower(), guess.names)), None)


class Catalog:
    """The shipped catalog, with a policy's additions laid over it."""

    def __init__(self, additions: Mapping[str, ResourceType]) -> None:
        self._additions = additions
        self.of = cache(self._of)

    def listed_types(self) -> set[str]:
        return {type for provider in providers() for type in provider_catalog(provider).types} | set(self._additions)

    def _of(self, type: str) -> Knowledge:
        provider = provider_catalog(type.partition("_")[0])
        entry, added = provider.types.get(type), self._additions.get(type)
        entry = _extended(entry, added) if entry and added else entry or added
        return Knowledge(type, entry, provider.rule_fields or RuleFields())


def _container_control(names: Names) -> Control | None:
    hints, steps = name_hints(), list(map(snake_case, names))
    inside = any(step in hints.container_documents + hints.containers for step in steps[:-1])
    return hints.container_controls.get(steps[-1]) if inside else None


@cache
def names_credential(name: str) -> bool:
    name, hints = snake_case(name), name_hints()
    return matches(name, hints.credential) and not matches(name, hints.not_secret)


@cache
def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[-. ]", "_", name).lower()


def _beneath(names: Names, patterns: Iterable[str]) -> bool:
    return any(matches(".".join(names[:length]), patterns) for length in range(1, len(names) + 1))


def _extended(entry: ResourceType, added: ResourceType) -> ResourceType:
    merged: dict[str, Any] = {}
    for field in dataclasses.fields(ResourceType):
        shipped, extra = getattr(entry, field.name), getattr(added, field.name)
        if field.name == "echoes":
            merged["echoes"] = {key: shipped.get(key, ()) + extra.get(key, ()) for key in shipped | extra}
        elif isinstance(shipped, dict):
            merged[field.name] = shipped | extra
        else:
            merged[field.name] = shipped + extra if isinstance(shipped, tuple) else extra or shipped
    return ResourceType(**merged)
