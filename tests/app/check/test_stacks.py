"""Many stacks, one decision."""

import json

import pytest

from tests.support.forges import both_forges, on_gitlab
from tests.support.plans import CASES, plan, recorded_case, resource
from tests.support.reasons import assert_decided

POLICY = ".gate/policy.yml"
STACKS = "version: 1\nstacks: {envs/prod: [modules/**], envs/test: [modules/**]}\n"


def stacks(result):
    return [one["name"] for one in result.report["stacks"]]


@pytest.mark.parametrize("given", [["envs"], ["envs/*"], ["**/plan.json"], ["envs/prod/plan.json", "envs/"]], ids=str)
def test_folders_and_patterns_name_stacks_by_path(here, given):
    here.use_case("needle", "envs/prod")
    here.use_case("untouched", "envs/test")
    here.write("envs/test/.terraform/plan.json", "stale")
    assert stacks(here.check(None, *given)) == ["envs/prod", "envs/test"]


def test_plans_that_share_a_folder_are_named_by_their_files(here):
    here.write("plans/prod.json", plan())
    here.write("plans/settings.json", {"colour": "blue"})
    assert stacks(here.check(None, "plans")) == ["plans/prod"]
    here.write("plans/control-plane.json", plan())
    assert stacks(here.check(None, "plans")) == ["plans/control-plane", "plans/prod"]
    here.write("plans/failed.json", "")
    assert "failed.json cannot be judged" in here.check(None, "plans").stderr


@pytest.mark.parametrize("tree", ["live/out", "../elsewhere"])
def test_terragrunts_tree_is_named_by_its_units(here, monkeypatch, tree):
    here.write("live/prod/logs/main.tf", (CASES / "retention-ignored/main.tf").read_text())
    here.write(f"{tree}/prod/logs/tfplan.json", recorded_case("retention-ignored"))
    if tree.startswith(".."):
        monkeypatch.chdir(here.root / "live")
    result = here.check(None, str(here.root / tree))
    assert (stacks(result), result.findings[0]["location"]["file"]) == (["live/prod/logs"], "live/prod/logs/main.tf")


@pytest.mark.parametrize(("given", "said"), [("envs", "holds no plan"), ("envs/*/plan.json", "no file matches")])
def test_finding_no_plan_is_an_error(here, given, said):
    here.write("envs/prod/main.tf", "")
    assert said in here.check(None, given).stderr


@pytest.fixture
def report(run, here):
    """A matrix job."""

    def report(stack, case):
        here.use_case(case, stack)
        return run(None, stack, "--report-only", f"--output=json=reports/{stack}/report.json")

    return report


@pytest.fixture
def decide(run):
    return lambda *arguments, **variables: run(None, "reports/**/*.json", *arguments, command="decide", **variables)


@both_forges
def test_matrix_reports_make_one_comment_and_an_approval_needs_no_plan(report, decide, run, hub, here):
    report("envs/prod", "port-opened-reverted")
    report("envs/test", "secret-changed")
    assert hub.comments == []
    together = run(None, "envs", "--no-publish")
    for file in here.root.glob("envs/*/*"):
        file.unlink()
    result = decide()
    assert (result.exit, result.findings, result.report["requirements"]) == (
        3,
        together.findings,
        together.report["requirements"],
    )
    hub.review("reviewer")
    assert (decide().exit, len(hub.comments)) == (0, 1)
    assert "CANARY" not in "".join(file.read_text() for file in here.root.glob("reports/**/*.json"))


@both_forges
def test_a_stack_that_did_not_report_is_not_a_pass(report, decide, hub):
    hub.base_files[POLICY] = STACKS
    hub.push({"envs/test/main.tf": "# edited\n"})
    assert report("envs/test", "untouched").exit == decide().exit == 0
    assert "did not report: envs/prod" in decide("--expect", '["envs/test", "./envs/prod/"]').stderr
    hub.push({"modules/a/main.tf": "# edited\n"})
    assert report("envs/test", "untouched").exit == 0
    assert "did not report: envs/prod" in decide().stderr
    assert "could not evaluate" in hub.comments[0].body


@both_forges
def test_a_pull_request_that_affects_no_stack_gets_an_explicit_pass(decide, hub):
    hub.push({"README.md": "Words.\n"})
    assert "nothing says that no stack is affected" in decide().stderr
    assert decide("--expect", "[]").exit == 0
    hub.base_files[POLICY] = STACKS
    assert decide().exit == 0
    assert "This change affects no stack." in hub.comments[0].body
    assert on_gitlab(hub) or hub.statuses[-1].description == "Passed: no stack is affected"
    hub.push({POLICY: "version: 1\n"})
    assert decide().exit == 3


@both_forges
def test_a_report_is_for_one_commit_base_and_policy(report, decide, hub):
    for change, said in (
        (lambda: hub.push({"a.txt": "a"}), "another commit or base branch"),
        (lambda: setattr(hub, "base", "release"), "another commit or base branch"),
        (lambda: hub.base_files.update({POLICY: "version: 1\nhide_values: true"}), "masking"),
    ):
        report("envs/prod", "untouched")
        change()
        assert said in decide().stderr


def test_rules_may_change_between_the_report_and_the_decision(report, decide, hub):
    report("envs/prod", "untouched")
    hub.base_files[POLICY] = "version: 1\nrules: [{name: freeze, when: {action: create}, block: Frozen.}]"
    assert_decided(decide(), 1, blocks={"freeze"})


def test_a_plan_older_than_the_policy_allows_needs_a_new_one(report, decide, hub, at):
    hub.base_files[POLICY] = "version: 1\nmax_plan_age: 36 hours"
    report("envs/prod", "untouched")
    at("2026-01-06")
    assert decide().exit == 0
    at("2026-01-07")
    assert "older than the policy's max_plan_age" in decide().stderr


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (lambda data: data | {"schema_version": 2}, "later version"),
        (lambda data: data | {"findings": "none"}, "not a Drift Gate report"),
        (lambda data: data | {"stacks": []}, "no run of the gate writes"),
        (lambda data: data | {"stacks": data["stacks"] * 2}, "two reports are for the stack"),
        (lambda data: data | {"findings": data["findings"] * 2}, "the same id"),
        (lambda data: data | {"findings": [data["findings"][0] | {"id": "$(x)\n```"}]}, "no run of the gate writes"),
        (lambda data: recorded_case("secret-changed"), "is a plan"),
        (lambda data: json.dumps(data)[:500], "cut off"),
        (lambda data: "[" * 100_000, "not a Drift Gate report"),
    ],
)
def test_a_report_is_untrusted(report, decide, here, hub, edit, said):
    here.write("reports/envs/prod/report.json", edit(report("envs/prod", "table-destroyed").report))
    result = decide()
    assert (result.exit, hub.statuses[-1].state) == (2, "error")
    assert said in result.stderr


def test_a_reports_own_verdict_counts_for_nothing(report, decide, here, hub):
    hub.push({POLICY: "version: 1\n"})
    data = report("envs/prod", "table-destroyed").report
    findings = [one | {"status": "approved"} for one in data["findings"] if one["kind"] != "policy_change"]
    here.write("reports/envs/prod/report.json", data | {"decision": "pass", "requirements": [], "findings": findings})
    assert [one["status"] for one in decide().findings] == ["needs_approval"] * 2


def test_a_stored_report_of_format_1_is_still_read(here, request):
    result = here.gate("decide", str(request.config.rootpath / "tests/samples/report-v1.json"), "--format=json")
    assert (result.exit, result.only["summary"]) == (3, "ingress: tcp 22 from 0.0.0.0/0 added")


@both_forges
def test_two_hundred_stacks_make_one_readable_comment_and_no_more_calls(run, hub, here):
    def calls(count):
        for number in range(count):
            days = ({"retention_in_days": n} for n in (365, 7, 365))
            created = [resource(f"aws_sns_topic.t{n}", planned={"name": f"{number}"}) for n in range(10)]
            here.write(f"envs/s{number:03}/plan.json", plan(resource("aws_cloudwatch_log_group.a", *days), *created))
        run(None, "envs")
        hub.review("reviewer")
        hub.requests.clear()
        assert run(None, "envs").exit == 0
        return len(hub.requests)

    few = calls(1)
    assert calls(200) <= few + 2
    [comment] = hub.comments
    first_screen = comment.body.partition("\n")[2].partition("### Details")[0]
    assert "and 199 alike in `envs/s000`" in first_screen
    assert "200 stacks, 200 with findings" in first_screen
    assert len(first_screen.splitlines()) < 15


def test_a_unit_is_found_wherever_terragrunt_ran(here):
    here.write("live/prod/db/terragrunt.hcl", "")
    here.write("../out/prod/db/tfplan.json", plan())
    assert stacks(here.check(None, "../out")) == ["live/prod/db"]


def test_code_that_no_stack_claims_is_not_no_stack(decide, hub):
    hub.base_files[POLICY] = STACKS
    hub.push({"envs/new/main.tf": "# new\n"})
    assert "No stack claims envs/new/main.tf" in decide().stderr
    hub.push({POLICY: STACKS.replace("envs/test", "envs/new")})
    assert "did not report: envs/new" in decide().stderr


def test_a_stack_can_be_removed_with_its_entry(decide, hub):
    hub.base_files |= {POLICY: STACKS, "envs/test/main.tf": "# old\n"}
    hub.push({"envs/test/main.tf": None, POLICY: "version: 1\nstacks: {envs/prod: []}\n"})
    assert decide().only["kind"] == "policy_change"


def test_a_report_only_job_reads_no_reviews(report, hub):
    report("envs/prod", "needle")
    assert len(hub.requests) <= 7
