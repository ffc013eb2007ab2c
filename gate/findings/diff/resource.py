"""The diff of one resource. The masker says what may be shown of each attribute."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from gate.catalog.knowledge import Knowledge
from gate.findings.compare.embedded import structure_of
from gate.findings.compare.values import ABSENT, describe, is_empty
from gate.findings.compare.walk import RULE, AttributeValues
from gate.findings.diff.controls import changed_entries
from gate.findings.diff.values import entry, value_lines
from gate.findings.drift.differences import Difference
from gate.findings.masking.mask import Masker
from gate.findings.resource import Resource
from gate.model.diff import Diff, Line
from gate.model.paths import Names, overlap, parse_names
from gate.model.plan import UNKNOWN, Values
from gate.model.report import HIDDEN, Attribute
from gate.model.terms import Action

_REASONS = {
    "replace_because_tainted": "it is tainted",
    "replace_by_request": "-replace asks for it",
    "replace_by_triggers": "replace_triggered_by asks for it",
    "delete_because_no_resource_config": "its block is not in the code",
    "delete_because_no_module": "its module is not in the code",
    "delete_because_wrong_repetition": "its key does not fit the block's count or for_each",
    "delete_because_count_index": "its index is beyond the count",
    "delete_because_each_key": "its key is not in for_each",
    "delete_because_no_move_target": "it was moved to an address that is not in the code",
}
_FALSY = ("false", "0")


def resource_diff(resource: Resource, action: Action, masker: Masker, *, with_values: bool) -> Diff:
    """Return what the apply does to one resource, with no address. Without `with_values`, it only names attributes."""
    row, attributes = resource.row, _attributes(resource, action)
    found = resource.shared(_Lines, attributes, action, masker, with_values, masker.marks(resource))
    target = masker.import_target(resource) if row.imported and with_values else None
    lines = sorted(dict.fromkeys(found.lines) if not with_values else found.lines, key=_place)
    return Diff(
        stack=resource.stack,
        action=action,
        lines=tuple(lines),
        unknown=tuple(dict.fromkeys(found.unknown)),
        rewritten=tuple(dict.fromkeys(found.rewritten)),
        forced_by=tuple(dict.fromkeys(found.forcing or (path[0] for path in resource.replace_paths if path))),
        reason="the old object is left unmanaged"
        if action == "replace" and "forget" in row.change.actions
        else _REASONS.get(row.action_reason or ""),
        creates_first=row.change.actions == ("create", "delete"),
        moved_from=row.previous_address if row.previous_address != resource.address else None,
        imported_from=(_import_name(target) if target else HIDDEN) if row.imported else None,
    )


def _attributes(resource: Resource, action: Action) -> tuple[AttributeValues, ...]:
    """Return what differs in the plan's own values, and in the documents that only the code tells.

    Other values that were worked out are not shown, as they take a replaced resource's new id for its old one.
    """
    if action in ("forget", "import", "move"):
        return ()
    planned, worked_out = resource.as_planned().planned, resource.planned
    if worked_out is planned:
        return resource.changing
    documents = {
        name: worked_out[name]
        for name, value in planned.items()
        if value is UNKNOWN and isinstance(worked_out.get(name), str) and structure_of(worked_out[name])
    }
    return resource.changing_to(planned | documents)


def _import_name(target: Values) -> str:
    return describe(target.get("id") or target.get("identity") or UNKNOWN)


def _place(line: Line) -> tuple[bool, bool]:
    """Put what forces a replacement first, and the tags last, so that it is the tags that go when room is short."""
    return not line.forces_replacement, line.path.startswith(("tags", "labels"))


class _Lines:
    """The lines of one resource, with the attributes that are only named."""

    def __init__(
        self,
        resource: Resource,
        attributes: Iterable[AttributeValues],
        action: Action,
        masker: Masker,
        with_values: bool,
        _marks: frozenset[Names],
    ) -> None:
        """`_marks` only keeps instances with different marks from sharing these lines."""
        self.lines: list[Line] = []
        self.unknown: list[str] = []
        self.rewritten: list[str] = []
        self.forcing: list[str] = []
        self._resource, self._action, self._masker, self._with_values = resource, action, masker, with_values
        self._knowledge = resource.knowledge
        for attribute in attributes:
            self._add(attribute)

    def _add(self, attribute: AttributeValues) -> None:
        resource, path = self._resource, self._masker.path(self._resource, attribute)
        forces = resource.forces_replacement(attribute)
        if self._action == "delete" and self._knowledge.computed(attribute.names) and path not in ("id", "arn"):
            return
        if attribute.planned is UNKNOWN and not forces:
            if resource.left_to_provider(attribute):
                if self._action == "update" and not self._knowledge.computed(attribute.names):
                    self.unknown.append(path)
                return
            if is_empty(attribute.live) or (self._action == "replace" and not attribute.control):
                self.unknown.append(path)
                return
        lines = [line for line in self._lines(attribute, path) if forces or not self._says_nothing(line)]
        if not lines and not is_empty(attribute.live) and not is_empty(attribute.planned):
            self.rewritten.append(path)
        if not self._with_values and lines:
            lines = [_hidden(path, attribute.live, attribute.planned)]
        deeper = [line for line in lines if forces and self._forces(line)]
        if forces:
            # Of a document that forces it as a whole, every path that differs would be named.
            self.forcing += (
                [path] if deeper[1:] and len(deeper) == len(lines) else [line.path for line in deeper] or [path]
            )
        self.lines += (
            replace(line, forces_replacement=True) if forces and (not deeper or self._forces(line)) else line
            for line in lines
        )

    def _forces(self, line: Line) -> bool:
        return any(overlap(parse_names(line.path), path) for path in self._resource.replace_paths)

    def _says_nothing(self, line: Line) -> bool:
        """The state of an object that goes holds false or 0 for much that was never set."""
        return self._action in ("delete", "replace") and line.new is None and line.old in _FALSY and not line.entry

    def _lines(self, attribute: AttributeValues, path: str) -> Iterable[Line]:
        if self._masker.shows_whole(self._resource, attribute, _entries(self._knowledge, attribute)):
            return _whole(self._knowledge, attribute)
        return self._partly(attribute, path)

    def _partly(self, attribute: AttributeValues, path: str) -> Iterator[Line]:
        """Yield what may be shown of an attribute that holds a secret."""
        resource, old, new = self._resource, attribute.live, attribute.planned
        if not old and (containers := self._masker.new_containers(resource, attribute)):
            yield from value_lines(path, None, containers)
            return
        edits = resource.edits(attribute, "live", "planned")
        differences = (Difference(attribute, edit, edit.severity) for edit in edits)
        lines = [line for masked in self._masker.attributes(resource, differences) for line in _shown(masked, old)]
        if old and new and structure_of(old) and structure_of(new):
            # Edits leave out what does not bear on a finding. ECS fills in defaults, which are rightly left out.
            if not self._knowledge.holds_containers(attribute.names) and not _tell_all(lines, path, old, new):
                lines.append(None)
            if not edits and not lines:
                return
        hidden = _hidden(path, old, new)
        if hidden.old or hidden.new:
            yield from dict.fromkeys(line or hidden for line in lines or [None])


@lru_cache(maxsize=1024)
def _entries(knowledge: Knowledge, attribute: AttributeValues) -> tuple[list[str], list[str]] | None:
    return changed_entries(attribute, knowledge.rule_fields)


@lru_cache(maxsize=1024)
def _whole(knowledge: Knowledge, attribute: AttributeValues) -> tuple[Line, ...]:
    """Return the lines of an attribute of which all may be shown."""
    path = attribute.path
    if (entries := _entries(knowledge, attribute)) is not None:
        gone, come = entries
        return *(entry(path, text, None) for text in gone), *(entry(path, None, text) for text in come)
    # The parts of a rule are attributes of the resource itself.
    return tuple(value_lines("" if path == RULE and attribute.aliases else path, attribute.live, attribute.planned))


def _tell_all(lines: Sequence[Line | None], path: str, old: Any, new: Any) -> bool:
    """Return whether each path at which the two values differ is at or beneath one of the lines."""
    told = {parse_names(line.path) for line in lines if line}
    differing = (parse_names(line.path) for line in value_lines(path, old, new))
    return all(any(names[:end] in told for end in range(len(names) + 1)) for names in differing)


def _shown(masked: Attribute, old: Any) -> Iterator[Line | None]:
    """Yield the lines of a masked attribute, and None for whatever of it is left out."""
    for part in masked.parts:
        if part.hidden:
            yield Line(part.path, HIDDEN, HIDDEN)
        else:
            yield from value_lines(part.path, part.live, part.planned)
    if masked.parts:
        # Of a new document, the parts are only those that are weak.
        yield from () if old else [None]
    elif not masked.hidden and all(_are_texts(side) for side in (masked.live, masked.planned or [])):
        yield from (entry(masked.path, text, None) for text in masked.live)
        yield from (entry(masked.path, None, text) for text in masked.planned or ())
    else:
        yield None


def _are_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) and not structure_of(item) for item in value)


def _hidden(path: str, old: Any, new: Any) -> Line:
    before, after = (None if side in (None, ABSENT, "", [], {}) else HIDDEN for side in (old, new))
    return Line(path, before, UNKNOWN.value if new is UNKNOWN else after)
