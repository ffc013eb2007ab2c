"""The people behind a change, and the changes that got past the gate."""

import csv
import re
from dataclasses import replace
from datetime import timedelta

import pytest

from tests.support.forges import both_forges
from tests.support.hostile_text import EVIL
from tests.support.stories import created, deleted, existing, opened

# Just after the repository's first commit.
SINCE = "--since=2026-01-05 09:00:01"


def table(team, *arguments):
    return team.here.gate("log", *team.ledger, *arguments).stdout


@pytest.fixture
def bypassed(any_team, hub):
    any_team.merge(created("a"))
    any_team.open(deleted("a"))[0].merge(by="admin")
    hub.push_to_base({"hotfix": "text"}, by="second-reviewer")
    return any_team


@both_forges
def test_a_review_that_no_rule_required_is_on_record(team):
    pull, _ = team.open(created("a"))
    pull.review("reviewer", body="Fine by me.")
    team.check(None, pull)
    pull.review("second-reviewer")
    commit = pull.merge(by="admin")
    team.apply(created("a"), existing("a"))
    [decided], [applied] = team.records("decision")[-1].changes, team.records("apply")[0].changes
    assert (decided.author, decided.title, decided.approvers) == ("author", pull.title, ("reviewer",))
    assert (applied.approvers, applied.merged_by, applied.merge_commit, applied.gate) == (
        ("reviewer", "second-reviewer"),
        "admin",
        commit,
        "passed",
    )
    assert [record["kind"] for record in team.log("--approver=second-reviewer")] == ["apply", "outcome"]
    said = (
        'reviewed by reviewer (approved: "Fine by me."), second-reviewer (approved); opened by author; merged by admin'
    )
    assert said in table(team)
    [row] = csv.DictReader(table(team, "--format=csv", "--kind=apply").splitlines())
    assert (row["title"], row["merged_by"], row["merge_commit"]) == (pull.title, "admin", commit)


@both_forges
def test_the_forge_shows_bypasses_although_nothing_was_applied(bypassed):
    gates = [change["gate"] for change in bypassed.ask("log", SINCE).report["changes"]]
    assert gates == (["pending", "pushed"] if bypassed.ledger else ["passed", "pending", "pushed"])
    lines = [line for line in bypassed.ask("log", SINCE, format="table").stdout.splitlines() if "NOT GATED" in line]
    assert [
        ("past a pending gate" in line, "merged by admin" in line, "pushed directly" in line) for line in lines
    ] == [
        (True, True, False),
        (False, False, True),
    ]
    assert [change["gate"] for change in bypassed.ask("log", "--kind=merge", "--pr=8").report["changes"]] == ["passed"]
    rows = csv.DictReader(bypassed.ask("log", "--kind=merge", SINCE, format="csv").stdout.splitlines())
    assert [(row["gate"], row["marks"]) for row in rows] == [
        ("passed", ""),
        ("pending", "ungated"),
        ("pushed", "ungated"),
    ]


@both_forges
@pytest.mark.parametrize("any_team", ["with a ledger"], indirect=True)
def test_the_ledger_alone_shows_those_that_an_apply_met(bypassed):
    for stack in (".", "other"):
        bypassed.verify(created("a"), f"--stack={stack}")
    text = table(bypassed)
    assert (text.count("merge: past a pending gate"), text.count("merge: pushed directly")) == (1, 1)
    assert "ungated" in bypassed.log("--kind=apply")[0]["marks"]
    assert bypassed.here.gate("ledger", "verify", *bypassed.ledger).exit == 0


@both_forges
def test_a_commit_of_another_branch_was_not_pushed_to_this_one(team, hub):
    pull = hub.open_pull(changes={"a": "text"})
    team.verify(created("a"), f"--commit={pull.head}")
    assert team.records("apply")[0].changes == ()


@both_forges
@pytest.mark.parametrize(
    ("policy", "codeowners", "names"),
    [
        ("", "", ("writers",)),
        ("", "* @acme/network @admin\n", ("acme/network", "admin")),
        ("owner: '@second-reviewer'", "* @admin\n", ("second-reviewer",)),
        ("approvers: {net: {teams: [acme/net]}}\nowner: net", "", ("net", "acme/net")),
    ],
)
def test_whom_a_finding_is_escalated_to(team, hub, policy, codeowners, names):
    team.policy(policy)
    hub.base_files["CODEOWNERS"] = codeowners
    team.here.write("CODEOWNERS", codeowners)
    team.open(opened(22))
    team.here.gate("scan", "plan.json", "--out=out", *team.ledger)
    assert [record.items[0].escalated_to for record in team.records()[1:]] == [names, names]
    assert f"escalated to {', '.join(names)}" in table(team)


def test_a_reviewer_is_not_named_for_an_item_that_the_pull_request_did_not_have(team):
    pull, _ = team.open(created("a"))
    pull.review("reviewer")
    pull.merge()
    assert team.verify(created("a", "x")).exit == 3
    rows = csv.DictReader(table(team, "--format=csv", "--kind=apply").splitlines())
    assert {row["resource"]: row["reviews"] for row in rows} == {
        "aws_sns_topic.a": "reviewer (approved)",
        "aws_sns_topic.x": "",
    }
    assert [item["resource"] for item in team.log("--approver=reviewer")[0]["items"]] == ["aws_sns_topic.a"]


def test_the_overview_names_the_reviews_that_no_rule_required_and_the_bypass(team):
    pull, _ = team.open(created("a"))
    pull.review("reviewer", body=EVIL)
    team.check(None, pull)
    pull.review("second-reviewer", "CHANGES_REQUESTED")
    pull.merge(by="admin")
    team.verify(created("a"))
    team.open(deleted("b"))[0].merge()
    team.verify(deleted("b"))
    assert team.here.gate("report", *team.ledger).exit == 0
    html = (team.here.root / "drift-gate-report.html").read_text()
    text = re.sub("<[^>]*>", "", html)
    said = "Approving review by reviewer", "Changes requested by second-reviewer", "Merged without a passing gate"
    assert ([words in text for words in said], EVIL in html) == ([True] * 3, False)
    assert "opened by author, merged by admin" in text


def test_an_apply_records_a_push_whose_commit_is_older_than_the_ledger(team, hub):
    team.apply(existing("a"), existing("a"))
    pushed = hub.push_to_base({"hotfix": "text"})
    hub.git.objects[pushed] = replace(hub.git.objects[pushed], committed_at=hub.START - timedelta(days=30))
    team.verify(existing("a"))
    assert "merge: pushed directly" in table(team)
