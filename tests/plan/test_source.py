import json

import pytest

from tests.support.plans import plan, resource

GROUP = "aws_cloudwatch_log_group"


def shortened(address=f"{GROUP}.a"):
    return plan(resource(address, {"retention_in_days": 365}, {"retention_in_days": 7}))


def block(ignored=None):
    lifecycle = f"  lifecycle {{\n    ignore_changes = {ignored}\n  }}\n" if ignored else ""
    return f'# Logs\n\nresource "{GROUP}" "a" {{\n  retention_in_days = var.x\n{lifecycle}}}\n'


@pytest.mark.parametrize(
    "ignored", ["[retention_in_days]", '["retention_in_days"]', "all", "[tags, retention_in_days]"]
)
def test_ignoring_a_control_is_found_with_its_file_and_line(here, ignored):
    result = here.check(shortened(), code=block(ignored))
    drift, risky = result.findings
    assert (drift["effect"], risky["kind"], risky["traits"]) == ("keeps", "risky_suppression", ["hides_drift"])
    assert drift["location"] == risky["location"] == {"file": "main.tf", "line": 3}


@pytest.mark.parametrize("ignored", [None, '[tags["retention_in_days"]]', "[tags]"])
def test_ignoring_something_else_is_no_finding(here, ignored):
    assert here.check(shortened(), code=block(ignored)).only["effect"] == "codifies"


def test_an_ignored_control_without_drift_is_only_reported(here):
    result = here.check(plan(resource(f"{GROUP}.a", live={"retention_in_days": 365})), code=block("all"))
    assert (result.exit, result.only["kind"], result.only["status"]) == (0, "risky_suppression", "reported")


def test_a_windows_file_reads_the_same(here):
    code = block("[retention_in_days]")
    clean = here.check(shortened(), code=code)
    assert here.check(code=code.replace("\n", "\r\n").encode("utf-8-sig")).findings == clean.findings


def test_json_configuration_and_override_files(here):
    body = {"retention_in_days": 365, "lifecycle": {"ignore_changes": ["retention_in_days"]}}
    here.write("a_override.tf.json", json.dumps({"resource": {GROUP: {"a": body}}}))
    result = here.check(shortened(), code=block())
    assert [one["location"]["file"] for one in result.findings] == ["main.tf", "main.tf"]


def test_a_downloaded_module_is_read_and_its_call_is_the_place(here):
    made = shortened(f'module.logs["a.b"].{GROUP}.a')
    made["configuration"]["root_module"]["module_calls"]["logs"]["source"] = "example/logs/aws"
    assert "module.logs was not found" in here.check(made, code='\nmodule "logs" {\n}\n').files["text"]
    here.write(".terraform/modules/modules.json", {"Modules": [{"Key": "logs", "Dir": ".terraform/modules/logs"}]})
    here.write(".terraform/modules/logs/main.tf", block("all"))
    assert [one["location"] for one in here.check().findings] == [{"file": "main.tf", "line": 2}] * 2


def test_code_that_does_not_parse_is_a_visible_gap(here):
    result = here.check(shortened(), code=block("all") + 'resource "CANARY" {{{')
    assert result.only["effect"] == "keeps"
    assert "was not read (line 9 does not parse)" in result.files["markdown"].partition("<details>")[0]
    assert "CANARY" not in result.everything


def test_without_code_the_report_says_so(here):
    result = here.check(shortened())
    assert result.only["effect"] == "keeps"
    assert "The code was not read" in result.files["text"]
