"""What looks like an entry of the safe list, and still needs a person."""

import pytest
from msgspec.structs import replace

from gate.decision.decide import decide
from gate.model.memory import Memory, safe_use
from gate.model.policy import Require, SafeEntry, Selector
from tests.support.deciding import NO_ACCEPTANCES, RUN, SHOWN, WRITERS, attribute, policy_of, report_of
from tests.support.plans import UNKNOWN, plan, resource
from tests.support.reasons import assert_decided
from tests.support.safe_list import POLICY, service
from tests.support.trail import ACCOUNT, drifted, event, timed

URL = f"https://sqs.us-east-1.amazonaws.com/{ACCOUNT}/a"
REPLACED = ["delete", "create"]


@pytest.fixture
def team(team):
    team.policy(POLICY)
    team.at("2026-01-05T11:00:00")
    return team


def scaled(address="aws_ecs_service.a", attribute="desired_count", planned=4, **options):
    return plan(resource(address, live={attribute: 2}, planned={attribute: planned}, **options))


@pytest.mark.parametrize(
    "made",
    [
        scaled("acme_service.a"),
        scaled(attribute="health_check_grace_period_seconds"),
        scaled(planned="4"),
        scaled(planned=UNKNOWN),
        scaled(marks={"desired_count": True}),
        scaled(planned=2, actions=["update"]),
        scaled(actions=REPLACED),
        plan(resource("aws_ecs_service.a", planned={"desired_count": 2})),
        scaled("aws_rds_cluster_instance.a[1]", "promotion_tier"),
        plan(resource('aws_rds_cluster_instance.a["b"]', planned={"identifier": "a"})),
        plan(
            resource(
                "aws_ecs_service.a",
                {"desired_count": 2, "x": 1},
                {"desired_count": 2, "x": 2},
                {"desired_count": 4, "x": 2},
            )
        ),
    ],
    ids=[
        *("another type", "another number", "text", "not known yet", "hidden", "nothing visible", "replaced", "new"),
        *("an instance that exists", "a keyed instance", "drifted"),
    ],
)
def test_no_increase(team, made):
    result = team.check(made)
    assert (result.exit, team.records("decision")[-1].items[-1].outcome) == (3, "needs_approval")


def test_the_second_instance_is_a_replica(team):
    result = team.check(plan(resource("aws_rds_cluster_instance.a[1]", planned={"identifier": "a"})))
    assert_decided(result, 0, statuses={"change": "safe"})


@pytest.mark.parametrize(
    "rules", ["[]", "[{name: a, when: {}, block: No.}, {name: b, when: {}, require: {from: writers}}]"]
)
def test_what_no_person_could_or_need_approve_does_not_draw_on_it(team, rules):
    team.policy(POLICY.replace("rules:", f"rules: {rules} #"))
    assert "replicas" not in team.check(service(2, 4)).report["record"]["rules_applied"]
    team.policy(POLICY)
    assert "replicas" in team.check(service(2, 4)).report["record"]["rules_applied"]


@pytest.fixture
def patched(team):
    """The status of drift in two attributes that automation changed."""

    def patched(second_by="patcher", actions=None, **planned):
        recorded, live = {"delay_seconds": 0, "max_message_size": 1024}, {"delay_seconds": 5, "max_message_size": 2048}
        queue = drifted("aws_sqs_queue.a", {"id": URL, "url": URL, "name": "a"}, recorded, live)
        queue["change"]["change"]["after"] |= planned
        queue["change"]["change"]["actions"] = actions or ["update"]
        events = [
            event("sqs", "SetQueueAttributes", 8, by, queueUrl=URL, attributes=values)
            for by, values in (("patcher", {"DelaySeconds": "5"}), (second_by, {"MaximumMessageSize": "2048"}))
        ]
        team.here.write("../trail/a.json", {"Records": events})
        findings = team.check(timed(queue), None, "--audit-log=../trail").findings
        return next(one["status"] for one in findings if one["kind"] == "drift")

    return patched


def test_every_attribute_must_be_automations_and_reverted(patched):
    assert patched() == "safe"
    assert patched(second_by="operator") == "needs_approval"
    assert patched(max_message_size=4096) == "needs_approval"
    assert patched(actions=REPLACED) == "needs_approval"


def test_every_attribute_must_be_listed(patched, team):
    team.policy(POLICY.replace("allow: revert", "allow: revert, attribute: delay_seconds"))
    assert patched() == "needs_approval"


def test_an_emergency_fix_is_not_reverted_as_routine(patched, team):
    team.policy(POLICY + "emergency: {from: writers}")
    team.authorize(f"--resource={URL}", "--attribute=*")
    assert patched() == "needs_approval"
    assert team.records("decision")[-1].items[0].rules[-1].name == "emergency-revert"


SIZE = Selector("size")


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


@pytest.mark.parametrize(("index", "outcome"), list(enumerate(["needs_approval", "pass", "pass", "needs_approval"])))
def test_only_further_instances_up_to_the_ceiling_are_safe(index, outcome):
    report = report_of("a", ["plain"])
    report = replace(report, changes=(replace(report.changes[0], action="create", address=f"acme_thing.a[{index}]"),))
    entry = SafeEntry(name="grow", allow="increase", selector=Selector("count"), up_to=3)
    assert decide(report, policy_of(Require(WRITERS), safe=(entry,)), NO_ACCEPTANCES, None, RUN).outcome == outcome
