"""Answers questions about one resource type, from three layers.

The provider's schema says what an attribute is, the general rules say what its name and values mean, and the type's
entry in the catalog corrects both.
"""

import dataclasses
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from gate.catalog.general import guess, is_grave, is_harmless, read_name, suits
from gate.catalog.load import NameHints, name_hints
from gate.catalog.schemas import TypeSchema, listed, listed_or_beneath
from gate.model.catalog import Control, ResourceType, RuleFields
from gate.model.paths import Names, matches, overlap
from gate.model.plan import UNKNOWN

_DOCUMENT = Control("policy")
_LABEL = re.compile(r"(^|_|[a-z](?=[NK]))(?i:name|key)$")
_VALUE = re.compile(r"(?i)values?$|^(content|data|text|default)$")
_KEYS_BENEATH = ("labels", "annotations")


@dataclasses.dataclass(frozen=True)
class Layers:
    """What each layer has on one type."""

    entry: ResourceType
    rule_fields: RuleFields
    hints: NameHints
    schema: TypeSchema | None = None
    # The schema came with the plan, so whoever wrote the pull request may have had a hand in it.
    schema_is_added: bool = False
    # The control that a path is on the provider's other types, and whether it exists only in state there.
    elsewhere: Callable[[Names], Control | None] = lambda names: None
    state_only_elsewhere: Callable[[Names], bool] = lambda names: False
    # What is known about the Kubernetes object in one of the entry's `manifests`.
    manifest: "Knowledge | None" = None


class Knowledge:
    """What the gate knows about the attributes of one resource type.

    Besides the methods, these take a path and return a bool: `content`, `autoscaled`, `cosmetic`, `computed`,
    `service_writes`, `state_only` and `secret`. Each is built in `__init__`, so that it has a cache for this type.
    """

    # Whether the spellings and defaults that services add are told from changes.
    knows_services = True

    def __init__(self, type: str, layers: Layers) -> None:
        self._type, self._layers, self._schema = type, layers, layers.schema or TypeSchema()
        self.entry, self._hints = entry, hints = layers.entry, layers.hints
        self.rule_fields = layers.rule_fields
        self.merged = hints.merged
        self.echoed = frozenset(entry.echoes)
        self.holds_dns_names = re.search("dns|route53|_record", type) is not None
        self.copies = {
            name: tuple(key for key in self.merged if self.merged[key] == name) for name in self.merged.values()
        }
        self.controls = {tuple(path.split(".")): control for path, control in entry.controls.items() if "*" not in path}
        parts = dataclasses.asdict(self.rule_fields) if entry.rule else {}
        self.rule_attributes = frozenset(name for part, names in parts.items() if part != "notes" for name in names)
        alternatives = (control.or_else for control in entry.controls.values() if control.or_else)
        # The attributes that can be needed to judge a difference in another.
        self.companions = self.rule_attributes.union(self.merged, self.copies, alternatives)
        # The attributes that keep a critical entry of another from being critical.
        self.excuses = tuple(name for control in entry.controls.values() for name in control.unless)
        by_type = [
            path for pattern, paths in hints.secret_by_type.items() if matches(type, [pattern]) for path in paths
        ]
        self._secret_paths = (*entry.secret, *by_type)
        self.content = cache(lambda names: _beneath(names, entry.content + hints.content))
        self.autoscaled = self._with_manifests("autoscaled", lambda names: _beneath(names, entry.autoscaled))
        self.cosmetic = self._with_manifests("cosmetic", lambda names: self._has(names, entry.cosmetic, hints.cosmetic))
        self.computed = self._with_manifests("computed", self._computed)
        self.service_writes = self._with_manifests("service_writes", self._service_writes)
        self.state_only = cache(self._state_only)
        self.secret = cache(self._secret)
        self._listed_control = cache(self._find_listed_control)
        self._may_guess = cache(self._is_open_to_rules)

    def control(
        self, names: Names, values: Sequence[Any], called: str = "", *, in_document: bool = False
    ) -> Control | None:
        """Return the control at this path, or None if the attribute is not one.

        `values` are in the order of time. `called` is the name in a block such as {name = "x", value = ...}.
        """
        if found := (called and self._listed_control((*names, called))) or self._listed_control(names):
            return found
        for value in values:
            if value is UNKNOWN and len(names) == 1 and names[0] in self._hints.policy and not self.computed(names):
                return _DOCUMENT
            if isinstance(value, str) and '"Statement"' in value and not self.cosmetic(names):
                return _DOCUMENT
        found = self._by_general_rules(names, values, called) if self._may_guess(names) else None
        if found and self.knows_services and self._needs_grave_name(names, in_document):
            named = read_name(self._type, (called,) if called else names)
            switch = Control("on") if called else found
            stored = in_document and matches(snake_case(names[0]), self._hints.own_text)
            return found if is_grave(named, switch) and not stored else None
        return found

    def _needs_grave_name(self, names: Names, in_document: bool) -> bool:
        """Return whether a guess at this path counts only if the attribute has a grave name."""
        read_only = self.read_only(names) and not self._layers.schema_is_added
        return in_document or read_only or bool(self._in_manifest(names)) or names[0] in self._hints.chart_values

    def holds_control(self, names: Names, value: Any, *, if_removed: bool = False) -> bool:
        """Return whether there is a control at this path or beneath it.

        With `if_removed`, an attribute also counts if it is a control only when its value is removed.
        """
        sides = [value, None] if if_removed else [value]
        if self.control(names, sides) or any(path[: len(names)] == names for path in self.controls):
            return True
        if isinstance(value, dict):
            called = label_of(value)
            if called and self.control((*names, "value"), [value["value"]], called):
                return True
            return any(self.holds_control((*names, key), item, if_removed=if_removed) for key, item in value.items())
        blocks = (entry for entry in value if isinstance(entry, dict)) if isinstance(value, list) else ()
        return any(self.holds_control(names, block, if_removed=if_removed) for block in blocks)

    def known_controls(self) -> list[Names]:
        """The paths that are controls whatever their values."""
        return [*self.controls, *((name,) for name in self.rule_attributes)]

    def holds_own_text(self, names: Names) -> bool:
        """Whether the service only stores this text, and so would never add to it."""
        if self.holds_containers(names):
            return False
        stored = (snake_case(name) for name in names)
        return (
            self.secret(names)
            or self.content(names)
            or any(matches(name, self._hints.own_keys + self._hints.own_text) for name in stored)
        )

    def holds_containers(self, names: Names) -> bool:
        """Whether this attribute is JSON that defines containers."""
        return len(names) == 1 and names[0] in self._hints.container_documents

    def is_document(self, names: Names) -> bool:
        """Return whether this attribute holds a policy document or container definitions."""
        control = self.control(names, [UNKNOWN])
        return self.holds_containers(names) or (control is not None and control.judge in ("policy", "vault_policy"))

    def is_set(self, names: Names) -> bool | None:
        """Whether the collection at this path has no order. None where no schema says."""
        return listed(names, self._schema.sets) if self._layers.schema else None

    def carries(self, names: Names) -> bool:
        """Return whether this attribute may hold a secret among other things, and is not a secret itself."""
        patterns = self._hints.carrier + self._hints.carrier_documents
        if not names or listed_or_beneath(names, self._schema.sensitive):
            return False
        return matches(snake_case(names[-1]), patterns) and not any(map(names_credential, names))

    def bears_on_access(self, name: str, *values: Any) -> bool:
        """Whether it is worth working out this attribute where the plan does not know it."""
        if name in self.rule_attributes or name in self.entry.attaches_to or "polic" in name:
            return True
        return self.holds_containers((name,)) or any(self.holds_control((name,), value) for value in values)

    def read_only(self, names: Names) -> bool:
        """Return whether the schema calls this path read-only, and it is no control, echo or trace."""
        if not listed_or_beneath(names, self._schema.read_only) or names[0] in self.entry.echoes:
            return False
        is_control = any(overlap(names, path) and len(names) <= len(path) for path in self.controls)
        is_trace = any(overlap(names, tuple(path.split("."))) for path in self.entry.traces)
        return not (is_control or is_trace or self._listed_control(names))

    def _with_manifests(self, question: str, own: Callable[[Names], bool]) -> Callable[[Names], bool]:
        """Extend a question about a path, so that it is also asked of the Kubernetes object in a manifest."""

        def answer(names: Names) -> bool:
            inside = self._in_manifest(names)
            return own(names) or bool(inside and getattr(self._layers.manifest, question)(inside))

        return cache(answer)

    def _in_manifest(self, names: Names) -> Names:
        """Return a path inside a manifest as a Kubernetes resource type spells it, or () for any other."""
        if not names or names[0] not in self.entry.manifests:
            return ()
        return tuple(name if above in _KEYS_BENEATH else snake_case(name) for above, name in pairwise(names))

    def _find_listed_control(self, names: Names) -> Control | None:
        if inside := self._in_manifest(names):
            return self._layers.manifest._listed_control(inside) if self._layers.manifest else None
        path = ".".join(names)
        by_pattern = (
            control for pattern, control in self.entry.controls.items() if "*" in pattern and matches(path, [pattern])
        )
        return self.controls.get(names) or next(by_pattern, None) or self._container_control(names)

    def _container_control(self, names: Names) -> Control | None:
        hints, steps = self._hints, list(map(snake_case, names))
        inside = any(step in hints.container_documents + hints.containers for step in steps[:-1])
        return hints.container_controls.get(steps[-1]) if inside else None

    def _is_open_to_rules(self, names: Names) -> bool:
        if not names or self.cosmetic(names) or _beneath(names, self.entry.plain + self.entry.computed):
            return False
        if self.knows_services and is_harmless(self._type, names):
            return False
        # The names of environment variables, and of the entries of a ConfigMap, are the user's own.
        return not any(matches(snake_case(name), self._hints.own_keys) for name in names[:-1])

    def _by_general_rules(self, names: Names, values: Sequence[Any], called: str) -> Control | None:
        if called:
            return guess(read_name("", (called,)), values) if self._may_guess((*names, called)) else None
        if (
            names[0] not in self.entry.attaches_to
            and (shared := self._layers.elsewhere(names))
            and suits(shared, values)
        ):
            return shared
        described = listed(names, self._schema.protects) - listed(names, self._schema.exposes)
        found = guess(read_name(self._type, names), values, described)
        # The outer one would be judged as a whole, and what the catalog lists inside it would never be reached.
        return None if found and self._lists_beneath(names, values) else found

    def _lists_beneath(self, names: Names, value: Any) -> bool:
        if isinstance(value, dict):
            inside = (((*names, key), item) for key, item in value.items() if item)
            return any(self._listed_control(path) or self._lists_beneath(path, item) for path, item in inside)
        return isinstance(value, list | tuple) and any(self._lists_beneath(names, item) for item in value)

    def _computed(self, names: Names) -> bool:
        by_name = self._has(names, self.entry.computed, self._hints.computed)
        return (by_name or self.read_only(names)) and not (self.content(names) or _beneath(names, self.entry.traces))

    def _service_writes(self, names: Names) -> bool:
        patterns = self.entry.service_writes + self._hints.service_writes
        return _beneath(names, patterns) and not self._listed_control(names)

    def _state_only(self, names: Names) -> bool:
        if _beneath(names, self.entry.state_only + self._hints.state_only):
            return True
        return listed_or_beneath(names, self._schema.state_only) or self._layers.state_only_elsewhere(names[:1])

    def _secret(self, names: Names) -> bool:
        if listed_or_beneath(names, self._schema.sensitive):
            return True
        if self._listed_control(names) and (self._in_manifest(names) or not _beneath(names, self._secret_paths)):
            return any(matches(snake_case(name), self._hints.carrier) for name in names) and names not in self.controls
        if _beneath(names, self._secret_paths):
            return True
        # A tag called Environment is no environment block.
        carriers = () if self.cosmetic(names) else self._hints.carrier
        return any(names_credential(name) or matches(snake_case(name), carriers) for name in names)

    def _has(self, names: Names, own: tuple[str, ...], hinted: tuple[str, ...]) -> bool:
        """Return whether the entry's own patterns match, or the hints do and the path is not a listed control."""
        return _beneath(names, own) or (names not in self.controls and _beneath(names, hinted))


def label_of(block: dict[str, Any]) -> str:
    """Return the name in a block such as {name = "x", value = ...}, or "" for any other block."""
    name = block.get("name") or block.get("key") or block.get("setting_id")
    return name if isinstance(name, str) and "value" in block else ""


def labels_a_secret(block: dict[str, Any]) -> bool:
    """Whether a block such as {name = "db-password", value = ...} says that its value is a secret."""
    if not any(map(is_value_field, block)):
        return False
    labels = (label for field, label in block.items() if isinstance(label, str) and _LABEL.search(field))
    return any(names_credential(label.upper()) or names_credential(label) for label in labels if len(label) < 200)


@lru_cache(maxsize=16384)
def is_value_field(name: str) -> bool:
    """Return whether a field of this name could hold the value in a block that pairs a name with a value."""
    return _VALUE.search(name) is not None


@lru_cache(maxsize=16384)
def names_credential(name: str) -> bool:
    """Return whether a name suggests that its value is a credential."""
    # STRIPE_KEY is a credential, where an attribute such as hash_key is not.
    shouted = name.isupper() and snake_case(name).endswith(("_key", "/key", "_auth", "_salt"))
    name, hints = snake_case(name), name_hints()
    return (shouted or matches(name, hints.credential)) and not matches(name, hints.not_secret)


@cache
def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[-. ]", "_", name).lower()


def _beneath(names: Names, patterns: Iterable[str]) -> bool:
    return any(matches(".".join(names[:length]), patterns) for length in range(1, len(names) + 1))
