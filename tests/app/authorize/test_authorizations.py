"""Changes by hand that someone authorized."""

import pytest

from tests.support.emergencies import POLICY
from tests.support.forges import both_forges
from tests.support.plans import plan, resource, rule
from tests.support.reasons import assert_decided
from tests.support.stories import GROUP, closing, group, in_state, opened
from tests.support.trail import event

OWNED = POLICY + "owner: network\n"


@pytest.fixture
def team(team):
    team.policy(POLICY)
    return team


@both_forges
def test_it_is_recorded_in_the_name_that_the_forge_gives(team, hub, tmp_path):
    claimed = hub.dispatch_environment(tmp_path, by="reviewer") | {
        "GITHUB_ACTOR": "admin",
        "GITLAB_USER_LOGIN": "admin",
    }
    assert "authorized by reviewer" in team.authorize(env=claimed).stdout
    [record] = team.records("authorization")
    assert (record.account, record.reason, record.tickets) == ("reviewer", "The VPN is down", ("INC-7",))
    assert (record.items[0].resource, (record.window.end - record.window.start).seconds) == ("sg-0a1b", 4 * 3600)


@both_forges
def test_only_a_person_whom_the_policy_allows_and_only_from_the_form(team, hub, tmp_path):
    claimed = hub.dispatch_environment(tmp_path, by="admin") | {
        "GITHUB_ACTOR": "reviewer",
        "GITLAB_USER_LOGIN": "reviewer",
    }
    for environment, said in [
        (claimed, "admin may not authorize"),
        (hub.push_environment(tmp_path, by="reviewer"), "by hand"),
        (hub.schedule_environment(tmp_path, by="reviewer"), "by hand"),
        (hub.dispatch_environment(tmp_path, by="reviewer", branch="feature"), "does not run on main"),
        ({"GITHUB_TOKEN": hub.TOKEN}, "only the forge can say"),
    ]:
        result = team.authorize(env=environment)
        assert (result.exit, said in result.stderr) == (2, True), result.stderr
    assert team.records("authorization") == []


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--window=13h"], "max_window of 12h"),
        (["--window=tonight"], "not a length of time"),
        (["--ticket= "], "needs its ticket"),
        (["--attribute=the port"], "an attribute is a name"),
        ([f"--reason={'a' * 2001}"], "up to 2,000"),
        (["--reason=simulated-workflow-token"], "credentials"),
        (["--stack=simulated-workflow-token"], "credentials"),
    ],
)
def test_a_form_that_is_filled_in_wrongly(team, arguments, said):
    assert said in team.authorize(*arguments).stderr
    assert team.records("authorization") == []


def test_nobody_may_unless_the_policy_says_who(team):
    team.policy("")
    assert "lets nobody authorize" in team.authorize().stderr


def test_an_address_needs_its_stack_where_there_are_several(team):
    team.policy(POLICY + "stacks: {'.': [], other: []}")
    assert "Name the stack" in team.authorize(f"--resource={GROUP}").stderr
    assert team.authorize(f"--resource={GROUP}", "--stack=other").exit == 0
    assert team.check(opened(22), None, "--expect=").exit == 3
    assert team.authorize(f"--resource={GROUP}", "--stack=.").exit == 0
    assert team.check(opened(22), None, "--expect=").exit == 0


CODIFIED = plan(resource(GROUP, group(), group(22), code={"ingress": {"constant_value": group(22)["ingress"]}}))


@pytest.mark.parametrize("made", [opened(22), CODIFIED], ids=["kept", "codified"])
def test_within_the_window_it_needs_no_approval_and_afterwards_it_does(team, made):
    team.authorize("--resource= Sg-0a1b ", "--attribute=Ingress, egress", "--value=Tcp 22 from 0.0.0.0/0")
    _, result = team.open(made)
    assert (result.exit, result.only["status"], result.only["decided_by"]) == (0, "authorized", ["reviewer"])
    [record] = team.records("authorization")
    assert f"record `{record.id}`" in result.files["markdown"]
    assert team.records("decision")[-1].items[0].basis == record.id
    team.at("2026-01-05T13:01:00")
    assert team.open(made)[1].exit == 3


def test_once_absorbed_it_is_open_again_after_the_window(team):
    team.merge(in_state())
    team.authorize()
    assert team.apply(opened(22), in_state(22)).exit == 0
    assert team.open(in_state(22))[1].only["status"] == "authorized"
    team.at("2026-01-05T13:01:00")
    assert team.open(in_state(22))[1].only["status"] == "needs_approval"


def test_it_covers_only_its_resource_and_attribute(team):
    team.authorize("--resource=sg-other")
    team.authorize("--attribute=tags")
    assert_decided(team.open(opened(22))[1], 3, unmet={"serious-drift"}, notice="has matched nothing")
    team.authorize()
    both = plan(resource(GROUP, group(name="a"), group(22, name="b"), code={}))
    assert_decided(team.open(both)[1], 3, unmet={"serious-drift"})


def test_only_a_star_covers_a_deletion(team):
    gone = plan(resource(GROUP, group(), None, group()))
    team.authorize()
    assert "emergency-revert" not in team.open(gone)[1].only["rules"]
    team.authorize("--attribute=*")
    assert "emergency-revert" in team.open(gone)[1].only["rules"]


def test_it_lifts_no_block(team):
    team.policy(POLICY + "rules: [{name: never, when: {kind: drift}, block: Not here.}]")
    team.authorize()
    assert_decided(team.open(opened(22))[1], 1, blocks={"never"})


@pytest.mark.parametrize(
    ("policy", "approver", "exit"),
    [
        (OWNED, "admin", 3),
        (OWNED, "reviewer", 0),
        (OWNED, "second-reviewer", 0),
        (POLICY + "owner: second-reviewer", "second-reviewer", 0),
        (POLICY, "second-reviewer", 3),
        (POLICY, "admin", 0),
    ],
)
def test_a_revert_needs_the_authorizer_or_the_owner(team, policy, approver, exit):
    team.policy(policy)
    team.authorize()
    result = team.open(closing(22), approver)[1]
    assert_decided(result, exit, unmet={"emergency-revert"} if exit else set(), approvers={approver})


def test_afterwards_a_revert_is_routine(team):
    team.authorize()
    team.at("2026-01-05T13:01:00")
    result = team.open(closing(22), "second-reviewer")[1]
    assert_decided(result, 0, approvers={"second-reviewer"}, notice="It has ended")


def test_the_authorizer_can_take_their_own_fix_back(team):
    team.authorize()
    pull, result = team.open(closing(22), "second-reviewer", author="reviewer")
    assert "The authorizer may instead comment" in result.files["markdown"]
    pull.comment("reviewer", "gate approve: The VPN is back")
    assert team.check(None, pull).exit == 0


def test_a_pull_request_that_passed_before_cannot_undo_it_at_the_apply(team):
    team.merge(closing(22), "second-reviewer")
    team.authorize("--after")
    result = team.verify(closing(22))
    assert_decided(
        result,
        3,
        unmet={"drift-on-target", "serious-drift", "emergency-revert"},
        notice="its approvals do not meet the policy",
    )


def given(result):
    return [one["given"] for one in result.only["authorizations"]]


def test_one_made_after_the_change_says_so(team):
    team.authorize("--after")
    _, result = team.open(opened(22))
    assert given(result) == ["after"]
    assert "authorized by `reviewer`, after the change" in result.files["markdown"]


def test_the_ledger_can_show_that_it_came_after(team):
    team.open(opened(22))
    team.authorize()
    assert given(team.open(opened(22))[1]) == ["after"]


def test_it_cannot_cover_drift_that_is_days_old(team):
    team.open(opened(22))
    team.at("2026-01-07T09:00:00")
    team.authorize()
    assert_decided(team.open(opened(22))[1], 3, unmet={"serious-drift"}, notice="has matched nothing")


@pytest.mark.parametrize(("hour", "expected"), [(8, ["after"]), (10, ["before"])])
def test_so_can_the_audit_log(team, hour, expected):
    logs = {"id": "/app", "name": "/app", "arn": "arn:aws:logs:us-east-1:123456789012:log-group:/app"}
    made = plan(
        resource(
            "aws_cloudwatch_log_group.a", logs | {"retention_in_days": 365}, logs | {"retention_in_days": 7}, code={}
        ),
        timestamp="2026-01-05T11:00:00Z",
    )
    change = event("logs", "PutRetentionPolicy", hour, logGroupName="/app", retentionInDays=7)
    team.here.write("../trail/a.json", {"Records": [change]})
    team.authorize("--resource=/app", "--attribute=retention_in_days")
    team.at("2026-01-05T11:30:00")
    assert given(team.check(made, None, "--audit-log=../trail")) == expected


def test_a_correction_withdraws_it(team):
    team.authorize()
    [record] = team.records("authorization")
    assert team.here.gate("ledger", "correct", record.id, "--reason=Wrong group", "--withdraw", *team.ledger).exit == 0
    assert team.open(opened(22))[1].exit == 3
    assert team.records("authorization") == [record]


def test_the_guard_holds_on_a_pull_request_that_has_seen_older_drift(team):
    def made(*ports):
        return plan(resource(GROUP, group(description="a"), group(*ports, description="b"), group(description="a")))

    pull, _ = team.open(made())
    team.at("2026-01-08T03:00:00")
    team.authorize()
    team.check(made(22), pull)
    pull.review("second-reviewer")
    result = team.check(None, pull)
    assert (result.exit, result.only["authorizations"][0]["only"]) == (3, ["ingress"])


@pytest.mark.parametrize("actions", [["update"], ["delete", "create"]])
def test_the_guard_holds_once_it_is_absorbed_beside_older_drift(team, actions):
    team.merge(opened(8080), "second-reviewer")
    team.apply(opened(8080), in_state(8080))
    team.at("2026-01-08T03:00:00")
    team.authorize()
    fixed = plan(resource(GROUP, group(8080), group(8080, 22), code={}))
    team.merge(fixed)
    team.apply(fixed, in_state(8080, 22))
    undoing = plan(resource(GROUP, live=group(8080, 22), planned=group(8080), actions=actions))
    _, result = team.open(undoing, "second-reviewer")
    assert [one["rule"] for one in result.report["requirements"] if not one["met"]] == ["emergency-revert"]


def test_nobody_is_named_for_what_they_did_not_authorize(team):
    team.authorize("--attribute=description")
    _, result = team.open(plan(resource(GROUP, group(description="a"), group(22, description="b"), code={})))
    assert "<br>only `description` was authorized by `reviewer`" in result.files["markdown"]


def test_a_name_that_fits_several_resources_authorizes_none(team):
    made = plan(
        *(
            resource(address, {"id": "payments", "policy_name": "a"}, {"id": "payments", "policy_name": "b"}, code={})
            for address in ("aws_ecs_cluster.a", "aws_s3_bucket_policy.a")
        )
    )
    assert "give the ARN or address" in team.authorize("--resource=payments", "--attribute=*").stderr
    team.authorize("--resource=payments", "--attribute=policy_name")
    _, result = team.open(made)
    assert ({one["status"] for one in result.findings}, "fits several" in result.stdout) == ({"reported"}, True)
    team.authorize("--resource=arn:aws:s3:::payments", "--attribute=*")
    assert [one["type"] for one in team.open(made)[1].findings if one["authorizations"]] == ["aws_s3_bucket_policy"]


def test_the_authorizer_can_approve_the_rest_of_an_apply(team):
    pull = team.merge(in_state())
    team.authorize()
    pull.comment("reviewer", f"gate approve {team.verify(closing(22)).report['code']}: The VPN is back")
    assert_decided(team.verify(closing(22)), 0, approvers={"reviewer"}, statuses={"drift": "approved"})


def test_a_new_port_does_not_make_an_old_one_young(team):
    team.open(opened(3389))
    team.at("2026-01-12T03:00:00")
    team.authorize()
    pull, _ = team.open(opened(3389, 22))
    assert team.check(None, pull).exit == 3
    pull.merge()
    assert team.verify(opened(3389, 22)).exit == 3
    assert team.open(opened(22))[1].only["status"] == "authorized"


@pytest.mark.parametrize(
    ("planned", "guarded"), [(group(), True), (None, True), (group(22, description="Web"), False)], ids=repr
)
def test_a_fix_is_guarded_once_a_refresh_has_put_it_in_the_state(team, planned, guarded):
    team.policy(OWNED)
    team.authorize()
    made = plan(resource(GROUP, live=group(22), planned=planned))
    pull, result = team.open(made, "admin")
    needs = [one["rule"] for one in result.report["requirements"]]
    assert (result.exit, "emergency-revert" in needs) == (3 if guarded else 0, guarded)
    assert ("reviewer authorized a change by hand (INC-7" in result.stdout) == guarded
    pull.review("reviewer")
    assert team.check(made, pull).exit == 0
    pull.merge()
    assert team.verify(made).exit == 0
    team.at("2026-01-06T09:00:00")
    assert team.open(made, "admin")[1].exit == 0


DESCRIBED = {"id": "sg-0a1b", "ingress": [rule(443, "10.0.0.0/8"), rule(22, "0.0.0.0/0", description="INC-7")]}


@pytest.mark.parametrize(
    ("sides", "guards"),
    [
        ((group(22, tags={"A": "a"}), group(22, tags={"A": "b"}), None), 1),
        ((group(22), group(22, 8080), group(8080)), 1),
        ((group(), group(22), group()), 1),
        ((group(), group(22), None), 1),
        ((group(), group(22), DESCRIBED), 0),
        ((group(22), group(22), DESCRIBED), 0),
    ],
)
def test_other_drift_neither_lifts_nor_doubles_the_guard(team, sides, guards):
    team.authorize()
    needs = [one["rule"] for one in team.open(plan(resource(GROUP, *sides)))[1].report["requirements"]]
    assert needs.count("emergency-revert") == guards


def test_a_harmless_entry_is_guarded_beside_other_drift_in_its_list(team):
    team.authorize("--resource=aws_autoscaling_group.a", "--attribute=tag")
    base, fix, other = ({"key": key, "value": "x", "propagate_at_launch": True} for key in ("base", "fix", "other"))
    sides = ({"id": "a", "tag": tags} for tags in ([base, fix], [base, fix, other], [base, other]))
    needs = team.open(plan(resource("aws_autoscaling_group.a", *sides)))[1].report["requirements"]
    assert "emergency-revert" in {one["rule"] for one in needs}


def test_a_secret_that_was_rotated_by_hand_is_guarded(team):
    team.merge(plan())
    team.authorize("--resource=/db", "--attribute=value")
    sides = {"live": {"id": "/db", "value": "rotated"}, "planned": {"id": "/db", "value": "leaked"}}
    made = plan(resource("aws_ssm_parameter.db", **sides, marks={"value": True}))
    assert [one["rule"] for one in team.open(made)[1].report["requirements"]] == ["emergency-revert"]
    assert team.verify(made).exit == 3


def test_a_bare_name_covers_nothing_where_two_regions_have_it(team):
    def logs(region):
        own = {"id": "/app", "arn": f"arn:aws:logs:{region}:123456789012:log-group:/app"}
        sides = own | {"retention_in_days": 365}, own | {"retention_in_days": 1}
        return resource(f"aws_cloudwatch_log_group.{region[:2]}", *sides, code={})

    team.authorize("--resource=/app", "--attribute=retention_in_days")
    assert team.open(plan(logs("us-east-1")))[1].exit == 0
    result = team.open(plan(logs("us-east-1"), logs("eu-west-1")))[1]
    assert (result.exit, "fits several resources" in result.stdout) == (3, True)
    team.merge(plan(logs("eu-west-1")), "admin")
    pull = team.merge(plan(logs("us-east-1")))
    both = plan(logs("us-east-1"), logs("eu-west-1"))
    refused = team.verify(both)
    assert refused.exit == 3
    pull.comment("admin", f"gate approve {refused.report['code']}: Both are meant.")
    assert {one["outcome"] for one in team.verify(both).report["items"]} == {"accepted", "approved"}


def test_a_byte_that_is_no_text_is_named_as_that(team):
    result = team.authorize("--resource=sg-\udcff")
    assert (result.exit, "not UTF-8" in result.stderr, team.records("authorization")) == (2, True, [])
