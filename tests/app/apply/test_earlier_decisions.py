"""How far an approval, a code, an authorization or the safe list reaches."""

import pytest

from tests.support.forges import both_forges
from tests.support.plans import UNKNOWN, plan, resource
from tests.support.reasons import TOO_EARLY, assert_decided
from tests.support.safe_list import POLICY as SAFE_LIST
from tests.support.safe_list import service
from tests.support.stories import GROUP, closing, created, deleted, existing, group, in_state, opened

EMERGENCY = "emergency: {from: writers}\n"


def accepting(*ids_and_days):
    listed = ", ".join(f"{{id: {id}, owner: network, reason: Bastion, until: {day}}}" for id, day in ids_and_days)
    return f"version: 1\naccepted: [{listed}]"


@pytest.mark.parametrize(("reason", "exit"), [("", 3), ("Reason: a bastion.", 0)])
def test_an_approval_from_elsewhere_counts_only_with_a_reason(team, reason, exit):
    pull, _ = team.open(opened(22))
    pull.review("reviewer", body=reason)
    assert_decided(team.check(None, pull), 0, approvers={"reviewer"})
    assert_decided(team.open(opened(22))[1], exit, statuses={"drift": "needs_approval" if exit else "accepted"})
    team.policy("rules: [{name: serious-drift, require: {from: writers, reason: true}}]")
    assert_decided(team.open(opened(22))[1], exit, statuses={"drift": "needs_approval" if exit else "accepted"})


def test_a_pull_requests_own_approval_is_not_borrowed_back(team):
    pull, _ = team.open(opened(22), "reviewer")
    team.check(in_state(), pull)
    assert_decided(team.check(opened(22), pull), 3, unmet={"serious-drift"}, why_not={"reviewer": TOO_EARLY})


def test_absorbed_drift_is_accepted_only_while_every_part_is(team):
    ids = []
    for made in (opened(22), plan(resource(GROUP, group(22), group(22, 23), code={}))):
        ids += [one["id"] for one in team.open(made)[1].findings if one["kind"] == "drift"]
    team.hub.base_files[".gate/accepted.yml"] = accepting((ids[0], "2026-02-01"))
    assert_decided(team.open(in_state(22, 23))[1], 3, unmet={"serious-drift"}, statuses={"absorbed": "needs_approval"})


def test_an_approval_that_the_comment_did_not_count_covers_no_apply(team):
    pull = team.hub.open_pull(changes={"a": "b"})
    pull.review("admin")
    team.check(deleted("a"), pull)
    pull.review("reviewer")
    team.check(None, pull)
    pull.merge()
    team.policy("rules: [{name: destroy, require: {from: admins}}]")
    assert_decided(team.verify(deleted("a")), 3, unmet={"destroy"}, notice="its approvals do not meet the policy")


def test_an_approver_with_capitals_covers_the_apply(team):
    team.hub.permissions["Lead"] = "write"
    team.merge(deleted("a"), "Lead")
    result = team.verify(deleted("a"))
    assert (result.exit, result.report["code"]) == (0, None)


def test_a_request_for_changes_takes_a_code_back(team):
    pull = team.merge(created("a"))
    pull.comment("reviewer", f"gate approve {team.verify(deleted('b')).report['code']}: Empty.")
    assert team.verify(deleted("b")).report["items"][0]["basis_pull_request"] == pull.number
    pull.review("reviewer", "CHANGES_REQUESTED")
    assert team.verify(deleted("b")).exit == 3


def test_a_solo_maintainer_can_give_the_code(team):
    team.policy("approve_by_comment: Author")
    pull = team.merge(created("a"))
    pull.comment("author", f"gate approve {team.verify(deleted('b')).report['code']}: Empty.")
    assert_decided(team.verify(deleted("b")), 0, approvers={"author"}, statuses={"destroy": "approved"})


@pytest.mark.parametrize(("name", "same"), [("a", True), (UNKNOWN, False)], ids=["known", "not known yet"])
def test_a_code_for_a_value_that_is_not_shown_is_for_one_commit(team, name, same):
    made = plan(
        resource("aws_sns_topic.a", planned={"name": name}, code={"name": {}}),
        resource("aws_sns_topic.b", planned={"name": "b"}),
    )
    pull, _ = team.open(plan())
    codes = [team.verify(made, f"--pr={pull.number}").report["code"]]
    pull.push({"a": "b"})
    codes.append(team.verify(made, f"--pr={pull.number}").report["code"])
    assert (codes[0] == codes[1]) == same


def test_a_code_is_for_one_pull_request_and_any_order(team):
    team.merge(created("a"))
    code = team.verify(created("b", "c")).report["code"]
    assert team.verify(created("c", "b")).report["code"] == code
    team.merge(created("a"))
    assert team.verify(created("b", "c")).report["code"] != code


def test_the_safe_list_covers_no_apply_that_no_pull_request_had(team):
    team.policy(SAFE_LIST)
    pull = team.merge(created("a"), "reviewer")
    result = team.verify(service(2, 4))
    assert (result.exit, [one["rule"] for one in result.report["requirements"]]) == (3, ["changes"])
    pull.comment("reviewer", f"gate approve {result.report['code']}: More traffic.")
    assert team.verify(service(2, 4)).exit == 0


def test_drift_that_no_rule_is_about_needs_a_decision_at_the_apply(team):
    team.merge(plan())
    result = team.verify(plan(resource("acme_vm.a", {"size": 1}, {"size": 2}, code={})))
    assert_decided(result, 3, unmet={"not-covered"}, statuses={"drift": "not_covered"})


def test_accepted_drift_needs_none(team):
    team.hub.base_files[".gate/accepted.yml"] = accepting((team.open(opened(22))[1].only["id"], "2026-02-01"))
    team.here.write(".gate/accepted.yml", team.hub.base_files[".gate/accepted.yml"])
    team.merge(plan())
    assert [one["outcome"] for one in team.verify(opened(22)).report["items"]] == ["accepted"]


def test_absorbed_drift_that_needs_approval_needs_it_at_the_apply(team):
    team.merge(opened(22), "reviewer")
    team.apply(opened(22), in_state(22))
    team.merge(in_state(22))
    team.at("2026-02-20T09:00:00")
    assert team.verify(in_state(22)).exit == 3
    team.policy("rules: [{name: serious-drift, report: true}]")
    assert team.verify(in_state(22)).exit == 0
    team.policy("rules: [{name: a, when: {attribution: unattributable}, block: No.}]")
    assert [one["outcome"] for one in team.verify(in_state(22)).report["items"]] == ["blocked"]


def test_an_authorization_excuses_no_revert_from_the_other_rules(team):
    team.policy(EMERGENCY + "rules: [{name: serious-drift, require: {from: admins}}]")
    team.authorize()
    result = team.open(closing(22), "reviewer")[1]
    assert_decided(result, 3, unmet={"serious-drift"}, why_not={"reviewer": "has no admin access"})


def test_an_authorization_excuses_nothing_that_the_pull_request_itself_does(team):
    team.policy(EMERGENCY)
    assert team.authorize(f"--resource={GROUP}", "--attribute=*").exit == 0
    result = team.open(plan(resource(GROUP, live=group(), planned=group(22))))[1]
    assert (result.exit, result.only["authorizations"], result.only["rules"]) == (3, [], ["weakens"])


def test_an_authorization_ends_with_its_window(team):
    team.policy(EMERGENCY)
    team.authorize()
    team.hub.now = team.records("authorization")[0].window.end
    assert_decided(team.here.check(opened(22), *team.ledger), 3, unmet={"serious-drift"}, notice="It has ended")


@pytest.mark.parametrize(("planned_at", "exit"), [("2026-01-04T09:30:00Z", 0), ("2026-01-04T08:30:00Z", 3)])
def test_the_plans_own_time_can_show_that_drift_is_too_old_to_authorize(team, planned_at, exit):
    team.policy(EMERGENCY)
    team.authorize()
    result = team.open(opened(22, timestamp=planned_at))[1]
    assert_decided(result, exit, statuses={"drift": "needs_approval" if exit else "authorized"})


@pytest.mark.parametrize(
    ("owner", "exit"), [("everyone", 3), ("'@second-reviewer'", 0)], ids=["all writers", "a login"]
)
def test_who_is_an_owner_enough_to_revert_an_emergency_fix(team, owner, exit):
    team.policy(EMERGENCY + f"approvers: {{everyone: {{permission: write}}}}\nowner: {owner}")
    team.authorize()
    result = team.open(closing(22), "second-reviewer")[1]
    assert_decided(result, exit, unmet={"emergency-revert"} if exit else set(), approvers={"second-reviewer"})


def test_the_record_names_the_authorizer_only_where_the_authorization_decided(team):
    team.policy(EMERGENCY)
    team.authorize()
    team.open(opened(22))
    [one] = team.records("decision")[-1].items[0].approvers
    assert (one.login, one.reason) == ("reviewer", "The VPN is down")
    team.open(closing(22))
    entry = team.records("decision")[-1].items[0]
    assert (entry.approvers, entry.rules[-1].name, bool(entry.rules[-1].version)) == ((), "emergency-revert", True)


def test_an_update_of_an_object_that_then_vanished_is_not_reconciled(team):
    made = plan(resource("aws_sns_topic.a", live={"name": "a"}, planned={"name": "b"}))
    team.merge(made)
    assert team.apply(made, plan()).report["outcome"] == "not_reconciled"


def test_drift_that_the_next_plan_still_shows_is_not_cleared(team):
    team.merge(opened(22), "reviewer")
    assert team.apply(opened(22), opened(22)).report["outcome"] == "not_reconciled"


def test_one_kept_attribute_beside_a_revert_is_absorbed(team):
    made = plan(resource(GROUP, group(name="a"), group(22, name="b"), group(name="b"), code={"ingress": {}}))
    team.merge(made, "reviewer")
    assert team.apply(made, plan(resource(GROUP, live=group(name="b"), code={}))).report["outcome"] == "absorbed"


def test_in_a_queue_only_the_finding_that_no_member_had_is_blocked(run, hub, tmp_path):
    hub.push({"a.txt": "a"})
    run(deleted("a"))
    hub.review("reviewer")
    run()
    result = run(deleted("a", "b"), env=hub.merge_group_environment(tmp_path, [hub]))
    assert [(one["status"], one["rules"]) for one in result.findings] == [
        ("reported", []),
        ("blocked", ["merge-queue"]),
    ]
    assert (result.report["enforced_decision"], result.report["record"]["rules_applied"]) == ("block", ["merge-queue"])


@pytest.mark.parametrize(
    ("name", "ignored", "exit"), [("web", "[ingress]", 0), ("other", "[ingress]", 3), ("web", "all", 3)]
)
def test_an_approved_suppression_covers_no_other(team, hub, name, ignored, exit):
    def hiding(name, ignored):
        code = f'resource "aws_security_group" "{name}" {{\n  lifecycle {{\n    ignore_changes = {ignored}\n  }}\n}}\n'
        team.here.write("main.tf", code)
        return code, plan(resource(f"aws_security_group.{name}", live=group(), code={}))

    team.policy("rules: [{name: risky-suppression, when: {kind: risky_suppression}, require: {from: writers}}]")
    code, made = hiding("web", "[ingress]")
    pull = hub.open_pull(changes={"main.tf": code})
    team.check(made, pull)
    pull.review("reviewer")
    team.check(None, pull)
    pull.merge()
    result = team.verify(hiding(name, ignored)[1])
    assert_decided(result, exit, statuses={"risky_suppression": "not_covered" if exit else "approved"})


def test_an_approval_covers_no_other_kept_drift(team):
    pull, _ = team.open(opened(22), "reviewer")
    assert_decided(team.check(opened(3389), pull), 3, unmet={"serious-drift"}, why_not={"reviewer": TOO_EARLY})


def test_an_approval_outlives_a_push_that_changes_no_item(team):
    pull, _ = team.open(opened(22), "reviewer")
    pull.push({"README.md": "Words."})
    assert_decided(team.check(None, pull), 0, approvers={"reviewer"})


def test_a_queue_keeps_the_policys_blocks(run, hub, tmp_path):
    hub.push({"a.txt": "a"})
    run(created("a"))
    hub.base_files[".gate/policy.yml"] = "version: 1\nrules: [{name: frozen, when: {}, block: Not now.}]"
    report = run(env=hub.merge_group_environment(tmp_path, [hub])).report
    assert ([one["rule"] for one in report["blocks"]], report["record"]["rules_applied"][0]) == (["frozen"], "frozen")


def test_a_block_is_not_recorded_as_an_acceptance(team):
    team.hub.base_files[".gate/accepted.yml"] = accepting((team.open(opened(22))[1].only["id"], "2026-02-01"))
    team.open(opened(22))
    entry = team.records("decision")[-1].items[0]
    assert (entry.outcome, entry.action, entry.reason) == ("accepted", "accept", "Bastion")
    team.policy("rules: [{name: never, when: {kind: drift}, block: No.}]")
    finding = team.open(opened(22))[1].only
    assert (finding["status"], finding["disposition"]) == ("blocked", None)


def test_the_record_repeats_the_finding_and_names_who_approved_a_change(team):
    team.policy("rules: [{name: a, when: {action: update}, require: {from: writers}}]")
    finding = team.open(closing(22), "reviewer")[1].only
    entry, change = team.records("decision")[-1].items
    fields = "type", "severity", "summary", "effect"
    assert [getattr(entry, name) for name in fields] == [finding[name] for name in fields]
    assert (entry.cloud_ids, change.summary, change.action) == (("sg-0a1b",), "update", "update")
    assert [one.login for one in change.approvers] == ["reviewer"]


TABLE = resource("aws_dynamodb_table.a", live={"name": "a"}, planned=None)
PASSWORD = plan(
    resource("aws_db_instance.a", live={"password": "old"}, planned={"password": "new"}, marks={"password": True})
)
UPDATES = "rules: [{name: updates, when: {action: update}, require: {from: writers}}]"
WITH_PORT = plan(TABLE, resource(GROUP, group(), group(22), code={}))


def who_approved(result):
    return {one["kind"]: [by["login"] for by in one["approvers"]] for one in result.report["items"]}


@both_forges
def test_an_approval_of_one_item_is_none_of_another_whose_authorization_ended(team):
    team.policy(EMERGENCY)
    pull, _ = team.open(plan(TABLE), "second-reviewer")
    team.authorize()
    assert team.check(WITH_PORT, pull).exit == 0
    pull.merge()
    team.at("2026-01-06T09:00:00")
    result = team.verify(WITH_PORT)
    assert (result.exit, who_approved(result)) == (3, {"drift": [], "destroy": ["second-reviewer"], "change": []})


@pytest.mark.parametrize("room", ["item by item", "only as a whole"])
def test_or_whose_acceptance_ended(any_team, hub, monkeypatch, room):
    if room == "only as a whole":
        monkeypatch.setattr("gate.decision.summary._PACKED_BYTES", 10**6)
    id = any_team.open(opened(22))[1].only["id"]
    pull, _ = any_team.open(plan(TABLE), "second-reviewer")
    hub.base_files[".gate/accepted.yml"] = accepting((id, "2026-01-06"))
    assert any_team.check(WITH_PORT, pull).exit == 0
    pull.merge()
    any_team.at("2026-01-07T09:00:00")
    result = any_team.verify(WITH_PORT)
    assert (result.exit, who_approved(result)["drift"]) == (3, [])


@both_forges
@pytest.mark.parametrize(
    ("between", "exit"), [("a push", 3), ("a pull request", 0), ("a push before it was opened", 0)]
)
def test_what_lands_between_the_decision_and_the_merge_may_change_a_hidden_value(any_team, hub, between, exit):
    any_team.policy(UPDATES)
    if between == "a push before it was opened":
        hub.push_to_base({"main.tf": "changed"})
    pull, _ = any_team.open(PASSWORD, "reviewer")
    if between == "a push":
        hub.push_to_base({"main.tf": "changed"})
    elif between == "a pull request":
        any_team.merge(existing("other"))
    pull.merge()
    result = any_team.verify(PASSWORD)
    assert (result.exit, "landed while its pull request was open" in result.stdout) == (exit, exit == 3)


def test_but_not_one_that_needs_nobody(any_team, hub):
    made = plan(resource("aws_sns_topic.a", planned={"name": "private"}, marks={"name": True}))
    pull, result = any_team.open(made)
    hub.push_to_base({"README.md": "changed"})
    pull.merge()
    assert (result.report["changes"][0]["opaque"], any_team.verify(made).exit) == (True, 0)


@both_forges
def test_an_apply_from_an_older_branch_does_not_revive_a_used_decision(team, tmp_path):
    early, _ = team.open(created("x"))
    team.merge(deleted("old"), "reviewer")
    team.apply(deleted("old"), plan())
    before_the_merge = early.environment(tmp_path)
    result = team.verify(created("x"), env=before_the_merge)
    assert_decided(result, 0, statuses={"change": "covered"}, relies_on={early.number})
    result = team.confirm(existing("x"), env=before_the_merge)
    assert (result.exit, result.report["outcome"]) == (0, "reconciled")
    early.merge()
    assert_decided(team.verify(deleted("old", beside=("x",))), 3, unmet={"destroy", "not-covered"}, relies_on=set())


def test_nor_does_an_outage_of_the_ledger(team, tmp_path):
    team.merge(deleted("old"), "reviewer")
    team.apply(deleted("old"), plan())
    team.merge(created("a"))
    team.folder.rename(tmp_path / "away")
    result = team.verify(deleted("old"), "--override=The store is down")
    assert (result.exit, "no earlier pull request covers anything" in result.stdout) == (3, True)
    assert team.verify(created("a"), "--override=The store is down").exit == 0


@pytest.mark.parametrize("other_lands_first", [True, False])
@pytest.mark.parametrize(("others_plan", "exit"), [(plan(), 0), (PASSWORD, 3), (None, 3)])
def test_a_pull_request_of_another_key_is_gated_if_it_passed(any_team, hub, other_lands_first, others_plan, exit):
    any_team.policy(UPDATES)
    mine, other = (hub.open_pull(changes={f"{name}/main.tf": "text"}) for name in ("db", "web"))
    any_team.check(PASSWORD, mine, "--key=db")
    mine.review("reviewer")
    assert_decided(any_team.check(None, mine, "--key=db"), 0, approvers={"reviewer"})
    if others_plan:
        assert_decided(any_team.check(others_plan, other, "--key=web"), exit, unmet={"updates"} if exit else set())
    for pull in (other, mine) if other_lands_first else (mine, other):
        pull.merge()
    result = any_team.verify(PASSWORD, "--key=db")
    assert_decided(
        result,
        exit,
        statuses={"change": "not_covered" if exit else "approved"},
        notice="passed no gate" if exit else None,
    )


@pytest.fixture
def extended(team, tmp_path):
    """A pull request that was applied while it was open, and has gained a commit since."""
    team.policy(UPDATES)
    pull, _ = team.open(created("a"))
    assert team.verify(created("a"), env=pull.environment(tmp_path)).exit == 0
    pull.push({"main.tf": "more"})
    return pull


@both_forges
def test_what_a_pull_request_gains_after_its_apply_can_be_approved(team, extended):
    team.check(deleted("b"), extended)
    extended.review("reviewer")
    team.check(None, extended)
    extended.merge()
    team.merge(created("c"))
    assert_decided(team.verify(deleted("b")), 0, statuses={"destroy": "approved"}, relies_on={extended.number})


@both_forges
def test_or_else_it_passed_no_gate(team, extended):
    mine, _ = team.open(PASSWORD, "reviewer")
    extended.merge()
    mine.merge()
    result = team.verify(PASSWORD)
    assert_decided(
        result, 3, unmet={"updates"}, notice="a commit that passed no gate landed while its pull request was open"
    )
