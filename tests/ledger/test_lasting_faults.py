"""A fault of the ledger's services that another run cannot mend says what can."""

import pytest

from gate.app.signing import signing_key
from gate.ledger.errors import LedgerError
from gate.ledger.stores.s3 import S3Store
from gate.ledger.timestamp import timestamp
from gate.model.policy import LedgerSettings
from tests.simulators.server import Server
from tests.support.certificates import sign_itself


@pytest.fixture
def untrusted(tmp_path, monkeypatch):
    server = Server(None)
    sign_itself(server, tmp_path)
    url = server.start().replace("http:", "https:")
    settings = {"ENDPOINT_URL": url, "DEFAULT_REGION": "us-east-1", "ACCESS_KEY_ID": "a", "SECRET_ACCESS_KEY": "a"}
    for name, value in settings.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    yield url
    server.stop()


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda url: S3Store("s3://bucket", LedgerSettings()).last(), "not trusted .* AWS_CA_BUNDLE"),
        (lambda url: signing_key("awskms://alias/gate"), "not trusted .* AWS_CA_BUNDLE"),
        (lambda url: timestamp(url, b"signature"), "not trusted .* REQUESTS_CA_BUNDLE"),
        (lambda url: timestamp("http://", b"signature"), "Correct ledger.timestamp_url"),
    ],
    ids=["S3", "KMS", "timestamps", "no address"],
)
def test_it_does_not_ask_for_another_run(untrusted, call, advice):
    with pytest.raises(LedgerError, match=advice) as error:
        call(untrusted)
    assert (error.type, "again" in str(error.value)) == (LedgerError, False)
