"""One event in each form that people export, and the forms that lack the evidence."""

import gzip
import json

import pytest

from tests.support.trail import ACCOUNT, retention, shortened

RECORD, OTHER = retention(8), retention(7, "other", group="/other")
TEXT, TRAIL = json.dumps(RECORD), json.dumps({"Records": [RECORD]})
LOOKED_UP = {"EventId": "a", "EventName": "PutRetentionPolicy", "CloudTrailEvent": TEXT}
BRIDGED = {"detail-type": "AWS API Call via CloudTrail", "detail": RECORD}
CSV = b"User name,AWS access key,Event time,Event source,Event name\r\na,CANARY,2026-01-05T08:00:00Z,logs,Put\r\n"


def check(here, path="log"):
    result = here.check(shortened(), "--audit-log", path)
    assert "CANARY" not in result.everything
    return result


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        json.dumps([OTHER, RECORD], indent=2),
        f"{json.dumps(OTHER)}\r\n{TEXT}\r\n",
        json.dumps({"Records": [OTHER]}) + TRAIL,
        f"{json.dumps({'Records': [OTHER]})}\n\ufeff{TEXT}",
        json.dumps({"Events": [LOOKED_UP]}, indent=4),
        json.dumps({"ResponseMetadata": {}, "Events": [LOOKED_UP]}),
        json.dumps([TEXT]),
        json.dumps(BRIDGED),
        json.dumps([BRIDGED]),
        json.dumps({"events": [{"eventId": "1", "message": TEXT}], "searchedLogStreams": []}),
    ],
    ids=lambda content: content[:16],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_form_gives_the_same_answer(here, content, encoding):
    here.write("log", content.encode(encoding))
    assert check(here).drift["attribution"]["event_id"] == RECORD["eventID"]


def test_gzipped_files_that_were_joined(here):
    here.write("log", gzip.compress(json.dumps({"Records": [OTHER]}).encode()) + gzip.compress(TRAIL.encode()))
    assert check(here).drift["attribution"]["event_id"] == RECORD["eventID"]


@pytest.mark.parametrize("chunk", [1, 7, 600])
def test_where_a_read_ends_does_not_matter(here, monkeypatch, chunk):
    monkeypatch.setattr("gate.evidence.json_files._CHUNK", chunk)
    here.write("log", (json.dumps({"Records": [OTHER] * 9, "count": 12345}, indent=1) + TRAIL).encode())
    assert check(here).drift["attribution"]["event_id"] == RECORD["eventID"]


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("history.csv", CSV, "is a CSV file"),
        ("a.json", {"Events": [{"EventId": "a", "EventName": "PutRetentionPolicy"}]}, "only some fields"),
        ("a.json", {key: RECORD[key] for key in RECORD if key != "requestParameters"}, "only some fields"),
        ("logs.zip", b"PK\x03\x04CANARY", "is an archive"),
    ],
)
@pytest.mark.parametrize("given", ["log", "log/{}"])
def test_a_form_without_the_evidence_is_refused_with_the_way_out(here, name, content, said, given):
    here.write("log/trail.json", TRAIL.encode())
    here.write(f"log/{name}", content)
    found = check(here, given.format(name)).drift["attribution"]
    assert found["status"] == "unreachable"
    assert all(text in found["reason"] for text in (name, said, "aws cloudtrail lookup-events"))


def test_a_file_in_a_folder_is_read_whatever_its_name(here):
    here.write("log/trail.json", TRAIL.encode())
    here.write("log/later", json.dumps(retention(9, "other", days=365)).encode())
    assert check(here).drift["attribution"]["status"] == "unattributable"


def test_what_is_passed_over_is_named(here):
    here.write("log/trail.json", TRAIL.encode())
    here.write("log/README.md", b"# Logs")
    here.write("log/config.json", {"fileVersion": "1.0", "configurationItems": []})
    here.write(f"log/AWSLogs/{ACCOUNT}/vpcflowlogs/us-east-1/2026/01/05/a.log.gz", b"flows")
    result = check(here)
    assert result.drift["attribution"]["status"] == "attributed"
    assert all(name in result.files["text"] for name in ("log/README.md", "log/config.json", "vpcflowlogs"))
    assert "holds no CloudTrail events" in check(here, "log/config.json").drift["attribution"]["reason"]


def test_an_export_that_stops_at_a_page_says_so(here):
    here.write("log", {"Events": [LOOKED_UP], "NextToken": "CANARY"})
    assert "lacks older events" in check(here).files["text"]
