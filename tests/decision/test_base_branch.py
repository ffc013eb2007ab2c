"""A pull request cannot loosen its own gate, and there is always a way forward."""

import pytest

from tests.support.forges import both_forges
from tests.support.plans import CASES, plan, resource
from tests.support.reasons import assert_decided

POLICY = ".gate/policy.yml"
ADVISORY = "version: 1\nmode: advisory\n"


@pytest.mark.parametrize("file", [POLICY, "ci/gate.yml"])
@both_forges
def test_the_policy_comes_from_the_base_branch(run, hub, here, file):
    hub.base_files[file] = "version: 1\n"
    hub.push({file: ADVISORY})
    here.write(file, ADVISORY)
    result = run("table-destroyed", "--policy", file)
    assert (result.exit, result.report["mode"]) == (3, "enforce")
    assert result.kinds == [("destroy", "aws_dynamodb_table.orders"), ("policy_change", file)]
    assert "edited" in [one["summary"] for one in result.findings]


@both_forges
def test_a_link_does_not_move_the_policy_out_of_the_repository(run, hub, here, tmp_path):
    hub.base_files["gate.yml"] = "version: 1\n"
    (tmp_path / "outside.yml").write_text(ADVISORY)
    (here.root / "gate.yml").symlink_to(tmp_path / "outside.yml")
    assert_decided(run("table-destroyed", "--policy", "gate.yml"), 3, unmet={"destroy"})
    result = run(None, "--policy", str(tmp_path / "outside.yml"))
    assert (result.exit, result.report["mode"]) == (0, "advisory")


@both_forges
def test_a_named_policy_that_is_nowhere_is_an_error(run):
    assert "is not on the base branch" in run("untouched", "--policy", "typo.yml").stderr


@both_forges
def test_the_pull_request_that_installs_the_gate_runs_under_the_default(run, hub):
    hub.push({POLICY: ADVISORY})
    result = run("untouched")
    assert (result.exit, result.report["record"]["policy"]["origin"]) == (3, "built-in default")
    assert result.only["summary"] == "added"
    hub.review("reviewer")
    assert run().exit == 0
    hub.push({POLICY: ADVISORY + "hide_values: true\n"})
    assert run().exit == 3


@both_forges
def test_moving_the_policy_away_is_a_policy_change(run, hub):
    hub.base_files[POLICY] = "version: 1\n"
    hub.rename(POLICY, "old.yml")
    assert (run("untouched").only["summary"]) == "deleted"


@both_forges
def test_a_pull_request_that_breaks_the_policy_is_blocked(run, hub):
    hub.push({POLICY: "version: 1\nmod: advisory\n"})
    result = run("untouched")
    assert result.exit == 1
    assert "policy.yml:2: 'mod' is not a known key" in result.only["summary"]


@both_forges
def test_an_admin_can_approve_the_repair_of_a_broken_policy(run, hub):
    hub.base_files[POLICY] = "version: 1\nmod: advisory\n"
    assert "An admin can approve a repair" in run("untouched").stderr
    hub.push({POLICY: ADVISORY})
    run()
    hub.review("reviewer")
    assert run().why_not == {"reviewer": "has no admin access"}
    hub.review("admin")
    assert run().exit == 0
    hub.push({"main.tf": "# more\n"})
    assert run().exit == 2


def test_more_files_than_github_lists_may_hide_a_policy_change(run, hub):
    hub.push({f"-/{number}": "a" for number in range(3001)})
    assert run("untouched").only["kind"] == "policy_change"


@both_forges
def test_ignore_changes_on_a_control_needs_approval_only_when_added(run, hub):
    code = (CASES / "retention-ignored/main.tf").read_text()
    quiet = plan(resource("aws_cloudwatch_log_group.audit", live={"retention_in_days": 365}))
    hub.base_files["main.tf"] = code
    hub.push({"main.tf": code + "# edited\n"})
    assert run(quiet, code=code).only["status"] == "reported"
    hub.base_files["main.tf"] = code.replace("[retention_in_days]", "[tags]")
    assert (run().only["traits"], run().exit) == (["added"], 3)


@pytest.mark.parametrize(
    ("base", "row", "probable"),
    [
        ("", {}, True),
        ('resource "aws_dynamodb_table" "a" {\n}\n', {}, False),
        ("", {"previous_address": "aws_dynamodb_table.old"}, False),
        ('resource "aws_dynamodb_table" "a" {{{', {}, False),
    ],
    ids=["new block", "old block", "moved", "unreadable"],
)
@both_forges
def test_a_new_block_that_is_replaced_is_a_probable_import(run, hub, base, row, probable):
    code = '# The table\nresource "aws_dynamodb_table" "a" {\n}\n'
    hub.base_files["main.tf"] = base
    hub.push({"main.tf": code})
    rekeyed = {"live": {"hash_key": "a"}, "planned": {"hash_key": "b"}, "actions": ["delete", "create"]}
    finding = run(plan(resource("aws_dynamodb_table.a", **rekeyed, row=row)), code=code).only
    assert (finding["kind"], finding["severity"]) == ("destroy", "critical" if probable else "high")
    assert ("probably imported" in finding["summary"]) == probable
    hub.review("reviewer")
    assert run().exit == 0


@both_forges
def test_a_new_module_call_is_a_new_block(run, hub, here):
    table = 'resource "aws_dynamodb_table" "a" {\n}\n'
    here.write("store/main.tf", table)
    hub.base_files["store/main.tf"] = table
    hub.push({"main.tf": 'module "store" {\n}\n'})
    replaced = resource("module.store.aws_dynamodb_table.a", live={"id": "a"}, actions=["delete", "create"])
    assert "probable_import" in run(plan(replaced), code='module "store" {\n}\n').only["traits"]


def test_advisory_mode_does_not_let_a_broken_policy_in(run, hub):
    hub.base_files[POLICY] = ADVISORY
    hub.push({POLICY: "version: 1\nmod: enforce\n"})
    assert_decided(run("untouched"), 1, blocks={"invalid-policy"})


def test_environments_that_miss_a_stack_cannot_merge_and_can_be_repaired(run, hub):
    slip = "version: 1\nenvironments: {production: envs/prd}\n"
    hub.push({POLICY: slip})
    assert_decided(run("untouched", "--stack", "envs/prod"), 1, blocks={"invalid-policy"})
    hub.base_files[POLICY] = slip
    hub.push({POLICY: slip.replace("prd", "prod")})
    run(None, "--stack", "envs/prod")
    hub.review("admin")
    assert_decided(run(None, "--stack", "envs/prod"), 0, approvers={"admin"}, notice="an admin decides on this repair")


def test_a_pull_request_that_lists_a_broken_key_is_blocked(run, hub):
    hub.push({".gate/policy.yml": 'version: 1\nledger: {keys: ["-----BEGIN PUBLIC KEY----- ..."]}'})
    result = run(plan())
    assert (result.exit, "not a P-256 public key" in result.only["summary"]) == (1, True)
