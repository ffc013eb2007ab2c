"""An approval of a hidden difference covers that difference, and nothing published tells what it is."""

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.forges import both_forges
from tests.support.hidden_drift import FIRST, SECOND, by_hand
from tests.support.reasons import TOO_EARLY, assert_decided


def new_key_pem():
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return ec.generate_private_key(ec.SECP256R1()).private_bytes(*form).decode()


@both_forges
def test_another_port_behind_a_mark_needs_its_own_approval(run, hub):
    assert "tcp 22 from the internet added" in run(FIRST).only["summary"]
    hub.review("reviewer")
    assert run(FIRST).exit == 0
    result = run(SECOND)
    assert result.exit == 3
    assert "203.0.113" not in result.everything


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("https://a.example/hooks/Ab3dEf6hIj9kLm2n", "https://b.example/hooks/Ab3dEf6hIj9kLm2n"),
        ("TOKEN=abcdef\nstart", "TOKEN=abcdef\nstart\nopen-a-shell"),
    ],
)
def test_it_is_bound_to_what_stands_around_a_secret(run, hub, first, second):
    run(by_hand("text", first, marked=False))
    hub.review("reviewer")
    assert_decided(run(), 0, approvers={"reviewer"})
    assert_decided(run(by_hand("text", second, marked=False)), 3, why_not={"reviewer": TOO_EARLY})


def test_with_a_key_it_is_bound_to_the_secret_too(run, hub):
    key = {"GATE_SIGNING_KEY": new_key_pem()}
    run(by_hand("pin", "CANARY-one"), **key)
    hub.review("reviewer")
    assert_decided(run(**key), 0, approvers={"reviewer"})
    assert_decided(run(by_hand("pin", "CANARY-two"), **key), 3, why_not={"reviewer": TOO_EARLY})


def test_without_the_key_nothing_published_depends_on_the_secret(here):
    def published(secret, key):
        report = here.check(by_hand("pin", secret), env={"GATE_SIGNING_KEY": key}).report
        return report["findings"], report["changes"], report["stacks"]

    assert published("CANARY-one", "") == published("CANARY-two", "")
    assert published("CANARY-one", new_key_pem()) != published("CANARY-one", new_key_pem())


def test_the_comment_says_beforehand_what_an_approval_cannot_be_bound_to(run):
    said = "The drift on `acme_thing.a` has hidden values"
    assert said in run(by_hand("pin", "CANARY-one")).files["markdown"]
    assert said not in run(GATE_SIGNING_KEY=new_key_pem()).files["markdown"]
