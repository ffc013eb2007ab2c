"""The edges of deciding, with no forge behind it."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from gate.decision.decide import decide
from gate.decision.rules import mismatch
from gate.model.memory import Memory, safe_use
from gate.model.policy import Group, Policy, Require, Rule, SafeEntry, Selector, When
from gate.model.report import Attribute, Attribution
from gate.model.review import PullRequest, Review, Reviewing, display_name
from tests.support.deciding import NO_ACCEPTANCES, RUN, SHOWN, Directory, report_of

WRITERS, OWNERS = Group("writers", permission="write"), Group("codeowners", codeowners=True)
APPROVAL = Review("reviewer", True, "approved", RUN.time, "Agreed.")
SIZE = Selector("size")


def policy_of(require, **settings):
    return Policy(origin="", digest="", rules=(Rule("all", When(), require),), **settings)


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
    ("owners", "permission", "met"),
    [
        ("@@owner", "admin", False),
        ("@@owners @@maintainers", "maintain", False),
        ("@@owner @@developer", "write", True),
    ],
)
def test_of_the_roles_that_own_a_file_the_lowest_is_enough(owners, permission, met):
    found = requirement(Require(OWNERS), forge="gitlab", codeowners=f"* {owners}")
    assert (found.approvers, found.met) == (Group("codeowners", permission=permission), met)


def attribute(**fields):
    return Attribute(path="size", summary="", severity="medium", **fields)


@pytest.mark.parametrize("kind", ["drift", "absorbed"])
@pytest.mark.parametrize(("maker", "matches"), [("human", True), ("unattributable", True), ("automation", False)])
def test_a_rule_on_who_made_it_looks_at_every_attribute(kind, maker, matches):
    parts = (
        attribute(attribution=Attribution("attributed", actor="human")),
        attribute(attribution=Attribution("unattributable")),
    )
    finding = replace(report_of("a", ["keeps"]).findings[0], kind=kind, attributes=parts)
    assert (mismatch(When(attribution=(maker,)), finding, set()) is None) == matches


def test_an_expression_sees_the_stack():
    [change] = report_of("a", ["plain"]).changes
    assert mismatch(When(expression=lambda item: item["stack"] == "a"), change, set()) is None


def growing(names, per_day, uses=(), run=RUN, selector=SIZE, **values):
    report = report_of("a", ["plain"])
    grown = replace(report.changes[0], attributes=(replace(attribute(live=1, planned=2), **values),))
    changes = tuple(replace(grown, address=name, digest=name) for name in names)
    entry = SafeEntry(name="grow", allow="increase", selector=selector, up_to=2, per_day=per_day)
    policy, memory = policy_of(Require(WRITERS), safe=(entry,)), Memory(safe={"grow": dict(uses)})
    decision = decide(replace(report, changes=changes), policy, NO_ACCEPTANCES, None, run, memory=memory)
    return [address for one in decision.requirements for address in one.changes]


def test_each_safe_change_passes_until_the_days_limit():
    assert (growing("abc", per_day=None), growing("abc", per_day=2)) == ([], ["c"])


def test_a_pull_request_that_passed_yesterday_uses_none_of_today():
    assert growing("ab", 1, {safe_use(1, "a", "a"): SHOWN.date()}) == []


@pytest.mark.parametrize(("day", "waiting"), [(RUN.time, ["b"]), (SHOWN, ["a", "b"])], ids=["today", "yesterday"])
def test_outside_a_pull_request_a_resource_counts_once_each_day(day, waiting):
    uses = {safe_use(None, "a", "a"): day.date(), safe_use(None, "a", "other"): RUN.time.date()}
    assert growing("ab", 1, uses, replace(RUN, pull_request=None)) == waiting


@pytest.mark.parametrize(
    "other",
    [
        {"path": "depth"},
        {"hidden": True},
        {"live": 2},
        {"planned": 3},
        {"selector": Selector("size", type="acme_other")},
        {"selector": Selector("size", address="b")},
    ],
    ids=str,
)
def test_only_the_listed_increase_is_safe(other):
    assert growing("a", None, **other) == ["a"]


def test_a_change_that_needs_nobody_uses_none_of_the_safe_list():
    report = report_of("a", ["plain"])
    report = replace(report, changes=(replace(report.changes[0], attributes=(attribute(live=1, planned=2),)),))
    entry = SafeEntry(name="grow", allow="increase", selector=SIZE, up_to=2, per_day=1)
    decision = decide(report, policy_of(None, safe=(entry,)), NO_ACCEPTANCES, None, RUN)
    assert (decision.outcome, decision.notices) == ("pass", ())


@pytest.mark.parametrize(("forge", "met"), [("gitlab", True), ("github", False)])
def test_only_on_gitlab_can_an_owner_without_a_slash_be_a_group(forge, met):
    assert requirement(Require(OWNERS), replace(APPROVAL, login="lead"), forge=forge, codeowners="* @acme").met == met


@pytest.mark.parametrize(("index", "outcome"), list(enumerate(["needs_approval", "pass", "pass", "needs_approval"])))
def test_only_further_instances_up_to_the_ceiling_are_safe(index, outcome):
    report = report_of("a", ["plain"])
    report = replace(report, changes=(replace(report.changes[0], action="create", address=f"acme_thing.a[{index}]"),))
    entry = SafeEntry(name="grow", allow="increase", selector=Selector("count"), up_to=3)
    assert decide(report, policy_of(Require(WRITERS), safe=(entry,)), NO_ACCEPTANCES, None, RUN).outcome == outcome
