"""Secrets that nothing marks, or that are copied without their mark. None may reach any output."""

import base64
import json

import pytest

from gate.plan.secret_forms import holds_secret
from gate.plan.secret_words import announced_by, may_announce
from tests.support.plans import plan, resource

SECRET = "CANARYx9f3Kq7Lm2Zp"
TEXTS = [
    "https://chat.example.com/api/hooks/{}",
    "https://next-vendor.example/v1/in/{}/events",
    "https://fn.example.net/api/run?code={}",
    "https://bucket.example.com/t?Expires=1&Signature={}",
    "https://{}@git.example.com/acme/app.git",
    "postgres://app:{}@db:5432/app",
    "app:{}@tcp(db:3306)/app",
    "jdbc:oracle:thin:app/{}@db:1521/app",
    "Server=db;Pwd={};",
    "export STRIPE_KEY={}\nDEBUG=0",
    "DB_PASSWORD_PROD: {}",
    "run --api-key {} --fast",
    "curl -u deploy:{} https://example.com",
    "mysql -h db -p{}",
    "<server><password>{}</password></server>",
    '<add key="ApiKey" value="{}"/>',
    "<property><name>db.password</name><value>{}</value></property>",
    "env:\n- name: DB_PASS\n  value: {}\n",
    "Authorization: Basic {}",
    "ghp_{}1234",
]
VALUES = [
    *({"text": text} for text in TEXTS),
    {"args": ["serve", "--password", "{}"]},
    {"name": "db-password", "value": "{}"},
    {"parameter": [{"parameter_key": "ApiToken", "parameter_value": "{}"}]},
    {"header": [{"header_name": "X-Api-Key", "header_value": "{}"}, {"header_name": "a", "header_value": "b"}]},
    {"metadata": [{"annotations": {"kubectl.kubernetes.io/last-applied-configuration": '{"data": {"a": "{}"}}'}}]},
]
HARMLESS = [
    "https://sqs.us-east-1.amazonaws.com/123456789012/mail",
    "https://oidc.eks.eu-west-1.amazonaws.com/id/EXAMPLED539D4633E53DE1B71EXAMPLE",
    "git::https://github.com/acme/modules.git?ref=0123456789abcdef0123456789abcdef01234567",
    "https://example.com/webhooks/stripe",
    "arn:aws:secretsmanager:eu-west-1:123456789012:secret:db-AbCdEf",
    "app@sha256:0123456789abcdef0123456789abcdef",
    "TOKEN_URL=https://example.com/oauth",
    "mkdir -p /data",
]


def filled(value, secret):
    return json.loads(json.dumps(value).replace("{}", secret))


@pytest.mark.parametrize("value", VALUES, ids=lambda value: str(value)[:60])
def test_it_is_hidden_by_where_it_stands(here, value):
    recorded, live = filled(value, "older-value-1234"), filled(value, SECRET)
    shown = here.check(plan(resource("acme_thing.a", recorded, live, recorded)))
    assert shown.findings
    assert "CANARY" not in shown.everything


@pytest.mark.parametrize("text", HARMLESS)
def test_a_look_alike_is_shown(here, text):
    assert (
        here.check(plan(resource("acme_thing.a", {"text": "a"}, {"text": text}))).only["attributes"][0]["live"] == text
    )


def marked(secret):
    return resource("acme_vault.a", live={"entry": secret}, marks={"entry": True})


@pytest.mark.parametrize(
    ("secret", "copy"),
    [
        ("CANARY&<x>", '{"a": "CANARY\\u0026\\u003cx\\u003e"}'),
        ("CANARY&<x>", "<a>CANARY&amp;&lt;x&gt;</a>"),
        ("CANARY/x y", "q=CANARY%2fx%20y"),
        ("CANARY-x1", base64.b64encode(b"run it with CANARY-x1 now").decode()),
        ("postgres://app:CANARYpw1@db/app", "CANARYpw1"),
        ("Server=db;Password=CANARYpw1;", "it is CANARYpw1"),
    ],
)
def test_a_copy_of_a_marked_secret_is_hidden_in_any_spelling(here, secret, copy):
    result = here.check(plan(marked(secret), resource("acme_thing.a", {"text": "a"}, {"text": copy})))
    assert result.only["attributes"][0]["hidden"]


@pytest.mark.parametrize(
    ("text", "hidden"), [("postgres", True), ("login postgres", True), ("s3://postgres-backups/*", False)]
)
def test_a_password_that_is_a_word_hides_only_that_word(here, text, hidden):
    result = here.check(plan(marked("postgres"), resource("acme_thing.a", {"text": "a"}, {"text": text})))
    assert result.only["attributes"][0]["hidden"] == hidden


@pytest.mark.parametrize("text", ["eu-west-1", "ENABLED", "arn:aws:iam::123456789012:role/app"])
def test_what_is_in_a_marked_document_by_chance_is_no_secret_elsewhere(here, text):
    document = json.dumps({"region": "eu-west-1", "mode": "ENABLED", "role": "arn:aws:iam::123456789012:role/app"})
    result = here.check(plan(marked(document), resource("acme_thing.a", {"text": "a"}, {"text": text})))
    assert result.only["attributes"][0]["live"] == text


def test_what_another_given_stack_marks_is_hidden_and_cannot_be_guessed(here):
    def run(secret):
        here.write("db/plan.json", plan(marked(secret)))
        here.write("app/plan.json", plan(resource("acme_thing.a", {"text": "a"}, {"text": secret}, {"text": "a"})))
        result = here.check(None, "db/plan.json", "app/plan.json")
        assert "CANARY" not in result.everything
        return result.findings, result.report["changes"]

    assert run("CANARY-one") == run("CANARY-two")


@pytest.mark.parametrize("form", ['{{"size": {}, "pin": "CANARY"}}', "#!/bin/sh\nunlock CANARY\nsleep {}\n"])
def test_what_did_not_change_in_a_text_is_in_no_report(here, form):
    recorded, live = ({"text": form.format(size)} for size in (11, 22))
    result = here.check(plan(resource("acme_thing.a", recorded, live, recorded)))
    assert "22" in result.only["attributes"][0]["live"]
    assert "CANARY" not in result.everything


@pytest.mark.parametrize("name", ["DB_PASS", "dbPw", "x-api-key", "APIKEY", "oauth2Token", "session", "s3_SECRET_2"])
def test_a_text_is_searched_if_a_name_in_it_announces_anything(name):
    assert announced_by(name)
    assert may_announce(f"arn:aws:iam::123456789012:role/a {name}=b")
    assert not may_announce("arn:aws:iam::123456789012:role/bypass-monkeys")


def test_a_long_name_is_judged_by_its_end():
    assert holds_secret(f"xpwd{'_a' * 58}_={SECRET}")
