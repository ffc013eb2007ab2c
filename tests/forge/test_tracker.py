"""The one tracking issue."""

import pytest

from gate.forge.detect import find_repository
from gate.forge.interface import ForgeError, ReadOnlyError
from tests.support.forges import both_forges, gitlab_only, on_gitlab

MARKER = "<!-- drift-gate-scan -->"


@pytest.fixture
def tracker(hub, tmp_path):
    return find_repository(hub.schedule_environment(tmp_path), None, None).tracker


def shown(hub):
    return [(one.state, one.title, one.body.removeprefix(f"{MARKER}\n"), one.assignees) for one in hub.issues]


@both_forges
def test_one_issue_is_created_updated_closed_and_reopened(hub, tracker):
    assert (tracker.close(MARKER, "Clear", "Nothing."), hub.issues) == (None, [])
    first = tracker.keep(MARKER, "One", "1", ["Reviewer"])
    assert first.url.endswith(f"/issues/{hub.issues[0].number}")
    assert (first.not_assigned, shown(hub)) == ((), [("open", "One", "1", ["reviewer"])])
    assert tracker.close(MARKER, "Clear", "Nothing.") == first.url
    assert shown(hub) == [("closed", "Clear", "Nothing.", ["reviewer"])]
    hub.issues[0].body = hub.issues[0].body.replace("\n", "\r\n")  # as an edit in a browser saves it
    assert tracker.keep(MARKER, "Two", "2", ["admin"]) == first
    assert shown(hub) == [("open", "Two", "2", ["admin"])]


@both_forges
def test_the_marker_alone_does_not_make_an_issue_the_gates(hub, tracker):
    others = [hub.open_issue("author", "Pasted", MARKER), hub.open_issue(hub.token_login, "Empty", None)]
    others.append(hub.open_issue(hub.token_login, "Another gate", f"{MARKER} network"))
    if not on_gitlab(hub):
        others.append(hub.open_issue(hub.token_login, "A pull request", MARKER))
        others[-1].is_pull = True
    assert tracker.close(MARKER, "Clear", "Nothing.") is None
    tracker.keep(MARKER, "Drift", "1", [])
    assert [one.title == "Drift" for one in hub.issues] == [False] * len(others) + [True]


@both_forges
def test_other_peoples_issues_are_not_paged_through(hub, tracker):
    tracker.keep(MARKER, "Drift", "1", [])
    for author in ["author"] * 1000 + [hub.token_login] * 101:
        hub.open_issue(author, "Other", "")
    for pages in (2, 1):
        hub.requests.clear()
        tracker.keep(MARKER, "Drift", "2", [])
        assert [method for method, _ in hub.requests].count("GET") == pages


@both_forges
def test_those_who_cannot_be_assigned_are_reported(hub, tracker):
    owners = [f"owner-{n}" for n in range(12)]
    hub.permissions |= dict.fromkeys(owners, "write") | {"stranger": "none"}
    kept = tracker.keep(MARKER, "Drift", "1", ["stranger", "gone/away", "", *owners])
    room = 1 if on_gitlab(hub) else 10
    assert (hub.issues[0].assignees, kept.not_assigned) == (
        owners[:room],
        ("stranger", "gone/away", "", *owners[room:]),
    )
    assert tracker.keep(MARKER, "Drift", "1", ["stranger"]).not_assigned == ("stranger",)
    assert hub.issues[0].assignees == owners[:room]


@gitlab_only
def test_a_paid_tier_takes_several_assignees(hub, tracker):
    hub.most_assignees = None
    assert tracker.keep(MARKER, "Drift", "1", ["admin", "reviewer"]).not_assigned == ()


@gitlab_only
def test_no_line_is_a_quick_action(hub, tracker):
    for _ in range(2):
        tracker.keep(MARKER, "Drift", "/close\n\r/assign @author", [])
        assert hub.issues[0].body == f"{MARKER}\n /close\n /assign @author"


@both_forges
def test_a_long_title_and_a_body_at_the_limit(hub, tracker):
    tracker.keep(MARKER, "t" * 300, "b" * tracker.body_limit, [])
    assert shown(hub) == [("open", "t" * 255, "b" * tracker.body_limit, [])]


@both_forges
def test_a_dropped_reply_makes_no_second_issue(hub, tracker):
    hub.fail("POST", "/issues$", "drop-after", times=None)
    tracker.keep(MARKER, "Drift", "1", ["admin"])
    assert shown(hub) == [("open", "Drift", "1", ["admin"])]


@both_forges
def test_a_token_that_only_reads_and_a_repository_without_issues(hub, tracker):
    hub.has_issues = False
    with pytest.raises(ForgeError, match=r"Turn on Issues|issues are turned off"):
        tracker.keep(MARKER, "Drift", "1", [])
    hub.has_issues, hub.writable = True, set()
    with pytest.raises(ReadOnlyError, match=r"issues: write|the api scope"):
        tracker.keep(MARKER, "Drift", "1", [])


@both_forges
def test_a_teams_members(hub, tracker):
    hub.teams |= {"acme/hidden": {"admin": "active"}, "acme/platform": {"reviewer": "active", "admin": "pending"}}
    assert tracker.members("acme/hidden") is None
    hub.teams_readable = True
    assert tracker.members("acme/platform") == ("reviewer",)
