"""The diffs of one plan. Every change has one, and changes whose diffs are the same share it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from gate.findings.diff.resource import resource_diff
from gate.findings.diff.values import value_lines
from gate.findings.masking.mask import Masker
from gate.findings.resource import Resource
from gate.findings.surroundings.rest_of_plan import Surroundings
from gate.model.diff import WORST_FIRST, Diff, Line
from gate.model.paths import join
from gate.model.plan import UNKNOWN, OutputChange
from gate.model.report import HIDDEN, PlannedChange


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
    # Equal edits can read differently, as a rule's port is in its line, so it is the finished diffs that are compared.
    alike: dict[Diff, list[str]] = defaultdict(list)
    for change in changes:
        if not change.deposed:
            diff = resource_diff(by_address[change.address], change.action, masker, with_values=with_values)
            alike[diff].append(change.address)
    diffs = [replace(diff, addresses=tuple(addresses)) for diff, addresses in alike.items()]
    lines = [line for output in around.plan.outputs for line in _output_lines(around, output, masker, with_values)]
    if lines:
        diffs.append(Diff(stack=around.stack, action="output", lines=tuple(lines)))
    return tuple(sorted(diffs, key=lambda diff: (WORST_FIRST.index(diff.action), diff.addresses)))


def _output_lines(around: Surroundings, output: OutputChange, masker: Masker, with_values: bool) -> list[Line]:
    path = join("", output.name)
    if with_values and masker.shows_output(around.catalog.of("output"), output):
        if lines := list(value_lines(path, output.before, output.after)):
            return lines
        if not (output.before or output.after):
            return [Line(path, "(empty)", None) if output.action == "delete" else Line(path, None, "(empty)")]
    after = UNKNOWN.value if output.after is UNKNOWN else HIDDEN
    return [Line(path, None if output.action == "create" else HIDDEN, None if output.action == "delete" else after)]
