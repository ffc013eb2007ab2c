"""A marked secret stays hidden where a part of it, or an encoding of it, is copied without the mark."""

import base64
import gzip
from urllib.parse import quote_plus

import pytest

from gate.plan.readings import readings
from tests.support.plans import plan, resource

SECRET = 'p@ss w&rd/"é+Zq7<1>'
SCRIPT = f"#!/bin/sh\n{'# padding' * 12}\nunlock {SECRET} now\n".encode()
ENCODED = {
    "form": "https://a/?x=" + quote_plus(SECRET),
    "base64url": base64.urlsafe_b64encode(SECRET.encode()).decode().rstrip("="),
    "base64url of more": "x=" + base64.urlsafe_b64encode(SCRIPT).decode().rstrip("="),
    "wrapped base64": base64.encodebytes(SCRIPT).decode(),
    "hex": SECRET.encode().hex(),
    "hex of more": SCRIPT.hex(),
    "gzip": base64.b64encode(gzip.compress(SCRIPT)).decode(),
}


def is_hidden(here, secret, copy):
    vault = resource("acme_vault.a", live={"entry": secret}, marks={"entry": True})
    result = here.check(plan(vault, resource("acme_thing.a", {"text": "a"}, {"text": copy})))
    return result.only["attributes"][0]["hidden"]


@pytest.mark.parametrize("encoding", ENCODED)
def test_an_encoded_copy_is_hidden(here, encoding):
    assert is_hidden(here, SECRET, ENCODED[encoding])


@pytest.mark.parametrize(
    ("secret", "copy"),
    [
        ("postgres://me@corp.com:Zq7abc123@db/x", "Zq7abc123"),
        ("postgres://app:Zq7a@bc123@db/x", "Zq7a@bc123"),
        ("Server=a;Password=ab&Zq7c123;", "ab&Zq7c123"),
        ("Server=a;Password=a b Zq7c123;", "a b Zq7c123"),
        ("Server=a;Password=$Zq7c123;", "$Zq7c123"),
        ("Server=a;Password=$UPPER;", "$UPPER"),
        ("Driver=a;PWD={Zq7;c123};", "Zq7;c123"),
        ("app:Zq7abc123@acct.snowflakecomputing.com/db", "Zq7abc123"),
        ("sunshine", "admin/sunshine"),
        ("sunshine", "Login is sunshine."),
        ("48213907", "pin-48213907"),
    ],
)
def test_its_password_is_hidden_alone_or_in_other_text(here, secret, copy):
    assert is_hidden(here, secret, copy)


def test_packed_text_is_unpacked_only_so_far():
    packed = base64.b64encode(gzip.compress(b" " * 10_000_000)).decode()
    assert max(map(len, readings(packed))) <= 50 * len(packed)
