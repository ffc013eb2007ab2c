import pytest

from gate.decision.codeowners import code_owners
from gate.decision.globs import stack_matches
from tests.support.plans import UNKNOWN, plan, resource
from tests.support.reasons import assert_decided

PRODUCTION = """
environments: {production: "envs/prod/**", test: envs/test}
approvers: {platform: {users: [reviewer, second-reviewer]}}
rules:
  - name: production-change
    when: {environment: production, action: [create, update, delete, replace]}
    require: {from: platform, count: 2}
"""


def needs(result):
    return {(one["rule"], one["approvers"]["name"], one["count"]) for one in result.report["requirements"]}


@pytest.mark.parametrize(
    ("stack", "exit"), [("envs/prod", 3), ("envs/prod/eu", 3), ("envs/test", 0), ("envs/prod2", 2)]
)
def test_a_rule_on_plain_changes_by_environment(here, stack, exit):
    here.use_case("untouched", stack)
    result = here.check(None, f"{stack}/plan.json", policy=PRODUCTION)
    assert result.exit == exit
    if exit == 2:
        assert "'envs/prod2' is in none of the environments" in result.stderr


def test_every_matching_rule_applies_and_gives_the_owner(here):
    result = here.check("port-opened-reverted", "--stack", "envs/prod", policy=PRODUCTION)
    assert needs(result) == {
        ("production-change", "platform", 2),
        ("drift-on-target", "writers", 1),
        ("serious-drift", "writers", 1),
    }
    assert (result.only["stack"], result.only["owner"]) == ("envs/prod", "platform")


def test_a_block_wins(here):
    policy = "rules: [{name: keep, when: {kind: destroy, type: 'aws_dynamodb_*'}, block: Ask the data team.}]"
    result = here.check("table-destroyed", policy=policy)
    assert (result.exit, result.only["status"]) == (1, "blocked")
    assert "Ask the data team." in result.files["markdown"]
    assert here.check(policy=policy.replace("dynamodb", "s3")).exit == 3


def test_built_in_rules_are_overridden_by_name(here):
    assert here.check("table-destroyed", policy="rules: [{name: destroy, report: true}]").exit == 0
    assert needs(here.check(policy="rules: [{name: destroy, require: {from: admins}}]")) == {("destroy", "admins", 1)}
    assert needs(here.check(policy="default_approvers: admins")) == {("destroy", "admins", 1)}


def test_no_policy_lifts_an_import_that_replaces(here):
    policy = "mode: advisory\nrules: [{name: fine, when: {kind: import_replace}, report: true}]"
    result = here.check("import-replaces", policy=policy)
    assert result.exit == 1
    assert "blocked in every mode" in result.files["markdown"]


@pytest.mark.parametrize(
    ("case", "enforced", "said"),
    [("import-rewrites", "block", "would be blocked"), ("needle", "needs_approval", "would need approval")],
)
def test_advisory_mode_passes_and_says_so(here, case, enforced, said):
    result = here.check(case, policy="mode: advisory")
    assert (result.exit, result.report["mode"], result.report["enforced_decision"]) == (0, "advisory", enforced)
    top, _, record = result.files["markdown"].partition("Decision record")
    assert f"advisory mode, {said}" in top.splitlines()[0]
    assert f"advisory mode, {said}" in record


def test_a_policy_extends_the_catalog(here):
    made = plan(resource("acme_vault.a", {"sealed": True, "used": 1}, {"sealed": False, "used": 2}))
    assert here.check(made).only["severity"] == "medium"
    policy = "catalog: {acme_vault: {controls: {sealed: {judge: on, severity: critical}}, computed: [used]}}"
    assert here.check(policy=policy).only["summary"] == "sealed turned off"
    # An addition to a shipped type keeps what was shipped.
    result = here.check("port-opened-beside-rule", policy="catalog: {aws_security_group: {computed: [owner_id]}}")
    assert result.only["summary"] == "ingress: tcp 5432 from 0.0.0.0/0 added"


def test_several_stacks_are_one_decision(here):
    here.use_case("untouched", "a")
    here.use_case("import-replaces", "b")
    result = here.check(None, "a/plan.json", "b/plan.json")
    assert (result.exit, result.only["stack"], result.only["location"]["file"]) == (1, "b", "b/main.tf")


@pytest.mark.parametrize(
    ("stack", "pattern", "matched"),
    [(".", ".", True), (".", "**", True), ("a", ".", False), ("x/prod", "prod", False), ("x/prod", "**/prod", True)],
)
def test_stack_patterns(stack, pattern, matched):
    assert stack_matches(stack, (pattern,)) == matched


CODEOWNERS = """
*            @everyone   # a comment
*.tf         @acme/infra @lead
/docs/*      @writer
apps/        @apps
/apps/open
/a\\ b/[x].tf @spaced
!*.tf        @negated
*.tf         not-an-owner
"""


@pytest.mark.parametrize(
    ("file", "owners"),
    [
        ("README.md", ("@everyone",)),
        ("envs/prod/main.tf", ("@acme/infra", "@lead")),
        ("envs/prod/MAIN.TF", ("@everyone",)),
        ("docs/a.md", ("@writer",)),
        ("docs/deep/a.md", ("@everyone",)),
        ("x/apps/main.tf", ("@apps",)),
        ("apps/open/main.tf", ()),
        ("a b/[x].tf", ("@spaced",)),
    ],
)
def test_code_owners(file, owners):
    assert code_owners(CODEOWNERS, file, "github") == ([owners] if owners else [])


SECTIONS = """
* @everyone
[Network][2] @acme/network
*.tf
!/sandbox/
^[Optional] @nobody
*.tf
[Data]
data/tables.tf @@maintainer
/apps @only-a-file
^[data]
*.sql @analyst
"""


@pytest.mark.parametrize(
    ("file", "owners"),
    [
        ("envs/data/tables.tf", [("@everyone",), ("@acme/network",), ("@@maintainer",)]),
        ("sandbox/main.tf", [("@everyone",)]),
        ("apps/README.md", [("@everyone",)]),
        ("report.sql", [("@everyone",), ("@analyst",)]),
    ],
)
def test_code_owners_in_gitlabs_sections(file, owners):
    assert code_owners(SECTIONS, file, "gitlab") == owners


def test_explain_says_why_each_rule_did_or_did_not_apply(here):
    arguments = "--stack", "envs/test", "--explain"
    result = here.check("table-destroyed", *arguments, policy=PRODUCTION)
    assert "Rule production-change does not apply: environment is not production (2 items)" in result.files["text"]
    assert "Rule destroy applies to destroy aws_dynamodb_table.orders" in result.files["text"]
    assert [one["rule"] for one in result.report["explanation"] if one["matched"]] == ["destroy"]
    assert "does not apply" not in here.check(None, *arguments[:2]).everything


def blocking(expression):
    return f"rules:\n  - name: a\n    when:\n      expression: {expression}\n    block: No."


def test_an_expression_reads_a_planned_value(here):
    policy = blocking("item.attributes.exists(a, a.path == 'size' && a.planned.endsWith('xlarge'))")
    assert_decided(here.check(plan(resource("acme_vm.a", planned={"size": "8xlarge"})), policy=policy), 1, blocks={"a"})
    assert_decided(here.check(plan(resource("acme_vm.a", planned={"size": "small"}))), 0, blocks=set())


@pytest.mark.parametrize(
    ("expression", "resource_options"),
    [
        ("item.attributes[0].planned == 'big'", {"planned": {"size": "CANARY"}, "marks": {"size": True}}),
        ("item.attributes[0].planned == 'big'", {"planned": {"size": UNKNOWN}, "code": {"size": {}}}),
        ("item.address > 1", {"planned": {"size": 1}}),
        ("item.address", {"planned": {"size": 1}}),
        ("item.attributes[5].hidden", {"planned": {"size": 1}}),
        ("1 / (size(item.attributes) - 1) == 1", {"planned": {"size": 1}}),
    ],
    ids=["hidden", "unknown", "wrong type", "no boolean", "no such entry", "division by zero"],
)
def test_an_expression_that_fails_is_an_error(here, expression, resource_options):
    result = here.check(
        plan(resource("acme_vm.a", **resource_options)), policy="mode: advisory\n" + blocking(expression)
    )
    assert result.exit == 2
    assert "policy.yml:6: the expression failed on acme_vm.a" in result.stderr
    assert "CANARY" not in result.stderr


def test_an_expression_may_use_the_standard_functions_and_types(here):
    holds = [
        "item.type.contains('vm') && item.type.matches('^acme') && dyn(1) == 1",
        "int('1') == 1 && uint(1) == 1u && double(1) == 1.0 && string(1) == '1' && size(bytes('a')) == 1",
        "timestamp('2026-01-05T00:00:00Z') + duration('1h') > timestamp('2026-01-05T00:00:00Z')",
        "type(item.type) in [string, int, uint, double, bool, bytes, list, map, null_type]",
    ]
    policy = f'rules: [{{name: a, block: No., when: {{expression: "{" && ".join(holds)}"}}}}]'
    result = here.check(plan(resource("acme_vm.a", planned={"size": 1})), policy=policy)
    assert_decided(result, 1, blocks={"a"})
