"""docs/ledger-stores.md, run."""

import json
import re

import duckdb
import pytest

from gate.ledger.stores.layout import NOTE
from gate.model.record import Approver, Entry
from tests.ledger.places import BRANCH, NOW, git, record
from tests.support.plans import ROOT

PAGE = (ROOT / "docs/ledger-stores.md").read_text()
TRINO = (
    "json_extract_scalar(value, path) AS json_extract_string(value, path)",
    "json_parse(text) AS CAST(text AS json)",
    "json_format(value) AS CAST(value AS varchar)",
    "from_utf8(bytes) AS decode(bytes)",
)


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.S)


def approved(resource, **reasons):
    approvers = tuple(Approver(login=login, time=NOW, reason=reason) for login, reason in reasons.items())
    return Entry(stack=".", resource=resource, kind="drift", action="revert", outcome="approved", approvers=approvers)


@pytest.mark.parametrize("place", ["s3"], indirect=True)
def test_the_athena_queries_answer_their_questions(place, tmp_path):
    chain, reason = place.chain(), 'Zurück, it was a "test"\n'
    chain.start(record("init"))
    items = (approved("aws_security_group.web", owner=reason, reviewer=""), approved("aws_vpc.main", other="no"))
    chain.append(record(pull_request=7, items=items))
    done, open = (record("apply", outcome="intended", pull_request=number, items=items) for number in (7, 8))
    forced, refused = (record("apply", outcome=outcome, pull_request=9) for outcome in ("overridden", "refused"))
    for one in (done, open, record("outcome", refers_to=done.id), forced, refused):
        chain.append(one)
    place.copy(tmp_path / "infra")

    table, *views, who, unfinished = blocks("sql")
    name, column, location = re.search(r"TABLE (\w+) \((\w+) string\).*'s3://acme-ledger/(.*)'", table, re.S).groups()
    lines = [[line] for file in (tmp_path / location).rglob("*.*") for line in file.read_text().splitlines()]
    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    database.execute(f"CREATE TABLE {name} ({column} string)").executemany(f"INSERT INTO {name} VALUES (?)", lines)
    for statement in (*(f"CREATE MACRO {macro}" for macro in TRINO), *views):
        database.execute(statement)

    time = "2026-01-05T12:00:00Z"
    assert database.execute("SELECT number FROM ledger_records ORDER BY 1").fetchall() == [(one,) for one in range(7)]
    assert sorted(database.execute(who).fetchall()) == [
        (time, 7, "revert", "owner", reason),
        (time, 7, "revert", "reviewer", ""),
    ]
    assert database.execute(unfinished).fetchall() == [(open.id, time, 8), (forced.id, time, 9)]


@pytest.mark.parametrize("place", ["s3"], indirect=True)
def test_the_bucket_policy_allows_what_the_gate_calls_and_no_more(place):
    store = place.store(retention_days=1)
    store.start(b"first\n")
    store.append(1, b"second\n")
    store.survey()

    def needs(call):
        if call.method == "PUT":
            assert call.path.endswith(NOTE) or call.headers["If-None-Match"] == "*"
            return ["s3:PutObject", *(["s3:PutObjectRetention"] if "x-amz-object-lock-mode" in call.headers else [])]
        assert call.method == "GET"
        return {
            # Without ListBucket, S3 answers 403 for a file that is not there.
            "": ["s3:GetObject", "s3:ListBucket"],
            "versions": ["s3:ListBucketVersions"],
            "object-lock": ["s3:GetBucketObjectLockConfiguration"],
        }[call.path.partition("?")[2].partition("&")[0]]

    [policy] = blocks("json")
    allowed = {
        action for one in json.loads(policy)["Statement"] if one["Effect"] == "Allow" for action in one["Action"]
    }
    assert allowed == {action for call in place.relay.calls for action in needs(call)}


@pytest.mark.parametrize("place", ["git"], indirect=True)
def test_the_commands_restore_a_deleted_branch(place, tmp_path):
    place.fill(2)
    place.git("update-ref", "-d", BRANCH)
    git(tmp_path, "clone", place.repository, "clone")
    for line in blocks("sh")[0].replace("BRANCH", "ledger").splitlines():
        git(tmp_path / "clone", *line.split()[1:])
    assert len(place.records()) == 3
