import pytest

from gate.app.doctor.gitlab_rules import holds
from tests.simulators.gitlab_settings import DEVELOPER, MAINTAINER
from tests.support.forges import gitlab_only
from tests.support.set_ups import EVERYTHING

MAIN, OURS = ".gitlab-ci.yml", ".gitlab/drift-gate.yml"
NEVER_RUNS = "The `workflow` rules do not start a merge request's pipeline"


@gitlab_only
@pytest.mark.parametrize(
    ("rules", "state"),
    [
        ("[{if: $CI_COMMIT_BRANCH}]", "failed"),
        ("[{if: '$CI_PIPELINE_SOURCE == \"merge_request_event\"', when: never}, {when: always}]", "failed"),
        ("[{if: '$CI_PIPELINE_SOURCE =~ /^(push|web)$/ || $CI_COMMIT_TAG'}]", "failed"),
        ("[{if: '$CI_COMMIT_TITLE =~ /^wip/i', when: never}, {if: $CI_MERGE_REQUEST_IID}]", "ok"),
        ("[{if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS, when: never}, {when: always}]", "ok"),
        ("[{if: $CI_MERGE_REQUEST_IID, changes: [src/**]}]", "unchecked"),
        ("[{if: '$GITLAB_USER_LOGIN == \"a\"'}]", "unchecked"),
    ],
)
def test_workflow_rules_that_come_from_another_project(set_up, here, rules, state):
    set_up.settings.elsewhere["acme/shared"] = f"workflow: {{rules: {rules}}}"
    here.write(MAIN, "include:\n  - {project: acme/shared, file: ci.yml}\ntest: {script: [make]}\n")
    set_up.init().assert_fails(*[NEVER_RUNS] * (state == "failed"))
    assert len(set_up.checks("unchecked")) == (state == "unchecked")


@gitlab_only
def test_rules_that_init_mended_and_someone_put_back(set_up, here, hub):
    here.write(MAIN, "workflow:\n  rules:\n    - if: $CI_COMMIT_TAG\ntest: {script: [make], only: [tags]}\n")
    set_up.init(*EVERYTHING).assert_fails()
    hub.base_files[MAIN] = (
        hub.base_files[MAIN].replace("- if: $CI_PIPELINE", "# ").replace("- if: $CI_COMMIT_BRANCH", "#")
    )
    set_up.assert_fails(NEVER_RUNS, "the default branch's pipeline", "the emergency form", "a scheduled pipeline")


@gitlab_only
def test_the_projects_own_jobs_that_no_longer_hold_a_merge(set_up, here):
    jobs = {
        "plain": "",
        "tests": "only: [branches]",
        "lint": "rules: [{if: $CI_COMMIT_BRANCH}]",
        "release": "only: [main, tags]",
        "optional": "only: [branches], when: manual",
        "preview": "only: [branches], environment: review",
    }
    here.write(MAIN, "".join(f"{name}: {{script: [make], {rest}}}\n" for name, rest in jobs.items()))
    set_up.init().assert_fails("it lacks tests, lint.")


@gitlab_only
@pytest.mark.parametrize(
    ("addition", "words"),
    [
        ("drift-gate: {allow_failure: true}", "can succeed although the job drift-gate"),
        ("drift-gate: {allow_failure: {exit_codes: [3]}}", "can succeed although the job drift-gate"),
        ("drift-gate: {rules: [{when: manual, allow_failure: true}]}", "can succeed although the job drift-gate"),
        ("drift-gate: {rules: [{if: $CI_COMMIT_TAG}]}", "The job drift-gate is left out"),
        ("drift-gate-plan: {rules: [{if: $CI_COMMIT_TAG}]}", "The job drift-gate-plan is left out"),
        ("drift-gate: {script: ['true']}", "No job runs the gate"),
        ("variables: {GATE_PROJECT: acme/other}", "no project acme/other"),
    ],
)
def test_a_job_that_was_overridden(set_up, hub, addition, words):
    set_up.init().hub.base_files[MAIN] += addition
    set_up.assert_fails(words)


@gitlab_only
def test_skipped_pipelines(set_up):
    set_up.init().settings.project["allow_merge_on_skipped_pipeline"] = True
    set_up.assert_fails("Skipped pipelines are considered successful")


@gitlab_only
@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"protected": True}, "is protected"),
        ({"masked": False}, "is not masked"),
        ({"environment_scope": "production"}, "is not set"),
        ({"value": "revoked"}, "has expired"),
    ],
)
def test_the_tokens_variable(set_up, change, words):
    set_up.init().settings.variables["GITLAB_TOKEN"] |= change
    set_up.assert_fails(words)


@gitlab_only
def test_what_the_token_may_do(set_up, hub):
    settings = set_up.init().settings
    for role, words in (("read", "who is no Developer"), ("maintain", "more than a Developer")):
        hub.permissions[hub.token_login] = role
        set_up.assert_fails(words)
    settings.scopes = ("read_api",)
    set_up.assert_fails("lacks the api scope")
    settings.variables["GITLAB_TOKEN"]["value"] = None
    set_up.assert_fails()
    assert "GitLab hides its value" in set_up.checks("unchecked")[0]


@gitlab_only
def test_a_groups_variables_and_allowlist_count(set_up):
    settings = set_up.init(without="allowlist").settings
    settings.group_variables, settings.variables, settings.group_allowlist = settings.variables, {}, ["acme"]
    assert set_up.run("--repo=acme/infra").exit_code == 0
    settings.role = MAINTAINER
    set_up.assert_fails()
    assert "an Owner of acme" in set_up.checks("unchecked")[0]


@gitlab_only
def test_an_internal_mirror_needs_the_allowlist_if_only_members_see_its_code(set_up):
    mirror = set_up.init(without="allowlist").settings.mirror
    mirror |= {"visibility": "internal", "repository_access_level": "enabled"}
    set_up.assert_fails()
    mirror["repository_access_level"] = "private"
    set_up.assert_fails("does not let this project's jobs fetch it")


@gitlab_only
def test_the_variable_for_exactly_this_environment_wins(set_up, hub):
    variables = set_up.init("--apply").settings.variables
    hub.base_files[MAIN] += "drift-gate-apply: {environment: prod}"
    role = variables.pop("GATE_APPLY_AWS_ROLE") | {"key": "GATE_APPLY_AWS_ROLE"}
    variables["wide"] = role | {"environment_scope": "prod*", "value": "no ARN"}
    set_up.assert_fails("does not hold the ARN")
    variables["exact"] = role | {"environment_scope": "prod"}
    set_up.assert_fails()


@gitlab_only
def test_a_file_that_a_wildcard_includes_needs_an_owner_too(set_up, here, hub):
    here.write(MAIN, "include: [ci/*.yml]\n")
    set_up.init().settings.protected["main"] = {"merge": DEVELOPER, "code_owner_approval_required": True}
    hub.base_files |= {"ci/test.yml": "test: {script: [make]}", "CODEOWNERS": "* @admin\n!/ci/\n"}
    set_up.assert_fails("an edit of ci/test.yml.")


@gitlab_only
def test_protected_branches(set_up, hub):
    protected = set_up.init("--ledger").settings.protected
    protected["m*"] = {"push": DEVELOPER}
    set_up.assert_fails("Every Developer can push")
    protected["m*"] = {"merge": DEVELOPER}
    set_up.assert_fails("Every Developer can merge")
    protected["main"] = {"code_owner_approval_required": True}
    set_up.assert_fails(
        "an edit of .gate/policy.yml, .gate/accepted.yml, .gitlab-ci.yml, .gitlab/drift-gate.yml, CODEOWNERS"
    )
    hub.base_files["CODEOWNERS"] = "* @admin\n"
    protected["gate-*"] = {}
    set_up.assert_fails("may not push to the branch gate-ledger")


@pytest.mark.parametrize(
    ("expression", "answer"),
    [
        ("$A", True),
        ("$EMPTY || $UNSET", False),
        ('$EMPTY == ""', True),
        ("$EMPTY == null", False),
        ("$UNSET == null && ${A} != 'b'", True),
        ('$A == "a" || $A == "b" && $UNSET', True),
        ('($A == "a" || $A == "b") && $UNSET', False),
        ("$A =~ /^A|x\\/y$/i", True),
        ("$A !~ $PATTERN", False),
        ("!$UNSET", True),
        ("$CI_OTHER", None),
        ("$CI_OTHER || $A", True),
        ("$A ==", None),
        ("$A =~ /(/", None),
    ],
)
def test_expressions(expression, answer):
    assert holds(expression, {"A": "a", "EMPTY": "", "PATTERN": "/a/"}) is answer


@gitlab_only
@pytest.mark.parametrize(
    ("owner", "is_invited", "works"),
    [
        ("@@developer", False, True),
        ("@@maintainer", False, False),
        ("@acme/data", False, False),
        ("@acme/data", True, True),
    ],
)
def test_code_owners_whom_gitlab_does_not_count(set_up, here, hub, owner, is_invited, works):
    hub.base_files["CODEOWNERS"] = f"* {owner}\n"
    here.write("CODEOWNERS", hub.base_files["CODEOWNERS"])
    hub.teams["acme/data"], hub.teams_readable = {"reviewer": "active"}, True
    hub.invited[hub.REPOSITORY] = {"acme/data": "write"} if is_invited else {}
    set_up.init().assert_fails(*["codeowners has 0 members"] * (not works))
