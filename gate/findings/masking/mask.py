"""Turns differences into attributes that may be published. Every value that leaves a plan passes through here."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import groupby
from operator import attrgetter
from typing import Any

from msgspec.structs import replace

from gate.catalog.knowledge import Knowledge
from gate.findings.compare.edit import Edit, Part
from gate.findings.compare.embedded import structure_of
from gate.findings.compare.values import as_json, elements
from gate.findings.compare.walk import RULE, AttributeValues
from gate.findings.drift.differences import Difference
from gate.findings.masking.bindings import Binding, outline, seal
from gate.findings.masking.outlines import told
from gate.findings.masking.secret_fields import (
    AttributeSecrets,
    hides_part,
    holds_named_secret,
    may_open,
    secrets_of,
    visible_path,
)
from gate.findings.places import is_downloaded, own_location
from gate.findings.resource import Resource
from gate.model.holes import has_gap, shortened
from gate.model.paths import Names, join, parse_names
from gate.model.phrases import some
from gate.model.plan import UNKNOWN, OutputChange, Values, has_unknown
from gate.model.policy import Policy, Selector
from gate.model.report import HIDDEN, Attribute
from gate.model.source import Location
from gate.model.terms import Effect, rank, worst
from gate.plan.masking import Secrets
from gate.plan.secret_words import announced_by, is_secret_after

_ATTRIBUTE = attrgetter("attribute")


class Masker:
    """Gives out what may be published of one plan's values."""

    def __init__(
        self, secrets: Secrets, policy: Policy, hide_all: bool, *, seal_key: bytes | None = None, unmasked: bool = False
    ) -> None:
        """`unmasked` is only for working out the id that a finding had before one of its values was hidden."""
        self._seal_key, self._unmasked = seal_key, unmasked
        self._secrets, self._policy, self._hide_all = secrets, policy, hide_all

    def attributes(self, resource: Resource, differences: Iterable[Difference]) -> tuple[Attribute, ...]:
        """The differences as the report's attributes, with their secrets hidden."""
        return resource.shared(self._masked, tuple(differences), self.marks(resource))

    def marks(self, resource: Resource) -> frozenset[Names]:
        """The paths that the plan marks on a resource. Nothing else of its address bears on what is hidden."""
        return self._secrets.marks_of(resource.address)

    def _masked(
        self, resource: Resource, differences: Iterable[Difference], _marks: frozenset[Names]
    ) -> tuple[Attribute, ...]:
        """Mask the differences. `_marks` only keeps instances with different marks from sharing the result."""
        groups: dict[tuple[str, Effect | None, bool], list[Difference]] = defaultdict(list)
        for attribute, its_differences in groupby(differences, key=_ATTRIBUTE):
            path, secrets = self.path(resource, attribute), secrets_of(resource, attribute, self._secrets)
            for difference in its_differences:
                hidden = not self._unmasked and (self._hide_all or secrets.hides(difference))
                groups[path, difference.effect, hidden].append(difference)
        found = [self._with_parts(resource, _attribute(resource, *key, group), group) for key, group in groups.items()]
        found = found if self._hide_all else list(map(_with_what_is_told, found, groups.values()))
        return tuple(sorted(found, key=lambda attribute: attribute.order))

    def binding(self, resource: Resource, differences: Iterable[Difference]) -> Binding:
        """What an approval of the hidden ones among these differences is bound to."""
        hidden: list[tuple[Difference, AttributeSecrets]] = []
        for attribute, its_differences in groupby(differences, key=_ATTRIBUTE):
            if not any(rule.covers(attribute.names) for rule in self._volatile(resource)):
                secrets = secrets_of(resource, attribute, self._secrets)
                hidden += [
                    (difference, secrets)
                    for difference in its_differences
                    if self._hide_all or secrets.hides(difference)
                ]
        key, trusted = self._seal_key, None if self._hide_all else self._secrets
        return Binding(
            sorted(outline(difference, secrets, trusted) for difference, secrets in hidden),
            seal(key, (difference for difference, _ in hidden)) if key and hidden else None,
            any(self._secrets.only_borrowed(difference.attribute.values) for difference, _ in hidden),
        )

    def with_what_to_read(self, resource: Resource, differences: Sequence[Difference]) -> tuple[Attribute, ...]:
        """The attributes, each with the expressions behind what could not be worked out of it."""
        if not differences:
            return ()
        unsure = {
            self.path(resource, difference.attribute): difference.attribute
            for difference in differences
            if has_unknown(difference.attribute.planned) or has_gap(str(difference.edit.new))
        }
        return tuple(
            replace(attribute, summary=f"{attribute.summary}: {self._what_to_read(resource, unsure[attribute.path])}")
            if attribute.path in unsure
            else attribute
            for attribute in self.attributes(resource, differences)
        )

    def _what_to_read(self, resource: Resource, attribute: AttributeValues) -> str:
        names = [path[0] for path in attribute.paths]
        places = [
            ("the code" if self._hide_all or self._secrets.within(expression.text) else shortened(expression.text))
            + _where(resource, expression.location)
            for name in names
            for expression in resource.to_read.get(name, ())
        ]
        if places:
            return f"read {some(places, str, 3)}"
        unknown = [name for name in names if has_unknown(resource.planned.get(name))]
        used = [text for name in unknown for text in (resource.expression((name,)) or {}).get("references", ())[:1]]
        return (
            f"read the expression that uses {used[0]}"
            if used
            else f"read what the code gives for {(unknown or names)[0]}"
        )

    def _with_parts(self, resource: Resource, masked: Attribute, group: list[Difference]) -> Attribute:
        """A document shows what differs inside it, even where another part of it is secret."""
        attribute, parts = (
            group[0].attribute,
            [part for difference in group for part in difference.edit.parts if part.names],
        )
        if not parts or self._hide_all or not may_open(resource, attribute, self._secrets):
            return masked
        coming = resource.edits(attribute, "recorded", "planned") if masked.effect in ("overwrites", "destroys") else []
        planned = {part.path: part for edit in coming for part in edit.parts}
        shown = [self._part(resource, masked, attribute, part, planned.get(part.path)) for part in parts]
        found = tuple(sorted({inner.summary: inner for inner in shown}.values(), key=lambda inner: inner.order))
        return replace(masked, summary="; ".join(inner.summary for inner in found), parts=found)

    def _part(
        self, resource: Resource, whole: Attribute, attribute: AttributeValues, part: Part, coming: Part | None
    ) -> Attribute:
        inner = visible_path(part, self._secrets)
        path = whole.path + ("." if inner[:1] not in ("", "[") else "") + inner
        hidden = any(hides_part(resource, attribute, side, self._secrets) for side in (part, coming) if side)
        old, new = (HIDDEN, HIDDEN) if hidden else (as_json(part.edit.old), as_json(part.edit.new))
        planned = old if whole.effect == "reverts" else new
        if whole.effect in ("overwrites", "destroys") and not hidden:
            planned = UNKNOWN.value if attribute.planned is UNKNOWN else as_json(coming.edit.new) if coming else old
        return Attribute(
            path=path,
            summary=f"{path} changed (value hidden)" if hidden else f"{path}{':' * part.edit.entry} {part.edit.phrase}",
            severity=part.edit.severity,
            effect=whole.effect,
            recorded=old,
            live=new if whole.effect else old,
            planned=None if resource.action == "delete" else planned,
            hidden=hidden,
        )

    def path(self, resource: Resource, attribute: AttributeValues) -> str:
        """The attribute's path, as far as it may be shown. The keys of a sensitive map are as secret as its values."""
        if (attribute.path,) == attribute.names and not self._secrets.touches_mark(resource.address, attribute.paths):
            return attribute.path
        secrets, address = self._secrets, resource.address
        lengths = [len(mark) for path in attribute.paths for mark in secrets.marks_on(address, path) if mark != path]
        keys = [*attribute.names[1:], *parse_names(attribute.path)[1:]]
        if (keys and secrets.within(keys)) or (
            '["' in attribute.path and secrets.touches_mark(address, attribute.paths)
        ):
            lengths.append(1)
        return reduce(join, attribute.names[: max(1, min(lengths))], "") if lengths else attribute.path

    def stable(self, resource: Resource, attributes: Iterable[Attribute]) -> list[Attribute]:
        """The attributes that go into a digest."""
        if not (volatile := self._volatile(resource)):
            return list(attributes)
        return [
            attribute
            for attribute in attributes
            if not any(rule.covers(parse_names(attribute.path)) for rule in volatile)
        ]

    def _volatile(self, resource: Resource) -> list[Selector]:
        return [selector for selector in self._policy.volatile if selector.selects(resource.type, resource.address)]

    def value(self, resource: Resource, name: str, value: Any) -> Any:
        """A top-level value that is not part of a difference, or None where it may not be shown."""
        return value if self.may_show(resource, name, value) else None

    def may_show(self, resource: Resource, name: str, value: Any) -> bool:
        """Whether a top-level value may be published."""
        marked = self._secrets.touches_mark(resource.address, [(name,)])
        return not (self._hide_all or marked or self._secrets.within(value))

    def shows_whole(self, resource: Resource, attribute: AttributeValues, wording: object = None) -> bool:
        """Whether all of an attribute's values may be published, and the gate's own `wording` of them too."""
        return not (
            self._hide_all
            or not secrets_of(resource, attribute, self._secrets).holds_none
            or self._secrets.within(wording)
            or self.path(resource, attribute) != attribute.path
        )

    def new_containers(self, resource: Resource, attribute: AttributeValues) -> list[Values]:
        """The planned container definitions with their secret fields hidden, or none if they may not be opened."""
        if self._hide_all or not resource.knowledge.holds_containers(attribute.names):
            return []
        containers = elements(structure_of(attribute.planned))
        if not may_open(resource, attribute, self._secrets) or not all(
            isinstance(container, dict) and not self._secrets.within(list(container)) for container in containers
        ):
            return []

        def shown(key: str, value: Any) -> Any:
            part = Part(key, (key,), Edit(None, value, "", (None, None)), (None, value))
            hidden = hides_part(resource, attribute, part, self._secrets)
            return HIDDEN if value and (hidden or holds_named_secret(resource.knowledge, (key,), value)) else value

        return [{key: shown(key, value) for key, value in container.items()} for container in containers]

    def shows_output(self, knowledge: Knowledge, output: OutputChange) -> bool:
        """Whether an output's values may be published. Its name is judged as an attribute's is."""
        sides = [output.before, output.after]
        # An output called "environment" mostly holds a name such as "prod", and no block of variables.
        is_name = knowledge.carries((output.name,)) and all(str(side or "x").isalpha() for side in sides)
        named = not is_name and any(holds_named_secret(knowledge, (output.name,), side) for side in sides)
        announced = any(is_secret_after(announced_by(output.name), side) for side in sides if isinstance(side, str))
        return not (self._hide_all or output.sensitive or named or announced or self._secrets.within(sides))

    def import_target(self, resource: Resource) -> Any:
        """What an import names, or None if that is secret. Terraform writes even a sensitive import id in clear."""
        importing = resource.row.change.importing
        return None if self._hide_all or self._secrets.within(importing) else importing


def _where(resource: Resource, location: Location) -> str:
    if is_downloaded(location) and (call := own_location(resource)):
        return f" in the module that is called at {call.file}:{call.line}"
    return f" at {location.file}:{location.line}"


def _attribute(
    resource: Resource, path: str, effect: Effect | None, hidden: bool, group: list[Difference]
) -> Attribute:
    group.sort(key=lambda difference: (rank(difference.severity, None), difference.edit.phrase))
    attribute = group[0].attribute
    if hidden:
        summary = f"{path} changed (value hidden)"
        recorded, live, planned = HIDDEN, HIDDEN, HIDDEN
    else:
        phrases = "; ".join(difference.edit.phrase for difference in group)
        summary = phrases if path == RULE else f"{path}{':' if group[0].edit.entry else ''} {phrases}"
        recorded, live, planned = (
            _entries(resource, effect, group) if group[0].edit.entry else map(as_json, attribute.values)
        )
    return Attribute(
        path=path,
        summary=summary,
        severity=worst(difference.severity for difference in group),
        effect=effect,
        # Without an effect it is a planned change, which starts from the live value.
        recorded=recorded if effect else live,
        live=live,
        planned=None if resource.action == "delete" else planned,
        hidden=hidden,
        undoes_fix=any(difference.undoes_fix for difference in group),
        weakens=any(difference.edit.weakens for difference in group),
        forces_replacement=resource.forces_replacement(attribute),
    )


def _with_what_is_told(attribute: Attribute, group: list[Difference]) -> Attribute:
    facts = sorted(set(filter(None, map(told, group)))) if attribute.hidden and not attribute.parts else []
    return replace(attribute, summary=f"{attribute.summary}: {some(facts, str, 5)} added") if facts else attribute


def _entries(resource: Resource, effect: Effect | None, group: list[Difference]) -> tuple[Any, Any, Any]:
    old = [difference.edit.old for difference in group if difference.edit.old is not None]
    new = [difference.edit.new for difference in group if difference.edit.new is not None]
    attribute = group[0].attribute
    if effect is None:
        return old, old, new
    if effect in ("keeps", "codifies", "reverts"):
        return old, new, old if effect == "reverts" else new
    if attribute.planned is UNKNOWN:
        return old, new, UNKNOWN.value
    net = resource.edits(attribute, "recorded", "planned")
    dropped = {edit.old for edit in net if edit.entry}
    return old, new, [text for text in old if text not in dropped] + [as_json(edit.new) for edit in net if edit.new]
