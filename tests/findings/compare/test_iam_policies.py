import json

import pytest

from gate.findings.compare.iam_policies import read_statements, statement_edits
from tests.support.iam_statements import READ, ROOT, compare, when
from tests.support.plans import document, plan, resource

DENY = {"Effect": "Deny", "Action": "s3:*", "Resource": "*"}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ([READ], [READ | {"Action": ["s3:GetObject"], "Sid": "Named"}]),
        ([READ], [READ | {"Action": "S3:getobject"}]),
        ([READ, DENY], [DENY, READ]),
        ([READ | {"Action": ["a:x", "a:y"]}], [READ | {"Action": "a:y"}, READ | {"Action": "a:x"}]),
        ([READ | {"Action": "s3:*"}], [READ | {"Action": "s3:*"}, READ]),
        ([READ | {"Principal": "*"}], [READ | {"Principal": {"AWS": "*"}}]),
        ([READ | {"Principal": {"AWS": ROOT}}], [READ | {"Principal": {"AWS": "123456789012"}}]),
        ([when("Bool", "aws:SecureTransport", True)], [when("Bool", "aws:securetransport", ["true"])]),
    ],
)
def test_the_same_grants_are_no_change(one, other):
    assert compare(one, other) == compare(other, one) == {}


@pytest.mark.parametrize(
    "numbered",
    [lambda name: READ | {"Resource": f"arn:aws:s3:::{name}/*"}, lambda name: when("StringLike", "k", f"{name}/*")],
)
def test_a_statement_is_compared_only_with_those_that_could_cover_it(numbered, monkeypatch):
    compared = []
    monkeypatch.setattr("gate.findings.compare.iam_policies._no_stricter", lambda *pair: compared.append(pair) or True)
    old, new = ([numbered(f"{side}{number}") for number in range(300)] for side in ("old", "new"))
    edits = compare(old, [*new, numbered("old7/part")])
    assert (sum(severity == "high" for severity in edits.values()), len(compared)) == (300, 1)


@pytest.mark.parametrize(
    ("narrow", "wide", "severity"),
    [
        ([READ], [READ | {"Action": ["s3:GetObject", "s3:PutObject"]}], "high"),
        ([READ], [READ | {"Action": "s3:Get*"}], "high"),
        ([READ], [READ | {"Resource": "*"}], "high"),
        ([READ], [{"Action": "*", "Resource": "*"}], "critical"),
        ([READ], [{"NotAction": "iam:*", "Resource": "*"}], "critical"),
        ([READ | {"Principal": {"AWS": ROOT}}], [READ | {"Principal": {"AWS": [ROOT, "210987654321"]}}], "high"),
        ([READ | {"Principal": {"AWS": ROOT}}], [READ | {"Principal": "*"}], "critical"),
        ([when("StringEquals", "k", "a")], [READ], "high"),
        ([when("StringEquals", "k", "a")], [when("StringEquals", "k", ["a", "b"])], "high"),
        ([when("StringNotEquals", "k", ["a", "b"])], [when("StringNotEquals", "k", "a")], "high"),
        ([when("StringLike", "k", "repo:acme/infra:*")], [when("StringLike", "k", "repo:acme/*")], "high"),
        ([when("IpAddress", "k", "10.0.0.0/16")], [when("IpAddress", "k", "10.0.0.0/8")], "high"),
        ([READ, DENY], [READ], "high"),
        ([DENY], [DENY | {"Action": "s3:Put*"}], "high"),
        ([DENY], [DENY | {"Condition": {"Bool": {"k": "true"}}}], "high"),
    ],
)
def test_widening_is_serious_and_its_reverse_is_not(narrow, wide, severity):
    assert set(compare(narrow, wide).values()) - {"medium"} == {severity}
    assert set(compare(wide, narrow).values()) == {"medium"}


def test_only_what_is_new_is_named():
    assert compare([READ], [READ | {"Action": ["s3:GetObject", "s3:PutObject"]}]) == {
        "Allow s3:PutObject on arn:aws:s3:::data/* added": "high"
    }


def test_swapping_resources_between_actions_is_new_access():
    old = [{"Action": "a:read", "Resource": "x"}, {"Action": "a:write", "Resource": "y"}]
    assert compare(old, [{"Action": ["a:read", "a:write"], "Resource": ["x", "y"]}]) == {
        "Allow a:read on y added": "high",
        "Allow a:write on x added": "high",
    }


def test_layout_is_noise_and_a_document_that_cannot_be_read_is_not(here):
    def drift(live):
        return here.check(plan(resource("aws_iam_policy.a", {"policy": document(READ)}, {"policy": live})))

    assert drift(json.dumps(json.loads(document(READ | {"Action": ["s3:GetObject"]})), indent=4)).noise == {
        "equivalent": 1
    }
    assert drift('{"Statement": [7]}').only["severity"] == "high"


PATHS = "aws:PrincipalOrgPaths"
ISSUER = {"Federated": "arn:aws:iam::123456789012:oidc-provider/token.actions.githubusercontent.com"}


@pytest.mark.parametrize(
    ("principal", "condition", "severity"),
    [
        ("*", {"IpAddress": {"aws:SourceIp": "0.0.0.0/0"}}, "critical"),
        ("*", {"ArnLike": {"aws:PrincipalArn": "*"}}, "critical"),
        ("*", {"StringNotEquals": {"aws:PrincipalAccount": "123456789012"}}, "critical"),
        ("*", {"NotIpAddress": {"aws:SourceIp": "203.0.113.7"}}, "critical"),
        ("*", {"StringEqualsIfExists": {"aws:SourceVpc": "vpc-1"}}, "critical"),
        ("*", {"Null": {"aws:PrincipalOrgID": "false"}}, "critical"),
        ("*", {"ForAllValues:StringLike": {PATHS: "o-1/*"}}, "critical"),
        ("*", {"ForAllValues:StringLike": {PATHS: "o-1/*"}, "Null": {PATHS: "true"}}, "critical"),
        ("*", {"ForAllValues:StringLike": {PATHS: "o-1/*"}, "Null": {PATHS: False}}, "high"),
        ("*", {"ForAnyValue:StringLike": {PATHS: "o-1/*"}}, "high"),
        ("*", {"StringEquals": {"aws:PrincipalOrgID": "o-1"}}, "high"),
        ("*", {"StringEquals": {"aws:PrincipalOrgID": "o-1"}, "StringNotEquals": {"aws:username": "a"}}, "high"),
        ("*", {"IpAddress": {"aws:SourceIp": "203.0.113.7"}}, "high"),
        (ISSUER, {"StringLikeIfExists": {"token.actions.githubusercontent.com:sub": "repo:acme/*"}}, "high"),
        (ISSUER, {"StringEquals": {"token.actions.githubusercontent.com:aud": "sts.amazonaws.com"}}, "critical"),
        (ISSUER, {"StringLike": {"token.actions.githubusercontent.com:sub": "repo:acme/*"}}, "high"),
    ],
)
def test_a_condition_that_anyone_meets_leaves_a_grant_public(principal, condition, severity):
    assert set(compare([], [READ | {"Principal": principal, "Condition": condition}]).values()) == {severity}


def test_google_policies_compare_by_role_and_member(here):
    def drift(*members):
        sides = (json.dumps({"bindings": [{"role": "roles/viewer", "members": m}]}) for m in (["a", "b"], members))
        made = plan(resource("google_project_iam_policy.a", *({"policy_data": side} for side in sides)))
        return [one["severity"] for one in here.check(made).findings]

    assert (drift("b", "a"), drift("a"), drift("a", "b", "c"), drift("allUsers")) == (
        [],
        ["medium"],
        ["high"],
        ["critical"],
    )


def test_a_document_with_half_a_character_is_no_crash(here):
    broken = '{"Statement": [{"Effect": "Allow", "Action": "\\ud83d"}]}'
    made = plan(resource("aws_iam_policy.a", {"policy": document(READ)}, {"policy": broken}))
    assert here.check(made).only["severity"] == "high"


@pytest.mark.parametrize(
    ("narrow", "wide"),
    [
        ({"NotAction": ["a:x", "a:y"]}, {"NotAction": "a:x"}),
        ({"NotAction": "a:*"}, {"NotAction": "a:x"}),
        ({"Action": "a:y"}, {"NotAction": "a:x"}),
        ({"Action": "a:xy"}, {"NotAction": "a:x"}),
        ({"Action": "b:*"}, {"NotAction": "a:*"}),
        ({"NotAction": "a:x"}, {"Action": "*"}),
    ],
)
def test_all_but_some_actions_is_compared_by_what_is_left(narrow, wide):
    narrow, wide = ([side | {"Resource": "x"}] for side in (narrow, wide))
    assert (set(compare(narrow, wide).values()), set(compare(wide, narrow).values())) == ({"high"}, {"medium"})


@pytest.mark.parametrize(
    ("excepted", "granted"), [("a:x", "a:x"), ("a:x", "a:*"), ("a:*", "a:x"), ("a:x?", "a:xy"), ("a:${b}", "a:x")]
)
def test_what_was_excepted_is_new_access(excepted, granted):
    old, new = {"NotAction": excepted, "Resource": "x"}, {"Action": granted, "Resource": "x"}
    assert compare([old], [old, new]) == {f"Allow {granted} on x added": "high"}


def test_a_variable_is_plain_text_without_the_version():
    current = document({"Action": "s3:*", "Resource": "home/${aws:username}"})
    edits = statement_edits(*map(read_statements, (current.replace("2012", "2008"), current)))
    assert [edit.severity for edit in edits] == ["high", "medium"]


def test_a_statement_is_named_in_full():
    tests = {"Bool": {"a": True}, "StringEquals": {"b": ["y", "x"]}}
    denial = {"Effect": "Deny", "NotAction": ["b:y", "a:x"], "Resource": "*", "Principal": "*", "Condition": tests}
    grant = {"Action": "a:x", "Principal": {"Service": "ec2.amazonaws.com", "CanonicalUser": "c"}}
    assert compare([denial], [grant]) == {
        "Deny all but a:x, b:y on * for anyone if a Bool true and b StringEquals x, y removed": "high",
        "Allow a:x for CanonicalUser c, ec2.amazonaws.com added": "high",
    }


VIEWER = {"role": "roles/viewer", "members": ["a"]}
WEEKDAYS = VIEWER | {"condition": {"expression": "weekday"}}
AUDITED = {"auditConfigs": [{"service": "allServices"}]}


@pytest.mark.parametrize(
    ("old", "new", "severities"),
    [
        ({"bindings": [WEEKDAYS]}, {"bindings": [VIEWER]}, ["high"]),
        ({"bindings": [VIEWER]}, {"bindings": [WEEKDAYS]}, ["medium"]),
        ({"bindings": [WEEKDAYS]}, {"bindings": [VIEWER | {"condition": {"expression": "true"}}]}, ["high", "medium"]),
        ({"bindings": [VIEWER]}, {"bindings": [VIEWER | {"role": "roles/owner"}]}, ["critical", "medium"]),
        ({}, {"bindings": [VIEWER | {"members": ["allAuthenticatedUsers"]}]}, ["critical"]),
        (AUDITED, {}, ["high"]),
        ({}, AUDITED, ["medium"]),
        (AUDITED, {"auditConfigs": [{"service": "storage.googleapis.com"}]}, ["medium", "high"]),
    ],
)
def test_google_conditions_and_audit_settings(old, new, severities):
    edits = statement_edits(*(read_statements(json.dumps(side)) for side in (old, new)))
    assert [edit.severity for edit in edits] == severities


def test_each_statement_has_its_own_effect(here):
    one, other = ({"Action": f"a:{name}", "Resource": name} for name in "xy")
    for sides in (([READ], [READ, one, other], [READ, one]), ([READ, one, other], [READ], [READ, other])):
        made = plan(resource("aws_iam_policy.a", *({"policy": document(*side)} for side in sides)))
        effects = {part["effect"]: part["summary"][:17] for part in here.check(made).only["attributes"]}
        assert (effects.pop("reverts"), list(effects.values())) == ("policy: Allow a:y", ["policy: Allow a:x"])


def test_only_the_new_principal_is_named():
    old, new = ({"Action": "a:x", "Principal": {"AWS": names}} for names in (["1"], ["1", "2"]))
    assert compare([old], [new]) == {"Allow a:x for 2 added": "high"}


SUBJECT = {"StringEquals": {"issuer:aud": "sts.amazonaws.com", "issuer:sub": "repo:acme/estate"}}


@pytest.mark.parametrize(
    ("old", "new", "severity"),
    [
        ([], {"Action": "*", "NotResource": "arn:aws:s3:::data"}, "critical"),
        ([], READ | {"NotPrincipal": {"AWS": ROOT}}, "critical"),
        ([], when("NumericGreaterThan", "s3:TlsVersion", "1.1") | {"Principal": "*"}, "critical"),
        ([], READ | {"Principal": ISSUER, "Condition": SUBJECT}, "high"),
        ([], when("StringEquals", "issuer:aud", "ours") | {"Principal": "*"}, "critical"),
        ([when("StringEquals", "aws:username", "a*")], when("StringEquals", "aws:username", "ab"), "high"),
    ],
)
def test_new_access(old, new, severity):
    assert [weight for phrase, weight in compare(old, [new]).items() if phrase.endswith("added")] == [severity]
