"""The `infrastructure_packet` object of packet.json: a scan's result, for tools that hand work on."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from gate.model.decision import Ruling
from gate.model.phrases import count
from gate.model.report import Attribution, Finding
from gate.model.scan import Remedy, Scan
from gate.model.terms import DRIFT_KINDS
from gate.render import words
from gate.render.scan import limits

_Object = dict[str, object]
_DISPOSITIONS = {"codify": "codify", "revert": "revert", "adopt": "adopt", "accept": "accept_with_reason"}


def infrastructure_packet(scan: Scan, artifacts: Sequence[str]) -> _Object:
    """Return the object. What the scan did not look at is null or `unmeasured`, and never empty or zero."""
    findings, remedies = scan.decision.report.findings, {remedy.finding: remedy for remedy in scan.remedies}
    drifted = [finding for finding in findings if finding.kind in DRIFT_KINDS]
    makers = (_maker(evidence) for finding in drifted for evidence in _evidence(finding))
    chosen = {remedy.disposition for remedy in scan.remedies}
    inventory = scan.inventory if scan.inventory and not scan.inventory.withheld else None
    return {
        "drift": {
            "detection_cadence": _cadence(scan),
            "drifted_resources": [_drifted(finding, remedies.get(finding.id), scan) for finding in drifted],
            "out_of_band_change_source": "; ".join(dict.fromkeys(makers)) or "none",
            "reconciliation_policy": " | ".join(said for name, said in _DISPOSITIONS.items() if name in chosen)
            or "none",
        },
        "inventory": {"unmanaged_resources": inventory.unmanaged if inventory else None},
        "iac": {"coverage": _coverage(scan)},
        "organization": {"guardrail_policies": list(_guardrails(scan))},
        "posture": [
            _posture(finding, scan.decision.rulings[finding.id]) for finding in findings if finding.id in scan.exposures
        ],
        "source_facts": list(_facts(scan)),
        "decisions": [
            _decided(finding, scan.decision.rulings[finding.id])
            for finding in findings
            if scan.decision.rulings[finding.id].status in ("approved", "accepted", "authorized", "safe")
        ],
        "assumptions": list(limits.assumptions(scan)),
        "open_questions": [
            f"{_place(asked['stack'], asked['address'])}: {asked['question']} Owner: {asked['owner']}."
            for asked in limits.open_questions(scan)
        ],
        "artifacts": artifacts,
        "halt_conditions": [f"{halt.reason}: {_place(halt.stack, halt.address)}: {halt.detail}" for halt in scan.halts],
        "ready_to_continue": scan.outcome == "clear" and not scan.halts,
    }


def _place(stack: str, address: str) -> str:
    return " in ".join(filter(None, (address, stack))) or "the scan"


def _cadence(scan: Scan) -> str:
    cadence = scan.cadence
    if not cadence.every:
        return "unknown"
    hours, rest = divmod(cadence.every, timedelta(hours=1))
    length = count(round(cadence.every / timedelta(minutes=1)), "minute") if rest else count(hours, "hour")
    return f"every {length}, {'as stated' if cadence.stated else 'going by earlier scans'}"


def _evidence(finding: Finding) -> list[Attribution]:
    return [attribute.attribution for attribute in finding.attributes] or [finding.attribution]


def _maker(evidence: Attribution) -> str:
    if evidence.status != "attributed":
        return evidence.status
    claim = " (the session name is the caller's own claim)" if "session name" in evidence.claims else ""
    return f"{evidence.principal}{claim}"


def _drifted(finding: Finding, remedy: Remedy | None, scan: Scan) -> _Object:
    attributes = [(attribute.path, attribute.attribution) for attribute in finding.attributes]
    return {
        "finding_id": finding.id,
        "stack": finding.stack,
        "address": finding.address,
        "kind": finding.kind,
        "severity": finding.severity,
        "summary": finding.summary,
        "changed_by": [
            {"attribute": path, "source": _maker(evidence), "event_id": evidence.event_id, "reason": evidence.reason}
            for path, evidence in attributes or [("", finding.attribution)]
        ],
        "disposition": _DISPOSITIONS.get(remedy.disposition or "") if remedy else None,
        "decided": bool(remedy and remedy.decided),
        "open": finding.id in scan.open,
        "owner": scan.decision.rulings[finding.id].owner,
    }


def _coverage(scan: Scan) -> str:
    inventory = scan.inventory
    if inventory is None or inventory.share_under_code is None:
        return "unmeasured"
    total = inventory.under_code + len(inventory.unmanaged)
    # Rounding down keeps 100% for when nothing is unmanaged.
    share = f"{inventory.under_code * 100 // total}% ({inventory.under_code:,} of {total:,})"
    return f"{share} of the listed types" + ("" if inventory.complete else ", of which some could not be read")


def _guardrails(scan: Scan) -> Iterator[_Object]:
    """Yield the policy's rules that applied, and then what the scan proposes against recurring drift."""
    decision = scan.decision
    holding = {need.rule for need in decision.requirements} | {block.rule for block in decision.blocks}
    rulings = (*decision.rulings.values(), *decision.change_rulings.values())
    reporting = {rule for ruling in rulings if ruling.status == "reported" for rule in ruling.rules}
    for rule in decision.rules_applied:
        # Of a rule whose items were all exempt, the decision does not tell what it would have done.
        mode = "blocking" if rule in holding else "advisory" if rule in reporting else "unknown"
        yield {
            "control": rule,
            "mechanism": "policy-as-code rule",
            "attachment_point": decision.policy_origin,
            "mode": mode if decision.mode == "enforce" else "advisory",
            "state": "in_force",
        }
    mechanisms = {"deny": "deny policy", "suppress": "suppression in the gate's policy", "variable": "variable"}
    for recurrence in scan.repeats.recurrences if scan.repeats else ():
        guardrail = recurrence.guardrail
        yield {
            "control": guardrail.how,
            "mechanism": mechanisms[guardrail.kind],
            "attachment_point": _place(recurrence.stack, recurrence.address),
            "mode": "blocking" if guardrail.kind == "deny" else "advisory",
            "state": "proposed",
        }


def _posture(finding: Finding, ruling: Ruling) -> _Object:
    """Describe an exposure. A scan shows only what is still there, so none is `remediated`."""
    ends = [ruling.accepted_until] if ruling.accepted_until else [given.end.date() for given in ruling.authorizations]
    accepted = ruling.status in ("accepted", "authorized")
    return {
        "finding_id": finding.id,
        "control": _place(finding.stack, finding.address),
        "severity": finding.severity,
        "exposure_path": finding.summary,
        "state": "accepted" if accepted else "open",
        "owner": ruling.owner,
        "exception_expiry": min(ends).isoformat() if accepted and ends else "none",
    }


def _facts(scan: Scan) -> Iterator[dict[str, str]]:
    def fact(source: str, text: str) -> dict[str, str]:
        return {"fact": text, "source": source}

    report = scan.decision.report
    for stack in report.stacks:
        made = f", made at {words.when(stack.planned_at)}," if stack.planned_at else ""
        yield fact("state_backend", f"The plan of {stack.name}{made} holds {count(stack.resources, 'resource')}.")
    for finding in report.findings:
        place = _place(finding.stack, finding.address)
        if finding.kind in (*DRIFT_KINDS, "unmanaged"):
            yield fact("provider_inventory", f"{words.KINDS[finding.kind]}: {place}: {finding.summary}")
        for evidence in dict.fromkeys(_evidence(finding)):
            if evidence.status == "attributed" and evidence.time:
                event = f"{evidence.event} at {words.when(evidence.time)}, event {evidence.event_id}"
                yield fact("audit_log", f"{_maker(evidence)} changed {place} with {event}.")


def _decided(finding: Finding, ruling: Ruling) -> str:
    people = ", ".join(ruling.decided_by or [given.by for given in ruling.authorizations])
    how = "passed by the safe list" if ruling.status == "safe" else f"{ruling.status} by {people or ruling.owner}"
    until = f" until {ruling.accepted_until}" if ruling.accepted_until else ""
    return f"{_place(finding.stack, finding.address)}: {how}{until}."
