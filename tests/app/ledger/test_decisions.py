"""A check's own record, and what it recalls."""

import hashlib
import json
import re
import shutil
import subprocess

import pytest

from gate.ledger.bundle import unseal
from gate.ledger.stores.folder import FolderStore
from tests.support.forges import both_forges
from tests.support.lab import TOOLS
from tests.support.plans import CASES, plan, resource
from tests.support.reasons import assert_decided
from tests.support.records import NEXT, OURS, THEIRS
from tests.support.snapshots import assert_snapshot
from tests.support.stories import GROUP, closing, created, deleted, group, in_state, opened

SECURITY = """
approvers: {security: {users: [reviewer, second-reviewer]}}
rules: [{name: ports, when: {kind: drift}, require: {from: security, reason: true}}]
"""


@both_forges
def test_a_record_says_who_decided_what_and_why(team, hub):
    team.policy(SECURITY)
    pull, result = team.open(closing(22), "reviewer")
    waiting, record = team.records("decision")
    entry, change = record.items
    assert (waiting.outcome, waiting.items[0].approvers, record.outcome) == ("needs_approval", (), "pass")
    assert (record.id, record.account) == (result.report["record"]["id"], hub.token_login)
    assert (record.pull_request, record.commit, record.signed) == (pull.number, pull.head, False)
    assert (entry.resource, entry.values[0].declared, entry.values[0].live) == (
        "aws_security_group.web",
        [],
        ["tcp 22 from 0.0.0.0/0"],
    )
    assert (entry.options, entry.action, entry.outcome) == (("revert", "codify", "accept"), "revert", "approved")
    assert {(one.login, one.reason) for one in entry.approvers} == {("reviewer", "Reason: reviewer agrees")}
    assert entry.escalated_to == ("security", "reviewer", "second-reviewer")
    assert (entry.evidence.status, change.values[0].path) == ("not_checked", "ingress")
    assert waiting.id < record.id


def test_a_rules_version_changes_with_that_rule_alone(team):
    def versions(policy):
        team.policy(policy)
        team.open(closing(22))
        return {one.name: one.version for one in team.records()[-1].items[0].rules}

    first, second = versions(SECURITY), versions(SECURITY.replace("second-reviewer", "admin"))
    assert {name for name in first if first[name] != second[name]} == {"ports"}


@pytest.mark.parametrize("case", sorted(one.name for one in CASES.iterdir() if one.name != "plan-errored"))
def test_no_secret_reaches_the_ledger(team, case):
    result = team.here.check(case, *team.ledger)
    assert "CANARY" not in result.everything + repr(team.records())
    assert len(team.records("decision")) == 1


def test_a_ledger_that_cannot_be_written_publishes_no_decision(team, hub, monkeypatch):
    assert team.check(created("a")).exit == 0

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.link", full)
    result = team.check(created("a"))
    assert (result.exit, result.files.keys() & {"text", "markdown"}, hub.statuses[-1].state) == (2, set(), "error")
    assert "No space left" in hub.comments[0].body


def test_a_check_starts_no_ledger(team):
    shutil.rmtree(team.folder)
    result = team.check(created("a"))
    assert (result.exit, "gate ledger init" in result.stderr, team.folder.exists()) == (2, True, False)


def test_the_comment_carries_the_head_that_shows_a_cut_off_tail(team, hub, tmp_path):
    earlier = shutil.copytree(team.folder, tmp_path / "earlier")
    team.check(created("a"))
    [head] = re.findall(r"UNSIGNED. Head: `(.*?)`", hub.comments[0].body)
    assert team.here.gate("ledger", "verify", f"--head={head}", *team.ledger).exit == 0
    shutil.rmtree(team.folder)
    shutil.move(earlier, team.folder)
    assert team.here.gate("ledger", "verify", *team.ledger).exit == 0
    assert team.here.gate("ledger", "verify", f"--head={head}", *team.ledger).exit == 1
    for _ in range(2):
        assert "was rewound or replaced" in team.check(created("a")).stderr


def test_the_policy_names_the_ledger(team, here):
    shutil.copytree(team.folder, here.root / "audit")
    team.policy("ledger: {store: audit}")
    team.ledger, team.folder = [], here.root / "audit"
    team.check(created("a"))
    team.check(created("a"), None, "--no-publish")
    assert len(team.records("decision")) == 1


def test_at_a_desk_the_policys_remote_ledger_is_left_alone(here):
    result = here.check(created("a"), policy="ledger: {store: 'git:gate-ledger'}")
    assert (result.exit, "read only in a pipeline" in result.stdout) == (0, True)


@pytest.mark.tools
@pytest.mark.parametrize("with_ledger", [True, False])
def test_cosign_verifies_the_bundle_against_the_masked_plan(team, here, with_ledger):
    here.write("key.pub", OURS.pem)
    here.check(
        "needle", "--output=bundle=record.json", *team.ledger * with_ledger, env={"GATE_SIGNING_KEY": OURS.private}
    )
    command = [
        TOOLS / "bin/cosign",
        "verify-blob-attestation",
        "--key=key.pub",
        "--bundle=record.json",
        "--insecure-ignore-tlog",
    ]
    [stack] = unseal((here.root / "record.json").read_bytes()).record.stacks
    masked = ["--digestAlg=sha256", f"--digest={stack.plan_digest}"]
    assert subprocess.run([*command, *masked], capture_output=True).returncode == 0
    whole = subprocess.run([*command, "plan.json"], capture_output=True, text=True)
    assert (whole.returncode, "digest does not match" in whole.stderr) == (1, True)


@pytest.mark.parametrize("hidden", [False, True])
def test_the_plans_hash_is_in_no_record(here, hidden):
    here.check(created("a"), "--output=bundle=record.json", policy=f"hide_values: {hidden}")
    record = unseal((here.root / "record.json").read_bytes()).record
    assert record.files == {}
    assert hashlib.sha256((here.root / "plan.json").read_bytes()).hexdigest() not in repr(record)


@pytest.mark.parametrize("theirs", [{}, {"GATE_SIGNING_KEY": THEIRS.private}], ids=["unsigned", "another key"])
def test_what_no_trusted_key_signed_grants_nothing(team, theirs):
    team.policy("emergency: {from: writers}")
    team.variables = theirs
    team.authorize()
    team.variables = {"GATE_SIGNING_KEY": OURS.private}
    _, result = team.open(opened(22))
    assert (result.exit, "1 record that no trusted key signed" in result.stdout) == (3, True)


def test_a_listed_key_is_trusted_after_a_rotation(team):
    team.policy(f"emergency: {{from: writers}}\nledger: {{keys: [{OURS.pem!r}]}}".replace("'", '"'))
    team.variables = {"GATE_SIGNING_KEY": OURS.private}
    team.authorize()
    team.variables = {"GATE_SIGNING_KEY": NEXT.private}
    assert_decided(team.open(opened(22))[1], 0, statuses={"drift": "authorized"})


def test_a_checkpoint_carries_all_that_a_check_recalls(team, monkeypatch):
    team.policy("emergency: {from: writers}")
    team.merge(opened(22), "reviewer")
    team.apply(opened(22), in_state(22))
    grown = plan(resource(GROUP, live=group(22), code={}), resource("aws_sns_topic.a", planned={"name": "a"}))
    team.merge(grown)
    team.verify(grown)
    team.authorize("--attribute=tags")
    before = team.check(opened(22), None, "--report-only").report
    for _ in range(100):
        team.here.check(plan(), "--stack=other", *team.ledger)
    read, first = FolderStore.read, []
    monkeypatch.setattr(FolderStore, "read", lambda store, *span: first.append(span[0]) or read(store, *span))
    after = team.check(opened(22), None, "--report-only").report
    assert min(first) == 100
    assert (after["findings"], after["notices"]) == (before["findings"], before["notices"])
    assert (after["findings"][0]["status"], len(after["notices"])) == ("accepted", 1)


def history(result):
    found = result.findings[0]["history"]
    return found["came_back"], found["other_pull_requests"], found["last_settled"] and found["last_settled"]["by"]


def test_how_often_it_came_back_and_how_it_was_settled(team):
    for round, day in enumerate(("01-05", "01-12", "01-19")):
        team.at(f"2026-{day}T10:00:00")
        pull, result = team.open(closing(22), "reviewer")
        assert history(team.check(None, pull)) == (round, round, ["reviewer"] if round else None)
        pull.merge()
        team.apply(closing(22), in_state())
    assert_snapshot("history.md", re.sub(r"\b[0-9A-Z]{26}\b|\b[0-9a-f]{40,64}\b", "…", result.files["markdown"]))
    team.at("2026-02-12T10:00:00")
    assert history(team.open(closing(22))[1]) == (1, 1, ["reviewer"])


def test_drift_that_stays_has_not_come_back(team):
    assert [history(team.open(closing(22))[1]) for _ in range(3)] == [(0, number, None) for number in range(3)]


def test_reruns_of_one_pull_request_count_once(team):
    for made in (closing(22), in_state(), closing(22), closing(3389), in_state()):
        team.check(made)
    assert history(team.open(closing(22))[1]) == (1, 1, None)


def test_what_a_pull_request_itself_does_comes_back_with_the_next(team):
    team.open(deleted("a"), "reviewer")
    assert history(team.open(deleted("a"))[1]) == (1, 1, ["reviewer"])


def test_a_withdrawn_decision_settled_nothing(team):
    team.open(deleted("a"), "reviewer")
    team.withdraw(team.records("decision")[-1])
    assert history(team.open(deleted("a"))[1]) == (1, 1, None)


def test_a_withdrawal_ends_the_notice_about_an_unsigned_record(team):
    team.open(opened(22))
    team.open(opened(22))
    team.variables = {"GATE_SIGNING_KEY": OURS.private}
    for record, left in zip(team.records("decision"), (["1 record"], []), strict=True):
        team.withdraw(record)
        assert re.findall(r"has (\d+ records?) that no trusted key", team.open(opened(22))[1].stdout) == left


def test_a_job_without_a_key_adds_nothing_where_keys_are_listed(team):
    team.policy(f"emergency: {{from: writers}}\nledger: {{keys: [{json.dumps(OURS.pem)}]}}")
    results = team.check(opened(22)), team.authorize(), team.verify(in_state())
    assert [(one.exit, "Set GATE_SIGNING_KEY" in one.everything) for one in results] == [(2, True)] * 3
    assert [one.kind for one in team.records()] == ["init"]
    assert team.hub.statuses[-1].state == "error"
