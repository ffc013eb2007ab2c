"""The formats that other programs read."""

import json

import jsonschema
import pytest

from tests.support.lab import TOOLS

SARIF_SCHEMA = TOOLS / "npm/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"


def rendered(here, case, format):
    here.use_case(case, "my envs/prod")
    return json.loads(here.gate("check", "my envs", "--format", format).stdout)


@pytest.mark.tools
@pytest.mark.parametrize("case", ["needle", "hostile-tag", "table-destroyed", "import-replaces-in-module", "untouched"])
def test_sarif_fits_its_schema(here, case):
    schema, log = json.loads(SARIF_SCHEMA.read_text()), rendered(here, case, "sarif")
    jsonschema.validate(log, schema, format_checker=jsonschema.FormatChecker())
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(log | {"runs": [{"results": []}]}, schema)


def test_sarif_points_at_the_block(here):
    [result] = rendered(here, "import-replaces-in-module", "sarif")["runs"][0]["results"]
    assert (result["ruleId"], result["level"]) == ("import_replace", "error")
    assert result["message"]["text"].startswith('module.store\\["eu.orders"\\]')
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20envs/prod/modules/store/main.tf"},
        "region": {"startLine": 11},
    }


def test_code_quality_has_one_issue_for_each_finding(here):
    issues = rendered(here, "needle", "codequality")
    assert len({one.pop("fingerprint") for one in issues}) == 101
    assert issues[0] == {
        "description": "aws_security_group.web: ingress: tcp 22 from 0.0.0.0/0 added. The apply reverts it.",
        "check_name": "drift-gate/drift",
        "severity": "critical",
        "location": {"path": "my envs/prod/main.tf", "lines": {"begin": 5}},
    }


def test_the_terraform_report_counts_a_replacement_twice(here):
    assert rendered(here, "import-replaces", "terraform") == {"create": 1, "update": 0, "delete": 1}
