"""Who is the same person, who owns code, and when an approval is just too early."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from gate.decision.codeowners import dialect_of
from gate.decision.decide import decide
from gate.model.policy import Require
from gate.model.review import PullRequest, Review, Reviewing, display_name
from tests.support.acceptances import ACCEPTED, ID, SECURITY, accept, kept
from tests.support.approvals import opened, policy
from tests.support.deciding import NO_ACCEPTANCES, OWNERS, RUN, SHOWN, WRITERS, Directory, policy_of, report_of
from tests.support.forges import gitlab_only
from tests.support.plans import plan, resource
from tests.support.reasons import TOO_EARLY, assert_decided


def test_an_author_with_capitals_cannot_approve(run, hub, tmp_path):
    hub.permissions["Author-Two"] = "write"
    pull = hub.open_pull(author="Author-Two", changes={"a": "b"})
    run(opened(22), env=pull.environment(tmp_path))
    pull.review("Author-Two")
    assert run(env=pull.environment(tmp_path)).why_not == {"Author-Two": "the author cannot approve"}


def test_a_reviewer_with_capitals_counts_until_they_add_a_commit(run, hub):
    policy(hub, "{users: lead}")
    hub.permissions["Lead"] = "write"
    run(opened(22))
    hub.review("Lead")
    assert run().exit == 0
    hub.push({"a": "b"}, by="Lead")
    assert run().why_not == {"Lead": "added or rewrote a commit of this pull request"}


def test_a_request_for_changes_alone_is_no_approval_that_failed(run, hub):
    run(opened(22))
    hub.review("reviewer", "CHANGES_REQUESTED")
    assert run().why_not == {}


def test_comments_and_reviews_are_weighed_in_the_order_of_time(run, hub):
    hub.base_files[".gate/policy.yml"] = "version: 1\napprove_by_comment: LEAD"
    hub.permissions["Lead"] = "write"
    run(opened(22))
    hub.comment("Lead", "gate approve: Agreed.")
    assert_decided(run(), 0, approvers={"Lead"})
    hub.review("Lead", "CHANGES_REQUESTED")
    assert_decided(run(), 3, why_not={"Lead": "requested changes afterwards"})
    hub.comment("Lead", "gate approve: Agreed after all.")
    assert_decided(run(), 0, approvers={"Lead"})


def test_an_approval_in_the_second_of_publication_does_not_count(run, hub):
    run(opened(22))
    hub.now = hub.comments[0].updated_at - timedelta(seconds=1)
    hub.review("reviewer")
    assert_decided(run(), 3, why_not={"reviewer": TOO_EARLY})


def test_where_only_a_finding_has_a_hidden_value_an_approval_covers_the_diff(run, hub):
    sides = ({"value": one} for one in ("old-secret", "new-secret"))
    hub.base_files[".gate/policy.yml"] = "version: 1\nrules: [{name: a, when: {kind: drift}, require: {from: writers}}]"
    run(plan(resource("acme_secret.a", *sides, marks={"value": True}), resource("acme_vm.a", {"size": 1}, {"size": 2})))
    hub.review("reviewer")
    assert_decided(run(), 0, approvers={"reviewer"})
    hub.push({"values.txt": "two\n"})
    assert_decided(run(), 3, why_not={"reviewer": TOO_EARLY})


def test_only_an_approval_of_kept_drift_runs_out(run, hub, at):
    run(opened(22))
    hub.review("reviewer")
    at("2026-03-01")
    assert (run().only["status"], run().only["accepted_until"]) == ("approved", None)
    run(opened(22, other=[resource("aws_s3_bucket_acl.b", {"acl": "private"}, {"acl": "public-read"}, code={})]))
    hub.review("reviewer")
    assert "lasts 14 days" in run().stdout


@gitlab_only
@pytest.mark.parametrize(
    ("group", "owners", "exits"),
    [
        ("", "@@Maintainers", [3, 0]),
        ("", "@@owner @@developer", [0, 0]),
        ("", "@@owner", [3, 3]),
        (", permission: maintain", "@@owner", [3, 0]),
    ],
)
def test_a_role_can_own_code(run, hub, group, owners, exits):
    policy(hub, f"{{codeowners: true{group}}}")
    hub.base_files["CODEOWNERS"], hub.permissions["second-reviewer"] = f"* {owners}", "maintain"
    assert run(opened(22)).report["requirements"][0]["cannot_check"] == []
    for login, exit in zip(("reviewer", "second-reviewer"), exits, strict=True):
        hub.review(login)
        assert run().exit == exit


@pytest.mark.parametrize("others", ["users: reviewer", "teams: acme/network"])
def test_admins_do_not_stand_in_where_the_group_names_others(run, hub, others):
    policy(hub, f"{{codeowners: true, {others}}}")
    hub.teams["acme/network"], hub.teams_readable = {"reviewer": "active"}, True
    run(opened(22))
    hub.review("admin")
    assert run().why_not == {"admin": "not one of them"}


@pytest.mark.parametrize(
    ("owner", "said"), [("a@example.com", "the code owner a@example.com"), ("@acme/hidden", "the team acme/hidden")]
)
def test_a_code_owner_who_cannot_be_looked_up_is_pointed_out(run, hub, owner, said):
    policy(hub, "{codeowners: true}")
    hub.base_files["CODEOWNERS"] = f"* {owner} @reviewer"
    [problem] = run(opened(22)).report["requirements"][0]["cannot_check"]
    assert said in problem
    hub.review("admin")
    assert run().exit == 3


@pytest.mark.parametrize(
    ("when", "applies"),
    [("min_severity: high", True), ("type: aws_vpc", True), ("kind: destroy", False), ("action: update", False)],
)
def test_an_unseen_acceptance_needs_the_rules_that_could_match_drift(run, hub, here, when, applies):
    hub.base_files[".gate/policy.yml"] = SECURITY.replace("kind: drift, min_severity: high", when)
    accept(here, ID)
    hub.push({ACCEPTED: (here.root / ACCEPTED).read_text()})
    assert ("security-drift" in run(plan()).only["rules"]) == applies


def test_adding_an_acceptance_leaves_the_standing_ones_in_force(run, hub, here):
    accept(here, run(kept(22)).only["id"])
    hub.base_files[ACCEPTED] = (here.root / ACCEPTED).read_text()
    accept(here, ID)
    hub.push({ACCEPTED: (here.root / ACCEPTED).read_text()})
    assert {one["kind"]: one["status"] for one in run().findings} == {
        "drift": "accepted",
        "policy_change": "needs_approval",
    }


def test_an_acceptance_that_cannot_apply_is_not_recorded_as_given(run, hub, here):
    accept(here, run(kept(22)).only["id"])
    hub.push({ACCEPTED: (here.root / ACCEPTED).read_text()})
    run(opened(22))
    hub.review("reviewer")
    result = run()
    assert (result.findings[0]["status"], result.findings[0]["disposition"]) == ("approved", "revert")
    assert "does not apply: it covers a visible value that the apply leaves alone" in result.files["text"]


APPROVAL = Review("reviewer", True, "approved", RUN.time, "Agreed.")


def requirement(require, review=APPROVAL, **facts):
    facts = {"contributors": frozenset(), "codeowners": "", "diff_digest": "", "directory": Directory()} | facts
    pull = PullRequest("acme/estate", 1, "author", "main", "a")
    published = {}
    reviewing = Reviewing(pull=pull, reviews=(review,), published=published, **facts)

    def decided():
        return decide(report_of("a", ["plain"]), policy_of(require), NO_ACCEPTANCES, reviewing, RUN).requirements[0]

    published[decided().fingerprint] = SHOWN
    return decided()


@pytest.mark.parametrize(("seconds", "met"), [(0, False), (1, True)])
def test_a_reason_must_be_written_after_the_findings_were_shown(seconds, met):
    review = replace(APPROVAL, reason_time=SHOWN + timedelta(seconds=seconds))
    assert requirement(Require(WRITERS, reason=True), review).met == met


@pytest.mark.parametrize(("name", "met"), [("First", False), ("Second", True)])
def test_a_commit_that_bears_the_approvers_name_rules_them_out(name, met):
    contributors = frozenset([display_name("First")])
    assert requirement(Require(WRITERS), replace(APPROVAL, name=name), contributors=contributors).met == met


@pytest.mark.parametrize(
    ("forge", "owners", "admitted"),
    [
        ("gitlab", "@@developer", ["reviewer"]),
        ("gitlab", "@@owners @@maintainers", ["lead", "admin"]),
        ("gitlab", "@@owner @@developer", ["reviewer", "admin"]),
        # GitHub cannot read the line, so the admins stand in.
        ("github", "@@developer @lead", ["admin"]),
    ],
)
def test_a_role_that_owns_a_file_takes_in_no_other(forge, owners, admitted):
    def counts(login):
        return requirement(Require(OWNERS), replace(APPROVAL, login=login), forge=forge, codeowners=f"* {owners}").met

    assert list(filter(counts, ("reviewer", "lead", "admin"))) == admitted


@pytest.mark.parametrize(
    ("text", "forge"),
    [("* @a # @@owner", "github"), ("[ab].tf @a", "github"), ("* @@owner", "gitlab"), ("[Data] @a\n*.tf", "gitlab")],
)
def test_sections_and_roles_show_that_codeowners_is_gitlabs(text, forge):
    assert dialect_of(text) == forge


@pytest.mark.parametrize(("forge", "met"), [("gitlab", True), ("github", False)])
def test_only_on_gitlab_can_an_owner_without_a_slash_be_a_group(forge, met):
    assert requirement(Require(OWNERS), replace(APPROVAL, login="lead"), forge=forge, codeowners="* @acme").met == met
