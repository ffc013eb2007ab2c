"""Each resource is looked up in its own cloud's audit log, in whichever form and place that was given."""

import base64
import gzip
import json

import pytest

from tests.support.other_clouds import drifted, firewall, set_ranges, set_tls, storage_account
from tests.support.trail import drifted as drifted_on_aws
from tests.support.trail import retention, timed

LOG_GROUP = drifted_on_aws(
    "aws_cloudwatch_log_group.a", {"name": "/app"}, {"retention_in_days": 365}, {"retention_in_days": 7}
)
REPOSITORY = drifted("github_repository", {"id": "app"}, {"visibility": "private"}, {"visibility": "public"})
LOGS = {"aws": {"Records": [retention(8)]}, "azurerm": set_tls(), "google": set_ranges(by="bo@example.com")}
MAKERS = {"aws": "arn:aws:iam::123456789012:user/operator", "azurerm": "ana@example.com", "google": "bo@example.com"}


def answers(here, *logs, resources=None):
    plan = timed(*(resources or (LOG_GROUP, storage_account(), firewall(), REPOSITORY)))
    result = here.check(plan, *(f"--audit-log={log}" for log in logs))
    assert "CANARY" not in result.everything
    found = {each["type"].partition("_")[0]: each["attribution"] for each in result.findings if each["kind"] == "drift"}
    return {provider: each["principal"] or f"{each['status']}: {each['reason']}" for provider, each in found.items()}


@pytest.fixture
def logs(here):
    for name, log in LOGS.items():
        here.write(f"logs/{name}.json", json.dumps(log))
    return [f"logs/{name}.json" for name in LOGS]


def test_one_run_reads_three_clouds_from_files_a_folder_or_lines(here, logs):
    wanted = MAKERS | {"github": "unattributable: The gate reads no audit log for the provider github."}
    assert answers(here, *logs) == answers(here, "logs") == answers(here, "\n".join(logs)) == wanted


@pytest.mark.parametrize("given", list(LOGS))
def test_a_cloud_whose_log_was_not_given_is_told_so(here, logs, given):
    found = answers(here, f"logs/{given}.json")
    assert found[given] == MAKERS[given]
    for other in LOGS.keys() - {given}:
        assert found[other].startswith("unattributable: No audit log that was given has events of")


def test_two_files_of_one_cloud_are_read_as_one_log(here):
    for number, (record, event) in enumerate(zip(set_tls(), (retention(3), retention(4, "later")), strict=True)):
        here.write(f"azure{number}.json", record)
        here.write(f"aws{number}.json", event)
    found = answers(here, "azure0.json", "aws1.json", "azure1.json", "aws0.json")
    assert (found["azurerm"], found["aws"]) == (MAKERS["azurerm"], MAKERS["aws"])


def diagnostic(record):
    return {
        "time": record["eventTimestamp"],
        "resourceId": record["resourceId"].upper(),
        "operationName": record["operationName"]["value"].upper(),
        "category": "Write",
        "resultType": {"Started": "Start", "Succeeded": "Success"}[record["status"]["value"]],
        "correlationId": record["correlationId"],
        "identity": {"claims": record["claims"]},
        "properties": record["properties"],
    }


def row(record):
    return {
        "TimeGenerated": record["eventTimestamp"],
        "_ResourceId": record["resourceId"].lower(),
        "OperationNameValue": record["operationName"]["value"].upper(),
        "ActivityStatusValue": record["status"]["value"],
        "Caller": record["caller"],
        "CorrelationId": record["correlationId"],
        "Properties": json.dumps(record["properties"]),
    }


def in_bigquery(entry):
    payload = dict(entry["protoPayload"])
    payload["requestJson"] = json.dumps(payload.pop("request", None))
    return {key: value for key, value in entry.items() if key != "protoPayload"} | {"protopayload_auditlog": payload}


def lines(records):
    return "\r\n".join(map(json.dumps, records))


AZURE, GOOGLE = LOGS["azurerm"], LOGS["google"]
TABLE = {"columns": [{"name": name} for name in row(AZURE[0])], "rows": [list(row(each).values()) for each in AZURE]}
FORMS = {
    "azurerm REST": {"value": AZURE},
    "azurerm Event Hubs": {"records": list(map(diagnostic, AZURE))},
    "azurerm storage, with repeats": lines(map(diagnostic, AZURE * 2)),
    "azurerm Log Analytics": {"tables": [TABLE]},
    "azurerm Log Analytics rows": json.dumps(list(map(row, AZURE))),
    "azurerm UTF-16": json.dumps(AZURE, indent=2).encode("utf-16"),
    "google pages": lines(
        [{"entries": GOOGLE[:1], "nextPageToken": "a"}, {"nextPageToken": "b"}, {"entries": GOOGLE[1:]}]
    ),
    "google empty first page": lines([{"nextPageToken": "b"}, {"entries": GOOGLE}]),
    "google gzipped lines": gzip.compress(lines(GOOGLE).encode()),
    "google BOM": json.dumps(GOOGLE).encode("utf-8-sig"),
    "google BigQuery": json.dumps(list(map(in_bigquery, GOOGLE))),
    "google Pub/Sub": json.dumps(
        [{"message": {"data": base64.b64encode(json.dumps(each).encode()).decode()}} for each in GOOGLE]
    ),
}


@pytest.mark.parametrize("form", list(FORMS))
def test_each_form_of_export_gives_the_same_answer(here, form):
    here.write("export", FORMS[form])
    provider = form.split()[0]
    assert answers(here, "export", resources=[storage_account(), firewall()])[provider] == MAKERS[provider]


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("Correlation id,Operation name,Status\n", "is a CSV file"),
        (json.dumps(AZURE)[:-40], "damaged or cut short"),
        (
            json.dumps([{"operationName": "write", "caller": "CANARY"}]),
            "has only some fields of an event. Give the output",
        ),
        (lines([*AZURE, retention(8)]), "mixes Azure's events with something else"),
        ("", "is not a whole audit log"),
        ({"name": "CANARY"}, "holds no audit events"),
    ],
)
def test_a_file_that_lacks_the_evidence_is_refused_by_name(here, content, says):
    here.write("export.json", content)
    found = answers(here, "export.json", resources=[storage_account()])["azurerm"]
    assert found.startswith("unreachable: Tried to read export.json")
    assert says in found


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ({"value": AZURE, "nextLink": "CANARY"}, "only one page"),
        (json.dumps(AZURE * 25), "exactly 50"),
        (None, "notes.txt"),
    ],
)
def test_what_an_export_may_lack_is_said(here, content, says):
    here.write("logs/azure.json", content or {"value": AZURE})
    here.write("logs/notes.txt", "Exported by hand.")
    assert says in " ".join(here.check(timed(storage_account()), "--audit-log", "logs").report["stacks"][0]["gaps"])


def test_a_resource_outside_resource_manager_is_not_said_to_have_no_event(here, logs):
    secret = drifted(
        "azurerm_key_vault_secret", {"id": "https://a.example/secrets/b"}, {"content_type": "a"}, {"content_type": "b"}
    )
    assert "no Resource Manager id" in answers(here, "logs", resources=[secret])["azurerm"]
