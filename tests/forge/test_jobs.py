"""What the gate knows about its own job: from the variables, and from the forge."""

import subprocess
import sys

import msgspec
import pytest

from gate.forge.detect import find_repository, pipeline_commit, provenance
from gate.forge.interface import ForgeError, Starter
from gate.model.record import Provenance
from tests.support.forges import both_forges, gitlab_only, on_gitlab


def starter(environment, name=None):
    return find_repository(environment, name, None).started_by()


def test_outside_a_pipeline_there_is_no_job():
    variables = {"GITHUB_REPOSITORY": "acme/infra", "GITHUB_SHA": "a" * 40}
    assert (provenance(variables), pipeline_commit(variables)) == (Provenance(), None)


@both_forges
def test_jobs_of_the_default_branch(hub, tmp_path):
    merged = hub.merge()
    for start in (hub.push_environment, hub.schedule_environment, hub.dispatch_environment):
        environment = start(tmp_path)
        job = provenance(environment)
        assert (job.default_branch_code, job.ref, job.started_by) == (True, "refs/heads/main", "admin")
        assert job.forge == ("gitlab" if on_gitlab(hub) else "github")
        assert job.url.endswith(f"/{hub.runs[-1].id}")
        assert pipeline_commit(environment) == ("acme/infra", merged)
    assert hub.requests == []


@both_forges
def test_another_branch_and_a_tag_named_like_the_default_branch_are_not_its_code(hub, tmp_path):
    hub.tag("main")
    for where in ({"branch": hub.BRANCH}, {"tag": "main"}):
        assert not provenance(hub.dispatch_environment(tmp_path, **where)).default_branch_code


@pytest.mark.parametrize(
    ("event", "expected"),
    [
        ("pull_request", False),
        ("pull_request_review", False),
        ("pull_request_target", True),
        ("issue_comment", True),
        ("workflow_run", True),
        ("deployment", False),
    ],
)
def test_github_events(hub, tmp_path, event, expected):
    assert provenance(hub.environment(tmp_path, event)).default_branch_code is expected


def test_github_jobs_that_only_look_like_the_default_branch(hub, tmp_path):
    def of(ref, repository="acme/infra"):
        return {"GITHUB_REF": ref, "GITHUB_WORKFLOW_REF": f"{repository}/{hub.WORKFLOW}@{ref}"}

    target = hub.environment(tmp_path, "pull_request_target")
    for environment in (
        hub.merge_group_environment(tmp_path, [hub]),
        hub.environment(tmp_path) | of("refs/heads/main"),  # a pull request that closes by merging
        target | of("refs/heads/release"),  # an older server runs the base branch's file
        target | of("refs/heads/main", "acme/required"),
        hub.push_environment(tmp_path) | of("refs/heads/x@refs/heads/main"),
        hub.push_environment(tmp_path) | {"GITHUB_EVENT_PATH": str(tmp_path)},
    ):
        assert not provenance(environment).default_branch_code


@gitlab_only
def test_merge_request_and_child_pipelines_are_not_the_default_branchs_code(hub, tmp_path):
    for environment in (
        *(hub.environment(tmp_path, event) for event in ("detached", "merged_result", "merge_train")),
        hub.push_environment(tmp_path) | {"CI_PIPELINE_SOURCE": "parent_pipeline"},
        hub.push_environment(tmp_path) | {"CI_COMMIT_BRANCH": "", "CI_DEFAULT_BRANCH": ""},
    ):
        assert not provenance(environment).default_branch_code


@both_forges
@pytest.mark.parametrize("odd", ["", " ", "\udcff", "a\0b", "9" * 5000])
def test_odd_variables_still_give_a_record(hub, tmp_path, odd):
    environment = hub.push_environment(tmp_path)
    for name in environment:
        changed = environment | {name: odd}
        assert msgspec.json.decode(msgspec.json.encode(provenance(changed)), type=Provenance) == provenance(changed)
        assert (pipeline_commit(changed) is None) or name not in ("GITHUB_SHA", "CI_COMMIT_SHA")


@both_forges
def test_provenance_loads_no_client(hub, tmp_path):
    code = (
        f"import sys; from gate.forge.detect import provenance; provenance({hub.push_environment(tmp_path)!r});"
        "print(*{'github', 'gitlab', 'requests'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []


@both_forges
def test_the_forge_names_who_used_the_form_whatever_the_variables_say(hub, tmp_path):
    claimed = dict.fromkeys(("GITHUB_ACTOR", "GITHUB_TRIGGERING_ACTOR", "GITLAB_USER_LOGIN"), "admin")
    environment = hub.dispatch_environment(tmp_path, by="reviewer") | claimed
    hub.push_to_base({"later.tf": ""})
    assert starter(environment) == Starter("reviewer", person=True, by_hand=True, branch="main", running=True)
    hub.runs[-1].rerun_by = "author"
    assert starter(environment).login == "author"


@both_forges
def test_pushes_schedules_and_bots(hub, tmp_path):
    assert not starter(hub.push_environment(tmp_path)).by_hand
    assert not starter(hub.schedule_environment(tmp_path)).by_hand
    assert not starter(hub.dispatch_environment(tmp_path, by="deploy[bot]")).person
    assert starter(hub.environment(tmp_path)).branch is None


@both_forges
def test_a_tag_is_no_branch(hub, tmp_path):
    assert starter(hub.dispatch_environment(tmp_path, branch=hub.BRANCH)).branch == hub.BRANCH
    hub.tag("v1")
    assert starter(hub.dispatch_environment(tmp_path, tag="v1")).branch is None
    hub.git.tags["main"] = hub.head
    environment = hub.dispatch_environment(tmp_path, tag="main")
    assert starter(environment).branch is None
    del hub.git.tags["main"]
    assert starter(environment).branch is None


def test_a_finished_run_and_a_token_that_cannot_read_runs(hub, tmp_path):
    environment = hub.dispatch_environment(tmp_path)
    hub.runs[-1].running = False
    assert not starter(environment).running
    hub.actions_readable = False
    with pytest.raises(ForgeError, match="actions: read"):
        starter(environment)


@both_forges
def test_nobody_is_proven_outside_a_job_or_for_another_repository(hub, tmp_path):
    environment = hub.dispatch_environment(tmp_path)
    with pytest.raises(ForgeError, match="nobody can be proven"):
        starter(environment | {"GITHUB_RUN_ID": "", "CI_JOB_TOKEN": ""})
    with pytest.raises(ForgeError, match="acme/other"):
        starter(environment, "acme/other")
