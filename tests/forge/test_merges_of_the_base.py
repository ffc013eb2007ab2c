"""Whoever merges the base or rebases may still approve, if that adds nothing of their own."""

import pytest

from gate.forge.merges import MOST_FILES_READ
from tests.support.forges import both_forges, gitlab_only

HELD = "table-destroyed"
POLICY = ".gate/policy.yml"


def text(*edits):
    """Two blocks that look alike, with some lines replaced."""
    lines = [*(f"line {n}\n" for n in range(10))] * 2
    for place, line in edits:
        lines[place] = line
    return "".join(lines)


OURS, THEIRS, ABOVE = (5, "ours\n"), (7, "theirs\n"), (0, "one\nmore\n")


@pytest.fixture
def may_approve(run, hub):
    hub.push_to_base({"a.txt": text(), "b.txt": "b\n"})
    hub.rebase()
    hub.push({"a.txt": text(OURS)})

    def may_approve():
        run(HELD)
        hub.review("reviewer")
        return run().exit == 0

    return may_approve


@both_forges
@pytest.mark.parametrize(
    ("base", "merged"),
    [
        ({"b.txt": "newer\n"}, {}),
        ({"a.txt": text(THEIRS)}, {"a.txt": text(OURS, THEIRS)}),
        ({"a.txt": text(ABOVE)}, {"a.txt": text(OURS, ABOVE)}),
        ({"a.txt": text(OURS)}, {}),
        ({"a.txt": None, "moved.txt": text()}, {"a.txt": None, "moved.txt": text(OURS)}),
    ],
    ids=["another file", "a line nearby", "lines above", "the same edit", "a new name"],
)
def test_a_merge_without_conflicts_adds_nothing(may_approve, hub, base, merged):
    hub.push_to_base(base)
    hub.merge_base("reviewer", merged)
    assert may_approve()


@both_forges
@pytest.mark.parametrize(
    ("base", "merged"),
    [
        ({"b.txt": "newer\n"}, {"new.txt": "mine\n"}),
        ({"b.txt": "newer\n"}, {"b.txt": "b\n"}),
        ({"b.txt": "newer\n"}, {"b.txt": None}),
        ({"b.txt": "newer\n"}, {"a.txt": text()}),
        ({"b.txt": "newer\n"}, {"a.txt": text((15, "ours\n"))}),
        ({"b.txt": "newer\n"}, {"a.txt": b"\0binary"}),
        ({"a.txt": text(THEIRS)}, {"a.txt": text(OURS)}),
        ({"a.txt": text(THEIRS)}, {"a.txt": text(OURS, THEIRS, (19, "mine\n"))}),
        ({"a.txt": text((5, "theirs\n"))}, {"a.txt": text(OURS)}),
    ],
    ids=[
        "a new file",
        "the base undone",
        "a deletion",
        "the pull request undone",
        "an edit moved to a like block",
        "no patch",
        "the base's line dropped",
        "a line of their own",
        "a conflict settled",
    ],
)
def test_an_edit_inside_a_merge_is_the_mergers(may_approve, hub, base, merged):
    hub.push_to_base(base)
    hub.merge_base("reviewer", merged)
    assert not may_approve()


@both_forges
def test_a_merge_in_the_authors_name_is_its_pushers(may_approve, hub):
    hub.push_to_base({"b.txt": "newer\n"})
    hub.merge_base("author", {"new.txt": "mine\n"}, pusher="reviewer")
    assert not may_approve()


@both_forges
def test_an_edit_inside_a_merge_drops_the_mergers_earlier_approval(may_approve, run, hub):
    assert may_approve()
    hub.merge_base("reviewer", {"new.txt": "mine\n"})
    assert "commit of this pull request" in run().why_not["reviewer"]


@both_forges
def test_an_edit_inside_a_merge_drops_the_approval_of_what_it_edits(run, hub):
    hub.push({POLICY: "version: 1\n"})
    run("untouched")
    hub.review("reviewer")
    assert run().exit == 0
    hub.merge_base("author", {POLICY: "version: 1\nmode: advisory\n"})
    assert "given before" in run().why_not["reviewer"]


def test_a_comparison_that_may_be_cut_off_proves_nothing(may_approve, hub):
    hub.push({f"many/{n}": "text\n" for n in range(300)})
    hub.merge_base("reviewer", {"z.txt": "mine\n"})
    assert not may_approve()


@gitlab_only
@pytest.mark.parametrize("merged", [{}, {"a.txt": text(OURS, (19, "mine\n"))}])
def test_a_file_whose_patch_is_withheld_is_read(may_approve, hub, merged):
    hub.too_large.add("a.txt")
    hub.merge_base("reviewer", merged)
    assert may_approve() is (not merged)


@both_forges
def test_files_that_the_base_left_alone_are_not_read(may_approve, hub):
    hub.push({f"many/{n}": "text\n" for n in range(MOST_FILES_READ + 1)})
    hub.merge_base("reviewer")
    assert may_approve()
    assert not [path for _, path in hub.requests if "many/" in path]


def test_a_rebase_that_changes_nothing_adds_nothing(may_approve, hub):
    hub.push_to_base({"b.txt": "newer\n"})
    hub.rebase("reviewer")
    assert may_approve()


def test_a_rebase_does_not_clear_an_earlier_push(may_approve, hub):
    hub.push({"new.txt": "mine\n"}, by="author", pusher="reviewer")
    hub.push_to_base({"b.txt": "newer\n"})
    hub.rebase("reviewer")
    assert not may_approve()


def test_a_rebase_that_undoes_the_base_is_an_edit(may_approve, hub):
    hub.push_to_base({"a.txt": text(THEIRS)})
    hub.rebase("reviewer")
    assert not may_approve()
