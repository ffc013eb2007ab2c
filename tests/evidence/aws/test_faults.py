"""A fault in any call for evidence is "could not look", and never an answer."""

import functools
import gzip
import json
import re

import pytest
from botocore.config import Config

from gate.evidence.aws.readers import READERS
from gate.evidence.aws.session import Aws, reaching
from gate.evidence.errors import UnreachableError
from tests.simulators.relay import FAULTS, TOKEN, Answer, S3Proxy
from tests.support.aws_objects import make
from tests.support.lab import OTHER_ACCOUNT
from tests.support.trail import ACCOUNT, retention, shortened

MALFORMED = (Answer(200, body=b""), Answer(200, body=b"null"), Answer(200, body=b'{"cut": '))
ROLE = f"evidence: {{require: audit_log, roles: {{{OTHER_ACCOUNT}: 'arn:aws:iam::{OTHER_ACCOUNT}:role/gate'}}}}"


@pytest.fixture
def relays(lab, cloudtrail, monkeypatch):
    monkeypatch.setattr("gate.evidence.aws.session._CONFIG", Config(read_timeout=20, retries={"total_max_attempts": 1}))
    monkeypatch.setattr("gate.evidence.aws.cloudtrail.lookup._INTERVAL", 0)
    with S3Proxy(lab.port) as moto, S3Proxy(int(cloudtrail.url.rpartition(":")[2])) as trail:
        monkeypatch.setenv("AWS_ENDPOINT_URL", moto.url)
        monkeypatch.setenv("AWS_ENDPOINT_URL_CLOUDTRAIL", trail.url)
        yield moto, trail


def operation(call):
    named = re.search(rb"Action=(\w+)", call.body)
    return call.headers.get("X-Amz-Target") or (named and named[1]) or (call.method, call.path)


def broken(relays, act, faults):
    """Runs `act` once with each fault in each of its calls, and yields what that gave."""
    for relay in relays:
        for wanted in dict.fromkeys(map(operation, relay.calls)):
            for fault in faults:
                relay.fault = lambda call, wanted=wanted, fault=fault: fault if operation(call) == wanted else None
                yield (wanted, fault), act()
        relay.fault = lambda call: None


def test_every_call_of_every_reader(relays, lab, monkeypatch):
    monkeypatch.delenv("AWS_ENDPOINT_URL_CLOUDTRAIL")
    aws, clients = Aws({}), functools.cache(lab.client)
    client = functools.partial(aws.client, account=None, region="us-east-1")
    answered = []
    for type, reader in READERS.items():
        values = make(clients, type).values

        def read(reader=reader, values=values):
            try:
                with reaching("read", "none"):
                    return reader.read(client, values)
            except UnreachableError as error:
                return error

        relays[0].calls.clear()
        assert isinstance(read(), dict), type
        results = broken(relays[:1], read, [one for one in (*FAULTS, *MALFORMED) if one != "hang"])
        answered += [
            (type, what) for what, one in results if not isinstance(one, UnreachableError) or TOKEN in str(one)
        ]
    assert answered == []


@pytest.mark.parametrize("source", ["cloudtrail", "another account", "s3://trail/a"])
def test_every_call_for_the_audit_log(here, relays, lab, cloudtrail, source, monkeypatch):
    account = OTHER_ACCOUNT if source == "another account" else ACCOUNT
    cloudtrail.records = [retention(8) | {"recipientAccountId": account}]
    monkeypatch.setattr(cloudtrail, "calls", Forgetful())
    lab.client("s3").create_bucket(Bucket="trail")
    lab.client("s3").put_object(
        Bucket="trail",
        Key=f"a/AWSLogs/{ACCOUNT}/CloudTrail/us-east-1/2026/01/05/a.json.gz",
        Body=gzip.compress(json.dumps({"Records": cloudtrail.records}).encode()),
    )

    def check():
        made = json.dumps(shortened()).replace(ACCOUNT, account).encode()
        return here.check(made, "--audit-log", "cloudtrail" if account == OTHER_ACCOUNT else source, policy=ROLE)

    assert check().only["attribution"]["status"] == "attributed"
    results = list(broken(relays, check, [one for one in (*FAULTS, *MALFORMED) if one != "hang"]))
    monkeypatch.setattr(
        "gate.evidence.aws.session._CONFIG", Config(read_timeout=0.5, retries={"total_max_attempts": 1})
    )
    results += broken(relays, check, ["hang"])
    assert len(results) >= 18
    assert [what for what, one in results if one.exit != 2 or TOKEN in one.everything] == []


class Forgetful(list):
    """With no calls on record, the simulator does not throttle."""

    def append(self, call):
        pass
