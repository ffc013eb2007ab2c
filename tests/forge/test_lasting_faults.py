"""Faults that running the job again cannot mend: a private certificate authority, and a reply of another shape."""

import ssl

import pytest

from tests.simulators.server import Reply, Server
from tests.support.certificates import sign_itself
from tests.support.forges import both_forges, on_gitlab
from tests.support.stories import created

pytestmark = both_forges

TRUST = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE", "CI_SERVER_TLS_CA_FILE", "NODE_EXTRA_CA_CERTS")


@pytest.fixture
def authority(hub, tmp_path, monkeypatch):
    """Moves the forge behind a certificate that nobody trusts, and returns that certificate's file."""
    server = Server(hub)
    public = sign_itself(server, tmp_path)
    hub.url = server.start().replace("http:", "https:")
    for variable in TRUST:
        monkeypatch.delenv(variable, raising=False)
    yield public
    server.stop()


@pytest.mark.parametrize("variable", TRUST)
def test_a_private_authority_is_trusted_however_the_runner_names_it(run, hub, authority, variable):
    assert run("untouched", **{variable: str(authority)}).exit == 0
    assert len(hub.comments) == 1


def test_so_is_the_systems_own(run, authority, monkeypatch):
    paths = ssl.get_default_verify_paths()._replace(openssl_cafile=str(authority))
    monkeypatch.setattr("ssl.get_default_verify_paths", lambda: paths)
    assert run("untouched").exit == 0


def test_a_bundle_that_is_missing_is_named(run, authority):
    result = run("untouched", REQUESTS_CA_BUNDLE="nowhere.pem")
    assert (result.exit, "REQUESTS_CA_BUNDLE names a file that does not exist" in result.stderr) == (2, True)


def assert_lasting(team, *words):
    result = team.verify(created("a"), "--override=It cannot wait")
    assert result.exit == 2
    assert all(word in result.stderr for word in words), result.stderr
    assert not any(word in result.stderr for word in ("job again", "Retry", "--override")), result.stderr


def test_an_unknown_authority_is_no_outage(team, authority):
    assert_lasting(team, "certificate is not trusted (self-signed certificate)", "REQUESTS_CA_BUNDLE")


@pytest.mark.parametrize("value", [None, 7])
def test_a_reply_of_another_shape_names_the_field_and_is_no_outage(team, hub, value):
    def intercept(request, answer):
        reply = answer()
        return Reply(reply.body | {"default_branch": value}) if request.path.endswith("/infra") else reply

    hub.intercept = intercept
    assert_lasting(team, "cannot read", "default_branch")


def test_a_request_that_is_rejected_is_no_outage(team, hub):
    hub.intercept = lambda request, answer: Reply({"message": "Unsupported version"}, 400)
    assert_lasting(team, "400 (Unsupported version)")


def test_an_address_that_is_none_is_no_outage(team, hub):
    team.variables = {"CI_API_V4_URL" if on_gitlab(hub) else "GITHUB_API_URL": hub.url.removeprefix("http://")}
    assert_lasting(team, "address")


@pytest.mark.parametrize("fault", [502, "drop", "garbage"])
def test_what_may_pass_is_still_an_outage(team, hub, fault):
    hub.fail("GET", "", fault, times=None)
    result = team.verify(created("a"), "--override=It cannot wait")
    assert (result.exit, team.records("apply")[0].outcome) == (0, "overridden")


def test_a_server_too_old_for_a_query_is_asked_in_other_ways(team, hub):
    team.merge(created("a"))
    unknown = Reply({"errors": [{"message": "Field 'commitCount' doesn't exist on type 'MergeRequest'"}]})
    hub.intercept = lambda request, answer: unknown if "graphql" in request.path else answer()
    assert team.verify(created("a")).exit == 0
