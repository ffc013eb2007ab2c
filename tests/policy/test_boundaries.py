"""What a policy file may just hold, and what it may not."""

import pytest

from tests.support.acceptances import ACCEPTED, ENTRY, ID, kept
from tests.support.plans import plan, resource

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
    assert validate(policy).exit == 0


@pytest.mark.parametrize(("size", "exit"), [(1_000_000, 0), (1_000_001, 2)])
def test_the_limit_on_size(validate, size, exit):
    assert validate("version: 1\n".ljust(size, "#"), version="").exit == exit


def test_the_first_twenty_mistakes_are_shown_in_order(validate):
    lines = validate("".join(f"key{number}: a\n" for number in range(23))).stderr.splitlines()
    assert [line.split(".yml:")[1].split(":")[0] for line in lines[:20]] == [str(number) for number in range(2, 22)]
    assert [line.strip(" -") for line in lines[20:]] == ["and 3 more"]
    assert len(validate("key: a").stderr.splitlines()) == 1


def test_an_expression_may_use_the_standard_functions_and_types(here):
    holds = [
        "item.type.contains('vm') && item.type.matches('^acme') && dyn(1) == 1",
        "int('1') == 1 && uint(1) == 1u && double(1) == 1.0 && string(1) == '1' && size(bytes('a')) == 1",
        "timestamp('2026-01-05T00:00:00Z') + duration('1h') > timestamp('2026-01-05T00:00:00Z')",
        "type(item.type) in [string, int, uint, double, bool, bytes, list, map, null_type]",
    ]
    policy = f'rules: [{{name: a, block: No., when: {{expression: "{" && ".join(holds)}"}}}}]'
    result = here.check(plan(resource("acme_vm.a", planned={"size": 1})), policy=policy)
    assert result.exit == 1, result.stderr


def test_a_file_of_test_cases_with_none_does_not_pass(here):
    here.write(".gate/policy.yml", "version: 1")
    here.write(".gate/tests.yml", "version: 1\ncases: []")
    assert here.gate("policy", "test").exit == 2


def test_a_risky_suppression_points_at_its_own_line(here):
    entries = "".join(
        f"- {{type: aws_security_group, attribute: {one}, owner: a, reason: b}}\n" for one in ("tags", "ingress")
    )
    findings = here.check(kept(22), policy=f"suppress:\n{entries}").findings
    assert 4 in [one["location"]["line"] for one in findings if one["location"]]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_accept_writes_as_the_file_is_written(here, newline):
    here.write(ACCEPTED, before := f"version: 1\naccepted:\n- {{{ENTRY}}}\n".replace("\n", newline))
    here.gate("accept", ID, "--owner=réseau", "--reason=b", "--until=2026-02-01")
    added = f'- id: {ID}\n  owner: "réseau"\n  reason: "b"\n  until: 2026-02-01\n'.replace("\n", newline)
    assert (here.root / ACCEPTED).read_bytes().decode() == before + added
