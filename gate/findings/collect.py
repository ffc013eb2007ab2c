"""Goes through a plan's objects, and collects their findings and planned changes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from gate.findings.build import Findings
from gate.findings.caused_by import Upstream, sources_of
from gate.findings.drift.differences import Difference
from gate.findings.drift.suppressions import Suppressor
from gate.findings.planned import only_reverts, planned_differences
from gate.findings.resource import Resource
from gate.findings.weakenings import weakenings
from gate.model.paths import Names, overlap, values_at
from gate.model.plan import Plan, Row
from gate.model.report import Finding, PlannedChange
from gate.model.source import Source
from gate.model.terms import at_least


class Collector:
    """Gathers the findings, the drifted objects and the planned changes of one plan."""

    def __init__(self, plan: Plan, source: Source, suppressor: Suppressor, kinds: Findings) -> None:
        self.findings: list[Finding] = []
        self.drifted: list[tuple[Finding, Resource, list[Difference]]] = []
        self.changes: list[PlannedChange] = []
        self._plan, self._source, self._suppressor, self._kinds = plan, source, suppressor, kinds
        self._deposed: dict[str, list[Row]] = defaultdict(list)

    def run(self, resources: Sequence[tuple[Resource, list[Difference]]]) -> None:
        """Judges each object's planned change, its suppressions and its drift."""
        for resource, _ in resources:
            if resource.row.deposed and resource.action == "delete":
                self._deposed[resource.address].append(resource.row)
        drifted = [(resource, drift) for resource, drift in resources if drift or _is_missed(resource)]
        origins = ((resource.as_planned(), resource.gone or _forced(resource, drift)) for resource, drift in drifted)
        upstream = Upstream(self._plan, origins)
        # Searching these names for secrets is quicker in one go than between other work.
        for resource, _ in drifted:
            self._kinds.cloud_ids(resource)
        # Current objects come first, and take their deposed objects into their one finding.
        for resource, drift in sorted(resources, key=lambda pair: pair[0].row.deposed or ""):
            self._judge_change(resource, drift, upstream)
            self._judge_suppressions(resource, drift)
        for resource, drift in drifted:
            self._judge_drift(resource, drift, upstream)

    def add_invocations(self, actions: Iterable[Resource]) -> None:
        """Adds the actions that the apply invokes to the planned changes."""
        self.changes += (self._kinds.invocation(action, planned_differences(action)) for action in actions)

    def _judge_change(self, resource: Resource, drift: list[Difference], upstream: Upstream) -> None:
        row = resource.change
        action = row and (row.action or ("import" if row.imported else "move" if row.previous_address else None))
        if not row or not action:
            return
        plain, written = resource.as_planned(), action in ("create", "update", "replace")
        differences = planned_differences(plain) if written else []
        worked_out = planned_differences(resource) if written and plain is not resource else differences
        origins = upstream.origins(plain, differences)
        forcing = upstream.origins(
            plain, [difference for difference in differences if resource.forces_replacement(difference.attribute)]
        )
        for origin in origins:
            origin.dependants.append(resource.address)
        causes = sources_of(origins, resource.address)
        change = self._kinds.change(plain, action, differences)
        self.changes.append(replace(change, caused_by=causes, only_reverts=only_reverts(resource, worked_out, drift)))
        found = [self._kinds.imported(resource, worked_out)] if row.imported else []
        destroyed = action in ("delete", "replace")
        if row.deposed:
            if deposed := self._deposed.pop(resource.address, None):
                found.append(self._kinds.destroy(resource, (), _by_key(deposed), forced_by_drift=False))
        elif destroyed and not row.imported and not _resets_a_setting(resource, drift):
            deposed = _by_key(self._deposed.pop(resource.address, []))
            for origin in () if resource.knowledge.entry.holds_nothing else forcing:
                origin.replaced.append(resource.address)
            by_drift = (bool(forcing) or _forced(resource, drift)) and not resource.knowledge.entry.transient
            # A new revision needs no approval, so it may show what only the code tells.
            shown = (resource, worked_out) if resource.knowledge.entry.transient else (plain, differences)
            found.append(self._kinds.destroy(*shown, deposed, by_drift))
        if not row.deposed and not (destroyed and row.imported):
            found.append(self._kinds.weakens(resource, weakenings(resource, worked_out, drift)))
        self.findings += [replace(finding, caused_by=causes) for finding in found if finding]

    def _judge_suppressions(self, resource: Resource, drift: list[Difference]) -> None:
        if resource.row.deposed:
            return
        block = resource.block if self._source.may_ignore_changes(resource.block_name) else None
        ignored = [names for names in (block.ignored if block else ()) if _covers_control(resource, names)]
        hidden = [
            difference
            for difference in drift
            if difference.of_control
            and (any(map(difference.attribute.touches, ignored)) or self._suppressor.covering(resource, difference))
        ]
        if resource.action != "delete" and (finding := self._kinds.risky_suppression(resource, ignored, hidden)):
            self.findings.append(finding)

    def _judge_drift(self, resource: Resource, drift: list[Difference], upstream: Upstream) -> None:
        finding = self._kinds.orphaned(resource) if resource.gone else self._kinds.drift(resource, drift)
        affects = upstream.affected_by(resource.address)
        if resource.knowledge.entry.transient and not at_least(finding.severity, "high"):
            finding = replace(finding, affects=affects, traits=())
        elif affects:
            finding = replace(
                finding,
                affects=affects,
                severity="critical" if upstream.forces_replacement(resource.address) else finding.severity,
                # The apply acts on this drift, if only through another resource.
                traits=tuple(dict.fromkeys((*finding.traits, "target"))),
            )
        self.findings.append(finding)
        self.drifted.append((finding, resource, drift))


def _is_missed(resource: Resource) -> bool:
    return resource.gone and not resource.knowledge.entry.transient


def _by_key(deposed: list[Row]) -> list[Row]:
    return sorted(deposed, key=lambda row: row.deposed or "")


def _forced(resource: Resource, drift: Sequence[Difference]) -> bool:
    return resource.action == "replace" and any(
        resource.forces_replacement(difference.attribute) for difference in drift
    )


def _resets_a_setting(resource: Resource, drift: Sequence[Difference]) -> bool:
    """Replacing a mere setting is how its drift is undone, and the drift finding already says so."""
    return resource.knowledge.entry.holds_nothing and _forced(resource, drift)


def _covers_control(resource: Resource, names: Names) -> bool:
    knowledge = resource.knowledge
    if any(overlap(names, path) for path in knowledge.known_controls()):
        return True
    return any(knowledge.holds_control(names, value) for value in values_at(resource.live or resource.planned, names))
