"""Goes through a plan's objects, and collects their findings and planned changes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from gate.findings.build import Findings
from gate.findings.caused_by import Upstream
from gate.findings.drift.differences import Difference
from gate.findings.drift.suppressions import Suppressor
from gate.findings.planned import applied, only_reverts
from gate.findings.resource import Subject
from gate.findings.weakenings import weakenings
from gate.model.paths import Names, overlap, values_at
from gate.model.plan import Plan, Row
from gate.model.report import Finding, PlannedChange
from gate.model.source import Source
from gate.model.terms import at_least


class Collector:
    def __init__(self, plan: Plan, source: Source, suppressor: Suppressor, kinds: Findings) -> None:
        self.findings: list[Finding] = []
        self.drifted: list[tuple[Finding, Subject, list[Difference]]] = []
        self.changes: list[PlannedChange] = []
        self._plan, self._source, self._suppressor, self._kinds = plan, source, suppressor, kinds
        self._deposed: dict[str, list[Row]] = defaultdict(list)
        self._affects: dict[str, list[str]] = defaultdict(list)
        self._forces_replacement: set[str] = set()

    def run(self, subjects: Sequence[tuple[Subject, list[Difference]]]) -> None:
        for subject, _ in subjects:
            if subject.row.deposed and subject.action == "delete":
                self._deposed[subject.address].append(subject.row)
        drifted = [(subject, drift) for subject, drift in subjects if drift or _is_missed(subject)]
        upstream = Upstream(self._plan, ((one.as_planned(), one.gone or _forced(one, drift)) for one, drift in drifted))
        # Current objects come first, and take their deposed objects into their one finding.
        for subject, drift in sorted(subjects, key=lambda pair: pair[0].row.deposed or ""):
            self._judge_change(subject, drift, upstream)
            self._judge_suppressions(subject, drift)
        for subject, drift in drifted:
            self._judge_drift(subject, drift)

    def add_invocations(self, actions: Iterable[Subject]) -> None:
        self.changes += (self._kinds.invocation(action, applied(action)) for action in actions)

    def _judge_change(self, subject: Subject, drift: list[Difference], upstream: Upstream) -> None:
        row = subject.change
        action = row and (row.action or ("import" if row.imported else "move" if row.previous_address else None))
        if not row or not action:
            return
        plain, written = subject.as_planned(), action in ("create", "update", "replace")
        differences = applied(plain) if written else []
        worked_out = applied(subject) if written and plain is not subject else differences
        causes = upstream.causes(plain, differences)
        forcing = upstream.causes(plain, [one for one in differences if subject.forces_replacement(one.slot)])
        for cause in causes:
            self._affects[cause].append(subject.address)
        change = self._kinds.change(plain, action, differences)
        self.changes.append(replace(change, caused_by=causes, only_reverts=only_reverts(subject, worked_out, drift)))
        found = [self._kinds.imported(subject, worked_out)] if row.imported else []
        destroyed = action in ("delete", "replace")
        if row.deposed:
            if deposed := self._deposed.pop(subject.address, None):
                found.append(self._kinds.destroy(subject, (), _by_key(deposed), forced_by_drift=False))
        elif destroyed and not row.imported and not _resets_a_setting(subject, drift):
            deposed = _by_key(self._deposed.pop(subject.address, []))
            self._forces_replacement.update(forcing if not subject.knowledge.entry.holds_nothing else ())
            by_drift = (bool(forcing) or _forced(subject, drift)) and not subject.knowledge.entry.transient
            # A new revision needs no approval, so it may show what only the code tells.
            shown = (subject, worked_out) if subject.knowledge.entry.transient else (plain, differences)
            found.append(self._kinds.destroy(*shown, deposed, by_drift))
        if not row.deposed and not (destroyed and row.imported):
            found.append(self._kinds.weakens(subject, weakenings(subject, worked_out, drift)))
        self.findings += [replace(finding, caused_by=causes) for finding in found if finding]

    def _judge_suppressions(self, subject: Subject, drift: list[Difference]) -> None:
        if subject.row.deposed:
            return
        block = subject.block if self._source.may_ignore_changes(subject.row.block) else None
        ignored = [names for names in (block.ignored if block else ()) if _covers_control(subject, names)]
        hidden = [
            one
            for one in drift
            if one.of_control and (any(map(one.slot.touches, ignored)) or self._suppressor.covering(subject, one))
        ]
        if subject.action != "delete" and (finding := self._kinds.risky_suppression(subject, ignored, hidden)):
            self.findings.append(finding)

    def _judge_drift(self, subject: Subject, drift: list[Difference]) -> None:
        finding = self._kinds.orphaned(subject) if subject.gone else self._kinds.drift(subject, drift)
        affects = tuple(sorted(self._affects.get(subject.address, ())))
        if subject.knowledge.entry.transient and not at_least(finding.severity, "high"):
            finding = replace(finding, affects=affects, traits=())
        elif affects:
            finding = replace(
                finding,
                affects=affects,
                severity="critical" if subject.address in self._forces_replacement else finding.severity,
                # The apply acts on this drift, if only through another resource.
                traits=tuple(dict.fromkeys((*finding.traits, "target"))),
            )
        self.findings.append(finding)
        self.drifted.append((finding, subject, drift))


def _is_missed(subject: Subject) -> bool:
    return subject.gone and not subject.knowledge.entry.transient


def _by_key(deposed: list[Row]) -> list[Row]:
    return sorted(deposed, key=lambda row: row.deposed or "")


def _forced(subject: Subject, drift: Sequence[Difference]) -> bool:
    return subject.action == "replace" and any(subject.forces_replacement(one.slot) for one in drift)


def _resets_a_setting(subject: Subject, drift: Sequence[Difference]) -> bool:
    """Replacing a mere setting is how its drift is undone, and the drift finding already says so."""
    return subject.knowledge.entry.holds_nothing and _forced(subject, drift)


def _covers_control(subject: Subject, names: Names) -> bool:
    knowledge = subject.knowledge
    if any(overlap(names, path) for path in knowledge.known_controls()):
        return True
    return any(knowledge.holds_control(names, value) for value in values_at(subject.live or subject.planned, names))
