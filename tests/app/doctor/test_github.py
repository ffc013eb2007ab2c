import pytest

from tests.simulators.github_settings import Ruleset, statuses
from tests.support.plans import ROOT
from tests.support.set_ups import EVERYTHING, ROLE

WORKFLOW = ".github/workflows/drift-gate.yml"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("      statuses: write # the status\n", "", "lacks `statuses: write`"),
        ("pull-requests: write", "pull-requests: read", "lacks `pull-requests: write`"),
        ("      id-token: write", "      #", "lacks `id-token: write`"),
        ("  pull_request:\n", "  pull_request:\n    paths: [app/**]\n", "skips some pull requests"),
        (
            "  pull_request:\n",
            "  pull_request:\n    branches: [release/*]\n",
            "does not run for a pull request to main",
        ),
        ("  pull_request:\n", "  pull_request_target:\n", "does not run for a pull request to main"),
        ("  pull_request_review:\n", "  issues:\n", "No review starts the gate"),
        ("drift-gate@main", "drift-gate@v9", "has no action at v9"),
        ("acme/drift-gate@", "acme/drift-gate-copy@", "acme/drift-gate-copy does not exist"),
        ("          keep: ", "          key: Network\n          keep: ", "`gate/network` is not required"),
    ],
)
def test_a_workflow_that_was_edited(set_up, old, new, words):
    set_up.init().edit(WORKFLOW, old, new)
    set_up.assert_fails(words)


def test_a_scan_with_a_ledger_must_read_pull_requests(set_up):
    set_up.init("--scan", "--ledger").edit(".github/workflows/drift-gate-scan.yml", "pull-requests: read", "")
    set_up.assert_fails("lacks `pull-requests: read`")


def test_a_workflow_that_is_not_yaml_is_disabled_or_was_saved_on_windows(set_up, hub):
    text = set_up.init().hub.base_files[WORKFLOW]
    hub.base_files[WORKFLOW] = text.replace("\n", "\r\n").encode("utf-8-sig")
    set_up.assert_fails()
    set_up.settings.disabled = {WORKFLOW}
    set_up.assert_fails("gh workflow enable drift-gate.yml")
    hub.base_files[WORKFLOW] = text + "\n\t: ["
    set_up.assert_fails("not a valid workflow", "No workflow runs the gate")


def test_a_workflow_of_the_first_release_is_well(set_up, hub):
    text = (ROOT / "tests/samples/pipelines-v1/drift-gate.yml").read_text()
    set_up.init().hub.base_files[WORKFLOW] = text.replace("OWNER/", "acme/")
    assert set_up.run("--repo=acme/infra").exit_code == 0


def test_a_workflow_that_runs_the_command_gets_the_repositorys_default_permissions(set_up, hub):
    steps = "[{run: pip install .}, {run: 'gate check plan.json'}]"
    set_up.init().hub.base_files[WORKFLOW] = f"on: [pull_request, pull_request_review]\njobs: {{a: {{steps: {steps}}}}}"
    set_up.assert_fails("lacks `pull-requests: write`, `statuses: write`")
    set_up.settings.default_permissions = "write"
    set_up.assert_fails()


def test_a_ledger_on_a_branch_needs_a_token_that_pushes(set_up):
    set_up.init("--ledger").edit(WORKFLOW, "contents: write", "contents: read")
    set_up.assert_fails("lacks `contents: write`")


def test_an_action_that_is_not_shared(set_up):
    set_up.init().settings.action_access = "none"
    set_up.assert_fails("Settings > Actions > General > Access")


def test_a_variable_may_be_the_organizations_and_must_have_its_form(set_up):
    settings = set_up.init(without="plan_role").settings
    settings.organization_variables = {f"A{number}": "" for number in range(35)} | {"GATE_PLAN_AWS_ROLE": ROLE}
    set_up.assert_fails()
    settings.variables["GATE_PLAN_AWS_ROLE"] = "gate"
    set_up.assert_fails("does not hold the ARN")


def test_classic_protection_will_do(set_up):
    settings = set_up.init("--ledger").settings
    settings.rulesets = []
    settings.classic = {"main": {"contexts": ["gate"], "by_code_owners": True}, "gate-ledger": {}}
    set_up.assert_fails()
    assert any("Admins can merge past it" in text for text in set_up.checks("ok"))
    settings.is_admin = False
    assert any("whether code owners have to review" in text for text in set_up.checks("unchecked"))
    settings.is_admin = True
    settings.classic = {
        "main": {"contexts": ["plan"], "by_code_owners": False},
        "gate-ledger": {"allow_deletions": True},
    }
    set_up.assert_fails("is not required", "without the review of a code owner", "rewrite or delete")


def test_rulesets_that_do_not_hold(set_up):
    settings = set_up.init("--ledger").settings
    _, required, _ = settings.rulesets
    required.bypass = [("RepositoryRole", 4)]
    set_up.assert_fails("Everyone with write access can merge past the status")
    required.active = False
    set_up.assert_fails("is not required")
    settings.rulesets.append(Ruleset("*", {"required_status_checks": statuses("gate")}))
    set_up.assert_fails("turns down the gate's pushes")
    settings.on_free_plan = True
    set_up.assert_fails("GitHub Free")


def test_a_merge_queue_must_start_the_gate(set_up):
    set_up.init().settings.rulesets.append(Ruleset("main", {"merge_queue": None}))
    set_up.assert_fails()
    set_up.edit(WORKFLOW, "  merge_group:\n", "")
    set_up.assert_fails("The merge queue does not start the gate")


def test_a_later_line_of_codeowners_takes_an_owner_away(set_up, hub):
    set_up.init().hub.base_files[".github/CODEOWNERS"] += "/.gate/accepted.yml\n"
    set_up.assert_fails("an edit of .gate/accepted.yml.")


def test_environments(set_up):
    environments = set_up.init(*EVERYTHING).settings.environments
    environments["drift-gate-apply"].has_reviewers = True
    set_up.assert_fails()
    environments["drift-gate"].has_reviewers, environments["drift-gate-apply"].branches = True, ["main", "*"]
    set_up.assert_fails("drift-gate has required reviewers", "drift-gate-apply is not limited to main")


def test_the_hardened_layout_keeps_its_key_from_pull_requests(set_up):
    set_up.init("--hardened", *EVERYTHING).assert_fails()
    set_up.settings.secrets["GATE_SIGNING_KEY"] = set_up.key
    set_up.assert_fails("any pull request can read it")


def test_the_single_workflow_that_is_left_beside_the_hardened_layout(set_up, hub):
    set_up.init().init("--hardened").assert_fails("decide under one name")
    del hub.base_files[WORKFLOW]
    set_up.assert_fails()


def test_a_scan_needs_issues_and_for_its_pull_requests_a_token_that_writes(set_up, hub):
    set_up.init("--scan").edit(".github/workflows/drift-gate-scan.yml", "--every 1d", "--every 1d --pull-requests")
    hub.has_issues = False
    set_up.assert_fails("lacks `contents: write`, `pull-requests: write`", "Issues are turned off")
