"""A quarter on both forges: a clean change, a bypass, an emergency and a failed apply, and every answer about it."""

import csv
import io
import re

from tests.support.forges import both_forges, on_gitlab
from tests.support.plans import ROOT
from tests.support.quarter import Quarter, audit
from tests.support.snapshots import assert_snapshot
from tests.support.stories import GROUP
from tests.support.trail import ACCOUNT


def heading(pull):
    return next(
        found[1] for comment in pull.comments if (found := re.search("(?m)^## . Drift Gate: (.*)", comment.body))
    )


def stands(team, pull):
    result = team.ask("status", f"--pr={pull.number}")
    [change] = result.report["changes"]
    return result.exit, change["verdict"], {standing["stack"]: standing["stage"] for standing in change["stacks"]}


def lived_and_asked_can_this_ship(team):
    quarter = Quarter(team)
    quarter.clean_change()
    assert stands(team, quarter.clean) == (0, "pass", {"envs/prod": "confirmed", "envs/staging": "confirmed"})
    assert heading(quarter.clean) == "applied and confirmed in `envs/prod`, `envs/staging`"
    assert team.ask("status", "--unapplied").report["unapplied"] == {"production": [], "staging": []}

    quarter.bypass()
    assert stands(team, quarter.bypassed) == (1, "ungated", {"envs/staging": "refused"})
    assert heading(quarter.bypassed) == "the apply was refused for `envs/staging`"

    quarter.emergency()
    assert stands(team, quarter.closed) == (0, "pass", {"envs/prod": "confirmed"})

    quarter.failed_apply()
    assert stands(team, quarter.failed) == (1, "pass", {"envs/prod": "failed"})
    assert heading(quarter.failed) == "the apply failed in `envs/prod`"
    assert stands(team, quarter.closed)[0] == 1, "the failed apply holds its stack"

    team.at("2026-04-02T09:00:00")
    sign, result = "!" if on_gitlab(team.hub) else "#", team.ask("status", "--unapplied")
    assert (result.exit, result.report["unapplied"]) == (
        1,
        {
            "production": [f"{sign}{quarter.failed.number}"],
            "staging": [quarter.pushed[:12], f"{sign}{quarter.bypassed.number}"],
        },
    )
    return quarter


def ask_the_log(quarter):
    rows = list(csv.DictReader(io.StringIO(quarter.team.ask("log", "--since=2026-01-06", format="csv").stdout)))
    merges = [(row["pull_request"] or row["commit"], row["gate"]) for row in rows if row["record"] == "merge"]
    assert merges == [(str(quarter.bypassed.number), "pending"), (quarter.pushed, "pushed")]
    applied = next(row for row in rows if (row["record"], row["stack"]) == ("apply", "envs/prod"))
    assert (applied["title"], applied["author"], applied["merged_by"]) == (quarter.clean.title, "author", "author")
    assert applied["reviews"] == 'reviewer (approved: "Reason: load tests need it, CHG-101")'
    assert (applied["merge_commit"], applied["result"]) == (quarter.clean.merged.sha, "reconciled")


def read_the_audit(quarter):
    team, hub = quarter.team, quarter.hub
    found = audit(team, period=("--since=2026-01-06", "--until=2026-03-31"), out="audit-q1")
    clean, bypassed, closed, failed = (
        str(pull.number) for pull in (quarter.clean, quarter.bypassed, quarter.closed, quarter.failed)
    )
    columns = ("id", "approvers", "different_people", "stacks", "decision", "outcome")
    assert (found.exit, [tuple(row[name] for name in columns) for row in found.rows.values()]) == (
        0,
        [
            (clean, "reviewer", "yes", "envs/prod, envs/staging", "passed", "confirmed"),
            (bypassed, "", "no approver", "envs/staging", "not gated: approval needed", "refused"),
            (quarter.pushed, "", "no approver", "not known", "not gated: pushed directly", "no apply known"),
            (closed, "second-reviewer", "yes", "envs/prod", "passed", "confirmed"),
            (failed, "", "no approver", "envs/prod", "passed", "failed"),
        ],
    )
    assert [(row["kind"], row["change"] or row["resource"]) for row in found.exceptions()] == [
        ("ungated", bypassed),
        ("ungated", quarter.pushed),
        ("emergency", "sg-0a1b"),
        ("failed_apply", failed),
        ("by_hand", GROUP),
    ]
    [by_hand] = found.exceptions("by_hand")
    assert by_hand["who"].startswith(f"arn:aws:iam::{ACCOUNT}:user/operator at 2026-02-20 02:15 UTC")
    assert by_hand["settled"] == (
        f"Authorized by reviewer. Approved by second-reviewer in pull request {closed}, to revert it. "
        "An apply settled it, and the next plan confirmed that."
    )
    story = found.text(found.rows[clean]["story"])
    assert "instance_class db.t3.small db.t3.large password (hidden) (hidden)" in story
    files = [file for file in found.path.rglob("*") if file.is_file()]
    assert [file.name for file in files if b"CANARY" in file.read_bytes()] == []
    for page in found.path.rglob("*.html"):
        links = re.findall(r'href="(?!data:|#)([^"#]*)', page.read_text())
        assert [link for link in links if not (page.parent / link).is_file()] == []
    for record in found.path.glob("records/*/*"):
        assert record.read_bytes() == (team.folder / record.relative_to(found.path)).read_bytes()
    if not on_gitlab(hub):
        sheets = (file.read_text("utf-8-sig") for file in sorted(found.path.glob("*.csv")))
        shown = "\n".join([found.stdout.replace(str(team.folder), "LEDGER"), *sheets])
        assert_snapshot(ROOT / "tests/app/history/audit/quarter.txt", re.sub(r"event-\d+", "EVENT", shown))

    hub.requests.clear()
    result = team.here.gate("audit", "verify", "audit-q1", "--key=public.pem")
    assert (result.exit, result.stdout[:9], hub.requests) == (0, "Verified:", [])
    sheet = found.path / "changes.csv"
    sheet.write_bytes(b"".join(line for line in sheet.read_bytes().splitlines(True) if b"not gated" not in line))
    result = team.here.gate("audit", "verify", "audit-q1", "--key=public.pem")
    assert (result.exit, "edited: changes.csv" in result.stdout) == (1, True)


@both_forges
def test_every_answer_is_true_of_a_quarter(team):
    quarter = lived_and_asked_can_this_ship(team)
    ask_the_log(quarter)
    read_the_audit(quarter)
