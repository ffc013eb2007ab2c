"""The diffs of one plan. Alike changes share one, and a large plan gets only as many as an output has room for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from gate.findings.diff.resource import MOST_LINES, resource_diff
from gate.findings.diff.values import value_lines
from gate.findings.masking.mask import Masker
from gate.findings.resource import Resource
from gate.findings.surroundings.rest_of_plan import Surroundings
from gate.model.diff import WORST_FIRST, Diff, Line
from gate.model.paths import join
from gate.model.plan import UNKNOWN, OutputChange
from gate.model.report import HIDDEN, PlannedChange
from gate.model.terms import Action

# For each action of one stack. That is about what a job's summary holds.
MOST_DIFFS = 500
_MOST_CHARACTERS = 500_000

_encode = msgspec.json.Encoder().encode


def plan_diffs(
    around: Surroundings,
    changes: Sequence[PlannedChange],
    resources: Iterable[Resource],
    masker: Masker,
    *,
    with_values: bool,
) -> tuple[Diff, ...]:
    """Return the diffs of the planned changes and of the outputs, worst first."""
    by_address = {resource.address: resource for resource in resources if not resource.row.deposed}
    alike: dict[Action, dict[object, list[Resource]]] = defaultdict(lambda: defaultdict(list))
    for change in changes:
        if not change.deposed:
            resource = by_address[change.address]
            alike[change.action][_likeness(change, resource)].append(resource)
    diffs = [diff for action, groups in alike.items() for diff in _diffs(action, groups.values(), masker, with_values)]
    lines = [line for output in around.plan.outputs for line in _output_lines(around, output, masker, with_values)]
    if lines:
        more = len(lines[MOST_LINES:])
        diffs.append(Diff(stack=around.stack, action="output", lines=tuple(lines[:MOST_LINES]), more_lines=more))
    return tuple(sorted(diffs, key=lambda diff: (WORST_FIRST.index(diff.action), diff.addresses)))


def _likeness(change: PlannedChange, resource: Resource) -> object:
    """Return a key that two changes share only if their diffs are the same. It is far cheaper than the diff."""
    row = resource.row
    if change.action not in ("update", "create") or change.opaque or row.imported or row.previous_address:
        return resource.address
    return resource.type, _encode(_delta(resource.live, resource.planned))


def _delta(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        keys = sorted(key for key in old.keys() | new.keys() if old.get(key) != new.get(key))
        return {key: _delta(old.get(key), new.get(key)) for key in keys}
    return None if new is UNKNOWN else (old, new)


def _diffs(action: Action, groups: Iterable[list[Resource]], masker: Masker, with_values: bool) -> Iterator[Diff]:
    room = _MOST_CHARACTERS
    # The rare change is the one that a reader must not miss, so each type has its turn before any has a second.
    turns: dict[str, int] = defaultdict(int)
    ranked = []
    for group in sorted(groups, key=lambda group: -len(group)):
        turns[group[0].type] += 1
        ranked.append((turns[group[0].type], group))
    for number, (_, group) in enumerate(sorted(ranked, key=lambda pair: pair[0])):
        if action in ("forget", "import", "move") or (number < MOST_DIFFS and room > 0):
            diff = resource_diff(group[0], action, masker, with_values=with_values)
            room -= sum(len(line.path) + len(line.old or "") + len(line.new or "") for line in diff.lines)
            yield replace(diff, addresses=tuple(resource.address for resource in group))


def _output_lines(around: Surroundings, output: OutputChange, masker: Masker, with_values: bool) -> list[Line]:
    path = join("", output.name)
    if with_values and masker.shows_output(around.catalog.of("output"), output):
        if lines := list(value_lines(path, output.before, output.after)):
            return lines
        if not (output.before or output.after):
            return [Line(path, "(empty)", None) if output.action == "delete" else Line(path, None, "(empty)")]
    after = UNKNOWN.value if output.after is UNKNOWN else HIDDEN
    return [Line(path, None if output.action == "create" else HIDDEN, None if output.action == "delete" else after)]
