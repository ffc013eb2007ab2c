"""Ledgers built from records, as the commands would write them."""

from datetime import UTC, datetime, timedelta
from itertools import count

from msgspec.structs import replace

from gate.decision.overview.figures import overview
from gate.model.digest import digest
from gate.model.record import Approver, Entry, Listed, Planned, Value, Versioned, Window
from gate.model.report import Attribution, Kept
from tests.support.records import OURS, START, chained, record, write_ledger

# A Thursday. Its week starts on 23 March, and the twelve weeks on 5 January.
TODAY = "2026-03-26"
NOW = datetime(2026, 3, 26, 12, tzinfo=UTC)
PROD = "envs/prod"


def moment(text):
    """From `03-02` or `03-02 14:30`, in 2026."""
    return datetime.fromisoformat(f"2026-{text}{'' if ' ' in text else ' 00:00'}Z")


def drift(resource="aws_security_group.web", outcome="needs_approval", live="port 22 opened", by=None, **fields):
    evidence = (
        Attribution("attributed", by, f"event-{digest(live)[:8]}", None, None, "person", "Modify") if by else None
    )
    values = (Value(path="setting", summary=live, live=live, evidence=evidence),)
    usual = {"stack": PROD, "kind": "drift", "severity": "high", "effect": "reverts", "owner": "platform"}
    usual |= {"id": digest(resource, live)[:12], "summary": live, "values": values, "evidence": evidence}
    return Entry(**usual | {"rules": (Versioned("drift", "1"),)} | fields, resource=resource, outcome=outcome)


def approved(entry, time, login="reviewer", reason="", **fields):
    approvers = (Approver(login=login, time=moment(time), reason=reason),)
    return replace(entry, **{"outcome": "approved", "approvers": approvers} | fields)


def now_is(entry, outcome, **fields):
    return replace(entry, outcome=outcome, **fields)


def kept(entry):
    return Kept(stack=entry.stack, address=entry.resource, finding=entry.id, severity="high", differences=("mark",))


class Story:
    def __init__(self):
        self.records, self._numbers = [], count(1)

    def add(self, time, kind, outcome, *items, stacks=(PROD,), partial=False, **fields):
        plans = tuple(Planned(name=name, plan_digest="a" * 64, partial=partial) for name in stacks)
        hour = (moment(time) - START) / timedelta(hours=1)
        made = record(hour, kind, outcome, items=items, stacks=plans, **{"repository": "acme/estate"} | fields)
        self.records.append(replace(made, id=f"{made.id[:20]}{next(self._numbers):06}"))
        return self.records[-1]

    def decide(self, time, pull, *items, **fields):
        outcome = "needs_approval" if any(one.outcome == "needs_approval" for one in items) else "pass"
        return self.add(time, "decision", outcome, *items, pull_request=pull, **fields)

    def scan(self, time, *items, **fields):
        return self.add(time, "scan", "open" if items else "clear", *items, **fields)

    def apply(self, time, pull, *items, outcome="intended", **fields):
        return self.add(time, "apply", outcome, *items, pull_request=pull, **fields)

    def confirm(self, time, apply, outcome="reconciled", each="cleared", **fields):
        items = [now_is(one, each) for one in apply.items]
        usual = {"stacks": [one.name for one in apply.stacks], "pull_request": apply.pull_request}
        return self.add(time, "outcome", outcome, *items, refers_to=apply.id, **usual | fields)

    def withdraw(self, time, target, **fields):
        return self.add(time, "correction", "withdrawn", stacks=(), refers_to=target.id, **fields)

    def figures(self, weeks=12):
        return overview(self.records, NOW, weeks)

    def write(self, folder, key=OURS):
        sealed = chained([record(0, "init", "started"), *self.records], key)
        write_ledger(folder, sealed)
        return sealed


def twelve_weeks():
    story = Story()
    engineer, patcher = (f"arn:aws:sts::111122223333:assumed-role/{name}" for name in ("Admin/on-call", "Patch/job"))
    fixes = [
        ("01-06", "aws_security_group.web", "ingress: tcp 22 opened to 0.0.0.0/0", "critical", 3),
        ("01-08", "aws_cloudwatch_log_group.api", "retention_in_days: 365 → 7", "high", 6),
        ("01-14", "aws_s3_bucket_versioning.exports", "status: Enabled → Suspended", "high", 1),
        ("01-27", "aws_security_group.web", "ingress: tcp 5432 opened to 0.0.0.0/0", "critical", 2),
        ("02-03", "module.orders.aws_iam_role.worker", "policy AdministratorAccess attached", "critical", 9),
        ("02-05", "aws_kms_key.backups", "enable_key_rotation: true → false", "high", 4),
        ("02-18", "aws_security_group.web", "ingress: tcp 22 opened to 0.0.0.0/0", "critical", 1),
        ("03-04", "aws_sqs_queue.orders", "message_retention_seconds: 345600 → 60", "medium", 7),
        ("03-11", "aws_lb.public", "enable_deletion_protection: true → false", "high", 2),
    ]
    for pull, (day, resource, live, severity, hours) in enumerate(fixes, 210):
        found = drift(resource, live=live, severity=severity, by=engineer, escalated_to=("security",))
        given = approved(found, f"{day} {8 + hours:02}:10", "security-lead", "Left over from debugging. Revert it.")
        story.scan(f"{day} 08:00", found)
        story.decide(f"{day} 08:30", pull, found)
        story.decide(f"{day} 08:50", pull, found)
        story.decide(f"{day} {8 + hours:02}:11", pull, given)
        story.confirm(f"{day} 19:10", story.apply(f"{day} 19:00", pull, given))
    for pull, day in enumerate(("01-07", "01-15", "01-16", "01-29", "02-04", "02-06", "02-19", "02-25", "03-05"), 230):
        found = drift(
            f"aws_instance.batch[{pull % 4}]", "safe", f"tags.PatchedAt set to {day}", patcher, severity="low"
        )
        story.decide(f"{day} 10:00", pull, found)
        story.confirm(f"{day} 10:30", story.apply(f"{day} 10:20", pull, found))

    scaled = drift("aws_db_instance.orders", live="instance_class: large → 2xlarge", by=engineer, effect="codifies")
    scaled = approved(scaled, "02-26 02:10", "on-call", "Checkout was timing out.", outcome="authorized")
    emergency = now_is(scaled, "authorized", kind="emergency", values=(), evidence=None, summary="instance_class")
    why = {"reason": "Checkout was timing out.", "tickets": ("INC-88",)}
    window = Window(moment("02-26 02:10"), moment("02-27 02:10"), after_the_change=True)
    story.add("02-26 02:10", "authorization", "authorized", emergency, stacks=(), window=window, **why)
    story.decide("02-26 09:00", 241, scaled)
    story.confirm("02-26 09:40", story.apply("02-26 09:30", 241, scaled))

    staging = {"stacks": ("envs/staging",)}
    left = drift("aws_ecr_repository.api", live="scan_on_push: true → false", effect="keeps", stack="envs/staging")
    story.decide("03-06 09:00", 244, left, **staging)
    outage = {"reason": "Release 4.2 could not wait.", "outage": "the forge", "kept": (kept(left),)}
    forced = story.apply("03-06 11:00", 244, now_is(left, "overridden"), outcome="overridden", **outage, **staging)
    story.confirm("03-06 11:10", forced, "absorbed", "absorbed")

    timeout = drift("aws_lambda_function.export", live="timeout: 30 → 300", effect="keeps", severity="medium")
    given = approved(timeout, "03-16 15:00", "platform-lead", "Needed until the export is split.")
    given = replace(given, accepted_until=moment("03-30").date())
    story.decide("03-16 09:00", 250, timeout)
    story.decide("03-16 15:01", 250, given)
    accepted = now_is(given, "accepted", accepted_by="approval")
    story.add("03-16 15:01", "acceptance", "accepted", accepted, stacks=(), pull_request=250)
    change = Entry(
        stack="envs/dns", resource="aws_route53_record.api", kind="change", summary="update", outcome="reported"
    )
    story.apply("03-24 16:00", 255, change, stacks=("envs/dns",))
    again = drift(live="ingress: tcp 3389 opened to 0.0.0.0/0", severity="critical", by=engineer, owner="security")
    bucket = drift("aws_s3_bucket.tmp_dump", "reported", "tmp-dump is live in eu-west-1 and in no plan")
    bucket = replace(bucket, kind="unmanaged", values=(), severity="medium", effect=None)
    for day in ("03-18", "03-19", "03-20", "03-23", "03-24", "03-25", "03-26"):
        story.scan(
            f"{day} 06:00", again, accepted, *([bucket] if day > "03-22" else []), inventory=Listed(complete=True)
        )
    story.records.sort(key=lambda one: one.time)
    return story
