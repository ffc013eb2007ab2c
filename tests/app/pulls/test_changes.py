"""The list of all that reached a branch, and the calls that it takes."""

from datetime import timedelta

import pytest

from gate.app.pulls.branch import Branch
from gate.app.pulls.changes import Changes
from gate.forge.detect import find_repository
from tests.simulators.server import Reply
from tests.support.forges import both_forges
from tests.support.plans import UNKNOWN, plan, resource
from tests.support.stories import created, deleted

pytestmark = both_forges


@pytest.fixture
def period(hub, tmp_path):
    def period(since=hub.START + timedelta(seconds=1), before=None):
        repository = find_repository(hub.push_environment(tmp_path), None, None)
        return [gated.change for gated in Changes(Branch(repository, "main"), (), None).in_period(since, before)]

    return period


def merge_many(hub, count, method="squash"):
    for number in range(count):
        pull = hub.open_pull(changes={"file": str(number)})
        pull.push({"file": f"{number} again"})
        pull.review("reviewer")
        pull.merge(method)


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
def test_every_change_with_its_people_and_the_gates_last_word(team, hub, period, method):
    clean, _ = team.open(created("a"))
    clean.push({"more": "text"})
    team.check(None, clean)
    clean.review("reviewer", body="Looks right.")
    clean.review("helper[bot]")
    clean.review("second-reviewer", "APPROVED")
    clean.review("second-reviewer", "CHANGES_REQUESTED")
    merge_commit = clean.merge(method, by="second-reviewer")
    clean.review("admin")
    team.open(deleted("a"))[0].merge(method)
    team.open("import-replaces")[0].merge(method)
    team.open(b"")[0].merge(method)
    hub.open_pull(changes={"unseen": "text"}).merge(method)
    hub.push_to_base({"hotfix": "text"})

    changes = period()
    gates = [change.gate for change in changes]
    assert gates == ["pushed", "not_run", "error", "blocked", "pending", "passed"]
    assert [change.ungated for change in changes] == [True] * 5 + [False]
    first = changes[-1]
    assert (first.author, first.merged_by, first.merge_commit) == ("author", "second-reviewer", merge_commit)
    assert (first.title, first.stacks, first.approvers) == (clean.title, (".",), ("reviewer",))
    assert {(review.login, review.verdict, review.person, review.reason) for review in first.reviews} == {
        ("reviewer", "approved", True, "Looks right."),
        ("helper[bot]", "approved", False, ""),
        ("second-reviewer", "changes_requested", True, ""),
    }
    hub.intercept = lambda request, answer: Reply({}, 403) if "graphql" in request.path else answer()
    assert period() == changes, "one call at a time gives the same"


def test_a_period_has_both_ends_and_a_push_cannot_be_dated_out_of_it(hub, period):
    merge_many(hub, 1)
    since = hub.advance(100)
    merge_many(hub, 1)
    now, hub.now = hub.now, hub.START - timedelta(days=400)
    backdated = hub.push_to_base({"hotfix": "text"})
    hub.now = now
    merge_many(hub, 1)
    before = hub.advance(100)
    merge_many(hub, 1)
    assert [change.pull_request or change.commit for change in period(since, before)] == [10, backdated, 9]


def test_what_a_pushed_merge_moved_to_a_second_parent_is_still_listed(hub, period):
    start = hub.git.tip("main")
    merge_many(hub, 2)
    local = hub.git.write((start,), {"local": "text"}, "admin", hub.advance(1))
    pushed = hub.git.move("main", hub.git.write((local, hub.git.tip("main")), {}, "admin", hub.advance(1)))
    assert {change.pull_request or change.commit for change in period()} == {8, 9, local, pushed}


def test_a_thread_too_long_for_a_batch_is_read_whole(team, period):
    pull = team.hub.open_pull(changes={"a": "text"})
    for _ in range(101):
        pull.comment("author", "Any news?")
    team.check(created("a"), pull)
    pull.merge()
    assert [change.gate for change in period()] == ["passed"]


@pytest.mark.parametrize("method", ["squash", "rebase"])
def test_a_hundred_pull_requests_take_a_few_calls(hub, period, method):
    merge_many(hub, 100, method)
    hub.requests.clear()
    changes = period()
    assert (len(changes), {change.approvers for change in changes}) == (100, {("reviewer",)})
    assert len(hub.requests) <= 20


@pytest.mark.parametrize("history", ["pull requests", "pushes"])
def test_a_first_verify_makes_at_most_30_calls(any_team, hub, history):
    unknown = resource("aws_sns_topic.new", planned={"name": UNKNOWN}, code={"name": {}})
    table = resource("aws_dynamodb_table.a", live={"name": "a"}, planned=None)
    if history == "pushes":
        for number in range(60):
            hub.push_to_base({"file": str(number)})
    else:
        merge_many(hub, 60)
    any_team.merge(plan(table), "reviewer")
    hub.requests.clear()
    result = any_team.verify(plan(table, unknown))
    assert (result.exit, "Only the last 50 commits" in result.stdout) == (3, True)
    assert [item["outcome"] for item in result.report["items"] if item["kind"] == "destroy"] == ["approved"]
    assert len(hub.requests) <= 30, hub.requests


TEAMS = """approvers: {data: {teams: [acme/data, acme/platform]}}
default_approvers: data
"""


@pytest.mark.parametrize("history", ["pull requests", "pushes"])
def test_so_does_one_that_relies_on_five_pull_requests_and_their_teams(any_team, hub, history):
    people = [f"reviewer-{number}" for number in range(5)]
    hub.teams = {"acme/data": dict.fromkeys(people[:2], "active"), "acme/platform": dict.fromkeys(people, "active")}
    hub.teams_readable = True
    hub.permissions |= dict.fromkeys(people, "write")
    any_team.policy(TEAMS)
    if history == "pushes":
        for number in range(60):
            hub.push_to_base({"file": str(number)})
    else:
        merge_many(hub, 60)
    tables = [resource(f"aws_dynamodb_table.{name}", live={"name": name}, planned=None) for name in "abcde"]
    for table, login in zip(tables, people, strict=True):
        any_team.merge(plan(table), login)
    hub.requests.clear()
    result = any_team.verify(plan(*tables, resource("aws_sns_topic.new", planned={"name": UNKNOWN}, code={"name": {}})))
    assert (result.exit, "Only the last 50 commits" in result.stdout) == (3, True)
    assert [item["outcome"] for item in result.report["items"] if item["kind"] == "destroy"] == ["approved"] * 5
    assert len(hub.requests) <= 30, hub.requests


def test_a_batch_finds_the_same_contributors_as_one_pull_request_at_a_time(hub, tmp_path):
    pulls = [hub.open_pull(changes={f"file-{number}": "text"}) for number in range(6)]
    hub.push_to_base({"base": "text"})
    pulls[1].push({"a": "a"}, pusher="reviewer")
    pulls[2].push({"b": "b"}, committer="reviewer")
    pulls[3].merge_base("reviewer")
    pulls[4].merge_base("reviewer", {"c": "their own"})
    pulls[5].push({"d": "d"}, "reviewer")
    for number in range(100):
        pulls[5].push({"d": str(number)})
    repository = find_repository(hub.push_environment(tmp_path), None, None)
    read = [repository.history.pull(pull.number) for pull in pulls]
    alone = [repository.code(pull).contributors() for pull in read]
    assert [bool(found & {"reviewer", "<reviewer>"}) for found in alone] == [False, True, True, False, True, True]
    batch = repository.batches.contributors(read)
    assert {number: find() for number, find in batch.items()} == {pulls[n].number: alone[n] for n in range(5)}


def test_a_member_beyond_the_first_page_of_a_team_is_found(hub, tmp_path):
    hub.teams["acme/all"] = {f"member-{number:03}": "active" for number in range(101)}
    hub.teams_readable = True
    directory = find_repository(hub.push_environment(tmp_path), None, None).directory
    assert [directory.in_team(login, "acme/all") for login in ("Member-000", "member-100", "admin")] == [
        True,
        True,
        False,
    ]
