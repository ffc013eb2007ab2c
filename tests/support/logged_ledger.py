"""A ledger that holds every kind of record, and `gate log` on it."""

import csv
import io
import json
from datetime import timedelta

from gate.model.record import Approver, Planned, Provenance, Value, Versioned, Window
from gate.model.report import Attribution, Sighting
from tests.support.records import OURS, START, THEIRS, chained, entry, record, write_ledger

WEB, DATABASE = "aws_security_group.web", 'module.db["eu"].aws_db_instance.main[0]'
OPERATOR = "arn:aws:sts::123456789012:assumed-role/admin/operator"


def story():
    by_hand = Value(path="ingress", evidence=Attribution("attributed", OPERATOR, "event-1", START, None))
    drift = {"cloud_ids": ("sg-0abc",), "values": (by_hand,), "action": "revert"}
    drift["rules"] = (Versioned("security-drift", "1a2b3c"),)
    suspect = Sighting(
        principal="suspect", actor="person", time=START, event_id="event-2", event="Modify", channel="", claims=()
    )
    other = {"stack": "envs/data", "evidence": Attribution("ambiguous", candidates=(suspect,))}
    approvers = (Approver(login="Reviewer", time=START, reason="The incident is over."),)
    waiting = (entry(WEB, "needs_approval", escalated_to=("security",), **drift), entry(DATABASE, "reported", **other))
    emergency = entry("sg-0fed", "authorized", kind="emergency", approvers=(Approver(login="on-call", time=START),))
    window, covered = Window(START, START + timedelta(days=3), True), {"basis": record(2).id, "basis_pull_request": 7}
    return [
        (record(0, "init", "started", job=Provenance()), None),
        record(1, "decision", "needs_approval", pull_request=7, items=waiting),
        record(2, pull_request=7, account="gate[bot]", items=(entry(approvers=approvers, **drift),)),
        record(24, "apply", "intended", items=(entry(WEB, "covered", **covered),)),
        record(25, "outcome", "reconciled", refers_to=record(24).id, items=(entry(WEB, "cleared"),)),
        record(26, "checkpoint", "recorded"),
        record(48, "authorization", "authorized", reason="Outage.", window=window, items=(emergency,)),
        record(49, "apply", "overridden", reason="The forge is down.", items=(entry(DATABASE, "overridden", **other),)),
        (record(50, "outcome", "reconciled", refers_to=record(49).id), THEIRS),
        record(72, "correction", "withdrawn", refers_to=record(50).id, reason="Not ours."),
        record(73, "apply", "refused", pull_request=17, stacks=(Planned(name="envs/dev", plan_digest="a" * 64),)),
    ]


class Log:
    def __init__(self, here):
        self.here, self.folder, self.sealed = here, here.root / "ledger", []
        here.write(".gate/policy.yml", f"version: 1\nledger: {{store: ledger, keys: [{json.dumps(OURS.pem)}]}}")

    def add(self, *records):
        self.sealed += chained(records, after=self.sealed[-1] if self.sealed else None)
        write_ledger(self.folder, self.sealed)

    def __call__(self, *arguments):
        return self.here.gate("log", *arguments)

    def records(self, *arguments):
        return self("--format=json", *arguments).report["records"]

    def numbers(self, *arguments):
        return [one["number"] for one in self.records(*arguments)]

    def rows(self, *arguments):
        return list(csv.DictReader(io.StringIO(self("--format=csv", *arguments).stdout)))
