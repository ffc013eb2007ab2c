import pytest

from tests.support.plans import ROOT
from tests.support.reasons import assert_error

CASE = "version: 1\ncases:\n  - {name: tables, plan: ../plan.json, approvals: [{by: a, permission: read}], %s}\n"


@pytest.mark.parametrize(
    "policy", [one for one in sorted((ROOT / "policies").glob("*.yml")) if ".tests" not in one.name]
)
def test_each_shipped_policy_passes_its_own_cases(here, policy):
    result = here.gate("policy", "test", str(policy.with_suffix(".tests.yml")))
    assert (result.exit, result.stdout.count("ok ") >= 3) == (0, True), result.stdout + result.stderr


@pytest.mark.parametrize(
    ("expectation", "exit", "said"),
    [
        ("expect: needs_approval, rules: [destroy]", 0, "1 passed, 0 failed"),
        ("expect: pass", 1, "FAILED tables: expected pass, got needs_approval"),
        ("expect: pass", 1, "a: has no write access"),
        ("expect: error", 1, "expected error"),
        ("expect: needs_approval, rules: []", 1, "expected the rules [], got ['destroy']"),
        ("expect: pas", 2, "tests.yml:3: 'pas' is not valid for expect. Did you mean 'pass'?"),
    ],
)
def test_a_case_can_fail(here, expectation, exit, said):
    here.check("table-destroyed", policy="mode: advisory")
    here.write(".gate/tests.yml", CASE % expectation)
    result = here.gate("policy", "test")
    assert result.exit == exit
    assert said in result.everything


def test_a_missing_plan_is_not_the_error_that_a_case_expects(here):
    here.write(".gate/policy.yml", "version: 1")
    here.write(".gate/tests.yml", CASE % "expect: error")
    assert_error(here.gate("policy", "test"), "plan.json does not exist")


def test_validate_points_out_a_replaced_built_in_rule(here):
    here.write(".gate/policy.yml", "version: 1\nrules: [{name: destroy, when: {type: aws_s3_bucket}, block: No.}]")
    assert "destroy replaces the built-in rule" in here.gate("policy", "validate").stdout


def test_a_file_of_test_cases_with_none_does_not_pass(here):
    here.write(".gate/policy.yml", "version: 1")
    here.write(".gate/tests.yml", "version: 1\ncases: []")
    assert_error(here.gate("policy", "test"), "cases: List should have at least 1 item")
