"""--audit-log azure and --audit-log google, through each cloud's own credential library."""

import sys
from datetime import UTC, datetime

import pytest

from gate.evidence import budget
from tests.simulators.other_clouds import Azure, Google, reply
from tests.simulators.relay import Answer
from tests.support.other_clouds import ACCOUNT_ID, azure_change, firewall, set_ranges, set_tls, storage_account
from tests.support.trail import timed

only_azure = pytest.mark.parametrize("cloud", ["azure"], indirect=True)


@pytest.fixture(params=["azure", "google"])
def cloud(request, here, tmp_path_factory, monkeypatch):
    server, changed, call, others = {
        "azure": (Azure, storage_account, set_tls, "TLS1_1"),
        "google": (Google, firewall, set_ranges, "192.0.2.0/24"),
    }[request.param]
    with server(tmp_path_factory.mktemp("credentials")) as cloud:
        monkeypatch.setattr("gate.app.clock.now", lambda: datetime(2026, 1, 5, 12, tzinfo=UTC))
        monkeypatch.setattr(budget, "time", cloud.clock)
        for name, value in cloud.environment.items():
            monkeypatch.setenv(name, value)
        cloud.name, cloud.plan = request.param, timed(changed())
        failed = (record for hour in (6, 7, 8) for record in call(hour=hour, by="bo@example.com", ends="Failed"))
        cloud.records = [*call(others, 2, "cy@example.com"), *call(hour=3), *failed]
        yield cloud


def ask(here, cloud, policy=None):
    result = here.check(cloud.plan, "--audit-log", cloud.name, policy=policy)
    assert "CANARY" not in result.everything
    return result.drift["attribution"]


def test_the_maker_is_found_on_a_late_page(here, cloud):
    assert ask(here, cloud)["principal"] == "ana@example.com"
    assert len(cloud.times) == 6


def test_an_empty_log_has_no_event(here, cloud):
    cloud.records = []
    assert ask(here, cloud)["reason"].startswith("No event made this change.")


def test_a_throttled_call_waits_as_long_as_it_is_asked_to(here, cloud):
    cloud.refusals = [None, reply({}, 429, **{"Retry-After": "30"}), reply({}, 503)]
    assert ask(here, cloud)["principal"] == "ana@example.com"
    assert cloud.times[2] - cloud.times[1] >= 30


def test_a_throttled_call_that_is_given_no_time_outlasts_a_quota_of_a_minute(here, cloud):
    cloud.refusals = [reply({}, 429)] * 5
    assert ask(here, cloud)["principal"] == "ana@example.com"
    assert cloud.times[5] - cloud.times[0] > 60


@pytest.mark.parametrize(
    ("answer", "says"),
    [
        (reply({"error": {"code": "AuthorizationFailed", "message": "CANARY"}}, 403), "was denied (403 Authoriz"),
        (
            reply({"error": {"code": 429, "status": "RESOURCE_EXHAUSTED"}}, 429),
            "was throttled (429 RESOURCE_EXHAUSTED)",
        ),
        (reply({}, 429, **{"Retry-After": "9999"}), "Raise evidence.time_budget"),
        (reply({}, 500), "failed (500)"),
        (reply({}, 302, Location="/elsewhere"), "failed (302)"),
        (Answer(200, {}, b"<html>CANARY</html>"), "no usable answer"),
        (reply({"message": "CANARY"}), "not in the API's form"),
        (reply({"value": [1], "entries": [1]}), "not in the API's form"),
    ],
)
def test_a_log_that_fails_midway_is_unreachable(here, cloud, answer, says):
    cloud.refusals, cloud.always = [None, None], answer
    found = ask(here, cloud)
    assert found["status"] == "unreachable"
    assert says in found["reason"]


def test_a_denial_names_the_permission_and_fails_a_run_that_requires_the_log(here, cloud):
    cloud.always = reply({}, 403)
    needed = {"azure": "Microsoft.Insights/eventtypes/values/read", "google": "logging.logEntries.list"}[cloud.name]
    result = here.check(cloud.plan, "--audit-log", cloud.name, policy="evidence: {require: audit_log}")
    assert (result.exit, len(cloud.times)) == (2, 1)
    assert needed in result.stderr


def test_refused_credentials_say_how_to_sign_in(here, cloud):
    cloud.signs_in = False
    assert "found no credentials that work" in ask(here, cloud)["reason"]


def test_a_missing_library_is_an_error_even_without_drift(here, cloud, monkeypatch):
    monkeypatch.setitem(sys.modules, {"azure": "azure.identity", "google": "google.auth"}[cloud.name], None)
    result = here.check(timed(), "--audit-log", cloud.name)
    assert result.exit == 2
    assert f"GATE_EXTRAS={cloud.name}" in result.stderr


@only_azure
def test_resource_graph_separates_two_writes_without_a_body(here, cloud):
    calls = [*set_tls(hour=3, correlation="first"), *set_tls(hour=4, by="bo@example.com", correlation="second")]
    cloud.records = [record | {"properties": {}} for record in calls]
    assert ask(here, cloud)["status"] == "ambiguous"
    tags = (row for _ in range(3) for row in azure_change(ACCOUNT_ID, {"tags.a": ("1", "2")}, 4, correlation="second"))
    made = azure_change(ACCOUNT_ID, {"properties.minimumTlsVersion": ("TLS1_2", "TLS1_0")}, 3, correlation="first")
    cloud.changes = [*tags, *made]
    assert ask(here, cloud)["principal"] == "ana@example.com"


@only_azure
def test_a_denial_by_resource_graph_alone_is_unreachable(here, cloud):
    cloud.refusals, cloud.always = [None] * 5, reply({}, 403)
    assert "Microsoft.Resources/changes/read" in ask(here, cloud)["reason"]
