import json
from datetime import date

import jsonschema
import pytest
import yaml

from gate.policy.dates import read_date
from gate.policy.load import load_policy
from tests.support.plans import ROOT

RULE = "rules:\n  - name: a\n    when: {kind: drift}\n"


@pytest.mark.parametrize(
    ("policy", "said"),
    [
        ("rule: []", ":2: 'rule' is not a known key. Did you mean 'rules'?"),
        (RULE + "    requires: {from: writers}", ":5: 'requires' is not a known key. Did you mean 'require'?"),
        (RULE + "    require: {from: writer}", ":5: no approvers are called 'writer'. Did you mean 'writers'?"),
        (RULE + "    require: {form: writers}", ":5: 'form' is not a known key. Did you mean 'from'?"),
        (RULE + "    require: {from: writers, count: 0}", ":5: count: Input should be greater than or equal to 1"),
        (RULE + "    require: {from: writers, count: }", ":5: 'count' has no value"),
        (RULE, ":3: rules: a rule needs exactly one of require, block and report"),
        (RULE.replace("drift", "dirft") + "    block: x", ":4: 'dirft' is not valid for kind. Did you mean 'drift'?"),
        (RULE.replace("drift", "[]") + "    block: x", ":4: kind: List should have at least 1 item"),
        (RULE.replace("kind: drift", "environment: prod") + "    block: x", ":4: no environment is called 'prod'"),
        (
            "rules:\n  - {name: weaken, report: true}",
            ":3: 'weaken' needs `when`, unless it overrides a built-in rule. Did",
        ),
        ("rules:\n  - {name: import-replace, report: true}", ":3: the built-in rule 'import-replace' cannot be"),
        ("rules:\n" + "  - {name: weakens, report: true}\n" * 2, ":4: two rules are called 'weakens'"),
        ("approvers: {a: {users: x}}\n" + RULE + "    require: {from: a, count: 2}", ":6: 'a' has only 1"),
        ("approvers:\n  a: {teams: the team}", ":3: teams: 'the team' is not a team"),
        ("approvers:\n  a: {}", ":3: a: this names nobody"),
        ("approvers:\n  a: {users: 'x, y'}", ":3: users: 'x, y' is not a login"),
        ("approve_by_comment: true", ":2: approve_by_comment: 'true' is not a login"),
        ("max_plan_age: 24", ":2: max_plan_age needs a number and a unit"),
        (RULE + "    block: false", ":5: block: 'false' is not a reason"),
        (RULE.replace("drift", "destroy, effect: destroys") + "    block: x", ":4: when: only drift and orphaned"),
        (RULE.replace("kind: drift", "type: 'a_b, c_d'") + "    block: x", ":4: type: 'a_b, c_d' is not a resource"),
        (RULE.replace("kind: drift", "type: aws_dynamodb_tabel") + "    block: x", ":4: 'aws_dynamodb_tabel' looks"),
        (RULE.replace("kind: drift", "stack: '!dev'") + "    block: x", ":4: stack: '!dev' is not a path"),
        (RULE.replace("kind: drift", "expression: item.a ==") + "    block: x", ":4: the expression is not valid CEL"),
        (RULE.replace("kind: drift", "expression: kind == 1") + "    block: x", ":4: the expression uses 'kind'"),
        (
            RULE.replace("kind: drift", "expression: item.type.lower()") + "    block: x",
            ":4: the expression uses 'lower'",
        ),
        ("mode: advisery", ":2: 'advisery' is not valid for mode. Did you mean 'advisory'?"),
        ("mode: enforce\nmode: advisory", ":3: 'mode' is already given on line 2"),
        ("suppress:\n  - {attribute: a, owner: b}", ":3: 'reason' is missing"),
        (
            "suppress:\n  - {attribute: a, owner: b, reason: c, until: 01/02/2027}",
            ":3: until: '01/02/2027' is not clearly",
        ),
        ("catalog:\n  a_b:\n    control: {}", ":4: 'control' is not a known key. Did you mean 'controls'?"),
        ("catalog:\n  a_b:\n    controls: {c: {judge: hihger}}", ":4: 'hihger' is not valid for judge. Did you mean"),
        ("owner: &a [*a]", ":2: YAML aliases are not supported"),
        ("rules:\n\t- a", ":3: this is not valid YAML"),
        ("owner: " + "[" * 50 + "]" * 50, ":2: this is nested more than 32 deep"),
        ("#" * 1_000_001, " is over the limit"),
    ],
    ids=lambda text: text[:40],
)
def test_a_mistake_is_named_with_its_file_and_line(here, policy, said):
    result = here.check("untouched", policy=policy)
    assert result.exit == 2
    assert f".gate/policy.yml{said}" in result.stderr


@pytest.mark.parametrize(("text", "said"), [("", "`version: 1` is missing"), ("version: 2", "reads only `version: 1`")])
def test_the_version_is_required(here, text, said):
    here.write(".gate/policy.yml", text)
    assert said in here.gate("policy", "validate").stderr


def test_a_policy_that_would_be_ignored_is_an_error(here):
    assert "does not exist" in here.check("untouched", "--policy", "missing.yml").stderr
    here.write(".gate/policy.yaml", "version: 1")
    assert "Rename it to .gate/policy.yml" in here.check().stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_scalars_mean_what_was_typed(encoding):
    text = "version: 1\r\nhide_values: no\r\nowner: no\r\napprove_by_comment: [012345670123, '@on', 1.10]\r\nrules:\r\n"
    policy = load_policy("p", text.encode(encoding))
    assert (policy.hide_values, policy.owner) == (False, "no")
    assert policy.approve_by_comment == ("012345670123", "on", "1.10")


@pytest.mark.parametrize(
    "text",
    [
        "2027-01-31",
        "2027/1/31",
        "20270131",
        "31.01.2027",
        "1/31/2027",
        "31 Jan 2027",
        "January 31st, 2027",
        "2027-01-31T09:00:00Z",
    ],
)
def test_dates_in_common_spellings(text):
    assert read_date(text) == date(2027, 1, 31)


def test_a_year_first_date_is_never_day_first():
    assert read_date("2027-02-01") == date(2027, 2, 1)


@pytest.mark.parametrize(
    "text",
    [
        "01/02/2027",
        "January 2027",
        "31 Jan",
        "1/31/27",
        "soon",
        "2027-02-30",
        "2027-31-01",
        "2026-01-01 " + "9" * 32 + "h",
    ],
)
def test_an_unclear_date_is_refused(text):
    with pytest.raises(ValueError, match="YYYY-MM-DD"):
        read_date(text)


def test_the_published_schema_is_current_and_fits_the_shipped_policies(here):
    schema = json.loads((ROOT / "policies/policy.schema.json").read_text())
    assert json.loads(here.gate("policy", "schema").stdout) == schema, "run make schema"
    for file in (ROOT / "policies/strict.yml", ROOT / "tests/samples/policy-v1.yml"):
        jsonschema.validate(json.loads(json.dumps(yaml.safe_load(file.read_text()), default=str)), schema)
        assert here.gate("policy", "validate", str(file)).exit == 0
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"version": 1, "rules": [{"name": "a", "when": {"kind": "dirft"}}]}, schema)


ENVIRONMENTS = "environments: {production: ['**']}\n"
SAFE = "{name: a, allow: revert, per_day: 1}"


@pytest.fixture
def validate(here):
    def validate(text, version="version: 1\n"):
        here.write(".gate/policy.yml", version + text)
        return here.gate("policy", "validate")

    return validate


@pytest.mark.parametrize(
    ("policy", "said"),
    [
        ("approvers: {admins: {permission: write}}", ":2: 'admins' is a built-in group"),
        ("default_approvers: admin", ":2: no approvers are called 'admin'"),
        ("emergency: {from: admin}", ":2: no approvers are called 'admin'"),
        ("emergency: {from: codeowners}", ":2: an emergency has no file"),
        (ENVIRONMENTS + f"safe: [{SAFE}, {SAFE}]", ":3: two rules are called 'a'"),
        (ENVIRONMENTS + f"safe: [{SAFE}]\nrules: [{{name: a, when: {{}}, report: true}}]", ":3: two rules are called"),
        ("safe: [{name: a, allow: revert, per_day: 1, up_to: 2}]", "takes no up_to"),
        ("safe: [{name: a, allow: increase, attribute: count, up_to: 2}]", "`count` needs a type or an address"),
        ("inventory: {managed_elsewhere: [{type: '**', id: '**', owner: a, reason: b}]}", "would cover every resource"),
        (
            "approvers: {a: {users: [lead, Lead]}}\nrules:\n- name: destroy\n  require:\n    from: a\n    count: 2",
            ":7: 'a' has only 1",
        ),
        ("rules:\n- name: destroy\n  require:\n    count: 1\n    from: a", ":6: no approvers are called 'a'"),
        ("rules:\n- name: a\n  block: No.\n  when:\n    environment: b", ":6: no environment is called 'b'"),
        ("rules:\n- name: a\n  block: No.\n  when:\n    type: aws_vcp", ":6: 'aws_vcp' looks like a slip"),
        ("catalog: {acme_vault: {}}\nrules: [{name: a, block: No., when: {type: acme_valut}}]", "mean 'acme_vault'?"),
        ("rules: [{name: destroy, block: False}]", "'False' is not a reason"),
        ("suppress: [{attribute: a, owner: b, reason: ' '}]", "reason: String should have at least 1 character"),
        ("suppress: [{attribute: a, owner: ~, reason: c}]", "'owner' has no value"),
        ("suppress: [{attribute: a, owner: null, reason: c}]", "'owner' has no value"),
        ("mode: ADVISORY", "Did you mean 'advisory'?"),
        ("mode:\n  enforce\nmode: advisory", ":4: 'mode' is already given on line 2"),
        ("[a]: b", ":2: a key must be a plain word"),
        ("---\nversion: 1\nmode: advisory", "holds several YAML documents"),
        ("catalog: " + "[" * 32 + "]" * 32, "catalog should be keys with values"),
        ("catalog: " + "[" * 33 + "]" * 33, "nested more than 32 deep"),
    ],
    ids=lambda text: text[:40],
)
def test_it_is_refused(validate, policy, said):
    result = validate(policy)
    assert (result.exit, said in result.stderr) == (2, True), result.stderr


@pytest.mark.parametrize(
    "policy",
    [
        "---\n",
        "suppress: [{attribute: a, owner: 'null', reason: '~'}]",
        "rules: [{name: a, when: {effect: keeps}, block: No.}]",
        "rules: [{name: a, when: {kind: absorbed, effect: keeps}, block: No.}]",
        "inventory: {managed_elsewhere: [{type: aws_vpc, owner: a, reason: b}, {id: vpc-*, owner: a, reason: b}]}",
        "catalog: {aws_vcp: {}}\nrules: [{name: a, when: {type: aws_vcp}, block: No.}]",
    ],
)
def test_it_is_taken(validate, policy):
    result = validate(policy)
    assert (result.exit, result.stdout.startswith("Valid: ")) == (0, True), result.stderr


@pytest.mark.parametrize(("size", "exit"), [(1_000_000, 0), (1_000_001, 2)])
def test_the_limit_on_size(validate, size, exit):
    result = validate("version: 1\n".ljust(size, "#"), version="")
    assert (result.exit, "is over the limit of 1,000,000 bytes" in result.stderr) == (exit, exit == 2)


def test_the_first_twenty_mistakes_are_shown_in_order(validate):
    lines = validate("".join(f"key{number}: a\n" for number in range(23))).stderr.splitlines()
    assert [line.split(".yml:")[1].split(":")[0] for line in lines[:20]] == [str(number) for number in range(2, 22)]
    assert [line.strip(" -") for line in lines[20:]] == ["and 3 more"]
    assert len(validate("key: a").stderr.splitlines()) == 1
