from types import SimpleNamespace

import pytest

from tests.simulators.relay import Answer, Relay
from tests.support.forges import both_forges, on_gitlab


def give(set_up, source):
    if on_gitlab(set_up.hub):
        set_up.hub.base_files[".gitlab-ci.yml"] += f"variables: {{GATE_ARGS: --audit-log {source}}}\n"
    else:
        set_up.edit(
            ".github/workflows/drift-gate.yml", "          keep: ", f"          audit-log: {source}\n          keep: "
        )


@both_forges
def test_a_required_source_must_be_given(set_up):
    set_up.init().add_to_policy("evidence: {require: [audit_log]}\n")
    set_up.assert_fails("requires the source audit_log")
    give(set_up, "trail/")
    set_up.assert_fails()
    assert "only the job itself can read that source" in set_up.checks("unchecked")[0]


def test_a_trails_bucket_is_read(set_up, cloudtrail, aws):
    give(set_up.init(), "s3://doctor-trail/AWSLogs/")
    set_up.assert_fails("NoSuchBucket")
    aws("s3").create_bucket(Bucket="doctor-trail")
    set_up.assert_fails("is empty")
    aws("s3").put_object(Bucket="doctor-trail", Key="AWSLogs/a.json.gz", Body=b"")
    assert any("its files can be listed and read" in text for text in set_up.checks("ok"))


@pytest.mark.parametrize(("variables", "state"), [({}, "unchecked"), ({"GITHUB_ACTIONS": "true"}, "failed")])
def test_a_refusal_counts_only_with_the_jobs_own_credentials(set_up, cloudtrail, variables, state):
    give(set_up.init(), "cloudtrail")
    assert any("the event history can be read" in text for text in set_up.checks("ok", **variables))
    cloudtrail.always = "AccessDeniedException"
    [refusal] = set_up.checks(state, **variables)
    assert "cloudtrail:LookupEvents" in refusal


@both_forges
def test_another_clouds_library_must_be_installed(set_up, hub, monkeypatch):
    monkeypatch.delenv("ARM_SUBSCRIPTION_ID", raising=False)
    give(set_up.init(), "azure")
    set_up.assert_fails(*["set the variable GATE_EXTRAS to azure"] * on_gitlab(hub))
    assert "Set ARM_SUBSCRIPTION_ID" in set_up.checks("unchecked")[0]


class EmptyLog(Relay):
    status = 200

    def exchange(self, call):
        return Answer(self.status, {}, b'{"value": [], "data": [], "entries": []}')


@pytest.mark.parametrize("cloud", ["azure", "google"])
def test_another_clouds_log_is_read(set_up, cloud, monkeypatch):
    monkeypatch.setattr("gate.evidence.azure.api._token", lambda endpoint: SimpleNamespace(token="dummy"))
    monkeypatch.setattr("gate.evidence.google.api._signer", lambda: dict)
    give(set_up.init(), cloud)
    with EmptyLog() as log:
        variables = {"ARM_SUBSCRIPTION_ID": "0" * 36, "GOOGLE_CLOUD_PROJECT": "shop", "GITHUB_ACTIONS": "true"}
        variables |= dict.fromkeys(("GATE_AZURE_ENDPOINT", "GATE_GOOGLE_ENDPOINT"), log.url)
        assert any(f"--audit-log {cloud}: the log of" in text for text in set_up.checks("ok", **variables))
        log.status = 403
        assert "was denied" in set_up.checks("failed", **variables)[0]
