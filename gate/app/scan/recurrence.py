"""Joins what the ledger remembers with what the plans say, to find recurrences and their guardrails."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from gate.decision.entries import entry_of, plans_of
from gate.decision.rulings import owner_of
from gate.decision.scan.guardrails import Circumstances, guardrail
from gate.decision.scan.recurrence import (
    RecurringAttribute,
    as_findings,
    described,
    recent_drift,
    recurring_attributes,
    tallies,
)
from gate.findings.scan_facts import Outline
from gate.model.decision import Decision, Run
from gate.model.episodes import Episode, Episodes
from gate.model.paths import parse_names
from gate.model.policy import Policy
from gate.model.record import Record
from gate.model.report import Report, merged
from gate.model.scan import RecurrenceSummary


class RecurrenceFinder:
    """Finds the attributes that keep drifting, first for the report and then for the scan's documents."""

    def __init__(self, known: Episodes, outlines: Mapping[str, Outline], policy: Policy, run: Run) -> None:
        self._known, self._outlines, self._policy, self._run = known, outlines, policy, run
        self._found: list[RecurringAttribute] = []

    def found_in(self, report: Report) -> Report:
        """Return the report with a finding for each resource that keeps drifting."""
        run, items = self._run, tuple(map(entry_of, report.findings))
        seen = Record(id=run.id, kind="scan", time=run.time, gate_version=run.gate_version, outcome="open", items=items)
        self._found = self._recurring(recent_drift(self._known, replace(seen, stacks=plans_of(report))))
        return merged([report, Report(findings=tuple(as_findings(self._found, report)))])

    def with_owners(self, decision: Decision) -> Decision:
        """Give each recurrence the owner of its drift, unless a rule on recurrence names one."""
        rulings = dict(decision.rulings)
        applied: dict[str, set[str]] = {}
        for recurring in self._found:
            names = applied.setdefault(recurring.finding, set(rulings[recurring.finding].rules))
            names.update(rule for episode in recurring.episodes for rule in episode.rules)
        for id, names in applied.items():
            own = [rule for rule in self._policy.rules if rule.name in rulings[id].rules]
            if not any(rule.owner or rule.require for rule in own):
                rules = [rule for rule in self._policy.rules if rule.name in names]
                rulings[id] = replace(rulings[id], owner=owner_of(rules, self._policy))
        return replace(decision, rulings=rulings)

    def counted(self, decision: Decision, record: Record, pipeline_roles: Sequence[str]) -> RecurrenceSummary:
        """Describe each recurrence with its guardrail. `record` adds this scan's rules and rulings."""
        episodes, findings = recent_drift(self._known, record), decision.report.findings
        codified = {
            (finding.stack, finding.address, part.path)
            for finding in findings
            for part in finding.attributes
            if finding.kind == "drift" and part.effect == "codifies"
        }
        found, order = [], {finding.id: number for number, finding in enumerate(findings)}
        for recurring in sorted(self._recurring(episodes), key=lambda attribute: order[attribute.finding]):
            outline, owner = self._outlines[recurring.stack], decision.rulings[recurring.finding].owner
            given = Circumstances(
                control=outline.is_control(recurring.address, recurring.path),
                arns=outline.arns(recurring.address),
                codified=recurring[:3] in codified,
                owner=owner,
                pipeline_roles=pipeline_roles,
                automation=self._policy.evidence.automation,
            )
            found.append(described(recurring, self._run.time, owner, guardrail(recurring, given)))
        return RecurrenceSummary(tuple(found), tallies(episodes))

    def _recurring(self, episodes: Sequence[Episode]) -> list[RecurringAttribute]:
        """Return the recurring attributes, apart from those that have left the code or are suppressed now."""
        return [
            recurring
            for recurring in recurring_attributes(episodes)
            if self._outlines[recurring.stack].has(recurring.address) and not self._is_suppressed(recurring)
        ]

    def _is_suppressed(self, repeat: RecurringAttribute) -> bool:
        in_force = (
            suppression.selector
            for suppression in self._policy.suppressions
            if not suppression.expired(self._run.time.date())
        )
        names = parse_names(repeat.path)
        covered = any(selector.selects(repeat.type, repeat.address) and selector.covers(names) for selector in in_force)
        return covered and not self._outlines[repeat.stack].is_control(repeat.address, repeat.path)
