"""Which changes are in an audit, and what each row says."""

import hashlib
import re
import shutil
from datetime import timedelta

import pytest

from gate.render.audit.sheets import CHANGE_COLUMNS, EXCEPTION_COLUMNS
from tests.support.forges import both_forges, gitlab_only
from tests.support.hostile_text import EVIL
from tests.support.manual import page
from tests.support.quarter import audit, scan, signing
from tests.support.records import OURS, THEIRS
from tests.support.stories import created, deleted, existing

FEBRUARY = ("--since=2026-02-01", "--until=2026-02-28")


def merged_at(team, time):
    """Merge a pull request that the gate has not seen, at exactly this second."""
    team.at(time)
    team.hub.advance(-10)
    pull = team.hub.open_pull(changes={time: "text"})
    team.at(time)
    team.hub.advance(-2)
    pull.merge()
    return str(pull.number)


@both_forges
def test_a_period_holds_its_first_and_last_second_in_any_time_zone(team):
    times = ("01-31T22:59:59", "01-31T23:59:59", "02-01T00:00:00", "02-28T23:59:59", "03-01T00:00:00")
    ids = [merged_at(team, f"2026-{time}") for time in times]
    found = audit(team, period=FEBRUARY)
    assert [(id, row["merged_at_utc"]) for id, row in found.rows.items()] == [
        (ids[2], "2026-02-01 00:00:00"),
        (ids[3], "2026-02-28 23:59:59"),
    ]
    assert "from 2026-02-01 00:00:00 to 2026-02-28 23:59:59 UTC" in found.text()
    in_berlin = audit(team, period=("--since=2026-02-01T00:00+01:00", "--until=2026-02-28T23:59+01:00"))
    assert list(in_berlin.rows) == ids[1:3]
    assert "2026-01-31 23:00:00 to 2026-02-28 22:59:59 UTC" in in_berlin.stdout


@pytest.mark.parametrize("witness", [None, "a merge", "a scan"])
def test_a_push_that_is_dated_before_the_period_is_named_unless_the_branch_had_it_by_then(team, hub, witness):
    team.merge(created("a"))
    team.at("2026-01-30T12:00:00")
    pushed = hub.push_to_base({"hotfix": "text"})
    if witness == "a merge":
        team.merge(created("b"))
    elif witness == "a scan":
        scan(team, existing("a"))
    inside = merged_at(team, "2026-02-10T12:00:00")
    found = audit(team, period=FEBRUARY)
    assert (list(found.rows), f"may have been pushed in it: {pushed[:12]}." in found.text()) == ([inside], not witness)


def test_a_story_reaches_beyond_both_ends_of_the_period(any_team):
    any_team.at("2026-01-31T12:00:00")
    pull, _ = any_team.open(deleted("a", beside=["x"]), "reviewer")
    any_team.at("2026-02-28T23:00:00")
    pull.merge()
    any_team.at("2026-03-01T08:00:00")
    later = any_team.merge(deleted("a", "b", beside=["x"]), "reviewer")
    any_team.apply(deleted("a", "b", beside=["x"]), existing("x"))
    found = audit(any_team, period=FEBRUARY)
    row = found.row(pull)
    assert (list(found.rows), row["counted_approvers"], row["outcome"]) == ([str(pull.number)], "reviewer", "confirmed")
    assert "with a later commit, outside the period" in found.text()
    assert re.search("2026-01-31 12:00 .*Approved By reviewer.* 2026-03-01 08:00 Apply", found.text(row["story"]))
    assert str(later.number) not in found.rows


@both_forges
def test_changes_from_before_the_gate_are_neither_passed_nor_bypasses(any_team):
    shutil.rmtree(any_team.folder)
    early = merged_at(any_team, "2026-01-10T12:00:00")
    any_team.at("2026-01-20T12:00:00")
    if any_team.ledger:
        any_team.here.gate("ledger", "init", *any_team.ledger)
    any_team.merge(created("a"))
    bypass = merged_at(any_team, "2026-02-02T12:00:00")
    found = audit(any_team)
    assert [found.rows[id]["decision"] for id in (early, bypass)] == ["before the gate", "not gated: no decision"]
    assert [row["change"] for row in found.exceptions("ungated")] == [bypass]
    assert audit(any_team, period=FEBRUARY).kinds == ["ungated"], "the gate was there before the period"


def test_a_new_ledger_does_not_turn_a_bypass_into_a_change_from_before_the_gate(team):
    pull = team.merge(created("a"))
    bypass = merged_at(team, "2026-02-02T12:00:00")
    shutil.rmtree(team.folder)
    team.at("2026-03-01T12:00:00")
    team.ledger = ["--ledger=another"]
    team.here.gate("ledger", "init", *team.ledger)
    found = audit(team)
    assert [row["change"] for row in found.exceptions("ungated")] == [bypass]
    assert [row["change"] for row in found.exceptions("unrecorded")] == [str(pull.number)]
    assert "The ledger begins at 2026-03-01" in found.text()


@both_forges
@pytest.mark.parametrize("applied", [True, False])
def test_a_comment_that_is_deleted_after_the_merge_changes_no_row(team, applied):
    passed = team.merge(deleted("a"), "reviewer")
    pending, _ = team.open(deleted("b"))
    pending.merge()
    if applied:
        team.verify(deleted("a"))
    before = audit(team)
    for pull in (passed, pending):
        pull.comments[:] = [comment for comment in pull.comments if "drift-gate" not in comment.body]
    assert audit(team).rows == before.rows
    assert [before.row(pull)["decision"] for pull in (passed, pending)] == ["passed", "not gated: approval needed"]


def test_reviews_after_the_merge_change_no_row(team):
    passed = team.merge(deleted("a"), "reviewer")
    team.verify(deleted("a"))
    passed.dismiss(passed.reviews[0].id)
    late, _ = team.open(deleted("b"))
    late.merge()
    late.review("reviewer")
    found = audit(team)
    assert [(found.row(pull)["approvers"], found.row(pull)["decision"]) for pull in (passed, late)] == [
        ("reviewer", "passed"),
        ("", "not gated: approval needed"),
    ]


def test_a_change_that_a_force_push_removed_stays_in_the_population(team, hub):
    tip, files = hub.git.tip("main"), dict(hub.base_files)
    pull = team.merge(created("a"))
    team.apply(created("a"), existing("a"))
    hub.git.move("main", tip)
    hub.base_files = files
    found = audit(team)
    assert (found.kinds, found.row(pull)["outcome"]) == (["left_the_branch"], "confirmed")


@gitlab_only
def test_an_authors_own_approval_and_a_bots_are_no_second_person(any_team):
    pull, _ = any_team.open(created("a"))
    pull.review("author")
    pull.review("helper[bot]")
    pull.merge()
    found = audit(any_team)
    assert (found.row(pull)["approvers"], found.row(pull)["different_people"]) == ("author", "no")
    [exception] = found.exceptions("self_approval")
    assert (exception["who"], exception["settled"]) == ("author", "Nobody else approved it.")


def test_a_sample_is_what_anyone_can_draw_from_its_seed(team):
    pulls = [team.merge(created(name)) for name in "abcdef"]
    bypass = merged_at(team, "2026-02-02T12:00:00")
    found = audit(team, "--sample=2", "--seed=Q1")
    lowest = sorted(found.rows, key=lambda id: hashlib.sha256(f"Q1:{id}".encode()).hexdigest())[:2]
    assert {id for id, row in found.rows.items() if row["in_sample"] == "yes"} == set(lowest)
    stories = {row["story"] for row in found.rows.values()} - {""}
    assert stories == {found.rows[id]["story"] for id in (*lowest, bypass)}
    assert stories == {f"stories/{file.name}" for file in found.path.glob("stories/*")}
    told = [pull for pull in pulls if str(pull.number) in lowest]
    assert len(list(found.path.glob("records/*/*"))) == len(told) > 0
    unseeded = audit(team, "--sample=2")
    seed = re.search(r"The seed (\w+) drew", unseeded.stdout)[1]
    assert audit(team, "--sample=2", f"--seed={seed}").rows == unseeded.rows


def test_any_text_stays_text(team, hub):
    title = f'=HYPERLINK("//EVIL");@SUM(1) {EVIL} \u202e Müller'
    pull = hub.open_pull(title=title, changes={"a": "text"})
    team.check(deleted("a"), pull)
    pull.review("reviewer", body=f"Reason: {title}")
    pull.merge()
    found = audit(team)
    assert found.row(pull)["title"].startswith("'=HYPERLINK(\"//EVIL\");'@SUM")
    assert found.row(pull)["title"].endswith("\\u202e Müller")
    for file in found.path.rglob("*.html"):
        assert not re.search("<img|\u202e|\x1b", file.read_text())
    assert "<img src=EVIL>" in found.text(found.row(pull)["story"])


def test_without_a_ledger_what_only_it_knows_is_not_called_none(team):
    team.ledger = []
    pull = team.merge(created("a"))
    team.verify(created("a"))
    found = audit(team)
    assert (found.exit, found.row(pull)["outcome"], found.kinds) == (0, "no outcome", ["no_outcome"])
    assert "Emergencies not known" in found.text()
    assert "Overrides none found" in found.text()
    assert "No ledger was read" in found.stdout
    assert "The period was not over" in found.stdout


def test_a_ledger_of_the_policy_that_is_out_of_reach_is_an_error(team):
    team.policy("ledger: {store: nowhere}")
    team.ledger = []
    found = audit(team)
    assert (found.exit, "there is no ledger in" in found.stderr, found.path.exists()) == (2, True, False)


def test_an_auditor_signs_with_a_key_of_their_own(team):
    pull = signing(team).merge(deleted("a"), "reviewer")
    team.variables = {"GATE_SIGNING_KEY": THEIRS.private}
    found = audit(team, "--key=public.pem")
    assert (found.exit, found.row(pull)["decision"]) == (0, "passed")
    team.here.write("both.pem", OURS.pem + THEIRS.pem)
    assert team.here.gate("audit", "verify", str(found.path), "--key=both.pem").exit == 0


@both_forges
def test_the_calls_grow_by_the_batch_and_progress_is_shown(team, hub):
    for number in range(101):
        pull = hub.open_pull(changes={"file": str(number)})
        pull.review("reviewer")
        pull.merge("squash")
        hub.now += timedelta(hours=1)
    hub.requests.clear()
    found = audit(team, "--sample=1")
    assert sum(row["approvers"] == "reviewer" for row in found.rows.values()) == 101
    assert len(hub.requests) <= 20
    assert re.search(r"100 of 10\d changes(.|\n)*Verifying the ledger(.|\n)*Writing", found.stderr)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["--since=2026-01-01"], "give --since, --until and --out"),
        (["--since=01/02/2026", "--until=2026-03-31"], "not clearly one date"),
        (["--since=2026-03-31", "--until=2026-01-01"], "Swap them"),
        (["--since=2027-01-01", "--until=2027-03-31"], "has not begun"),
        (["--since=2026-01-01", "--until=2026-03-31", "--seed=1"], "Give its size with --sample"),
    ],
)
def test_a_mistake_is_named_before_anything_is_asked(team, hub, arguments, reason):
    found = audit(team, period=arguments)
    assert (found.exit, reason in found.stderr, hub.requests, found.path.exists()) == (2, True, [], False)


def test_the_manual_has_every_column():
    assert [name for name in (*CHANGE_COLUMNS, *EXCEPTION_COLUMNS) if f"`{name}`" not in page("audit.md")] == []
