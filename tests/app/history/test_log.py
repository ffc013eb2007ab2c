"""`gate log`, and the index behind it."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from gate.ledger.index import Index
from gate.ledger.stores.interface import record_path
from gate.model.history import LogFilter
from tests.ledger.places import Listed
from tests.support.logged_ledger import DATABASE, OPERATOR, WEB, Log, story
from tests.support.plans import ROOT
from tests.support.records import OURS, THEIRS, decisions, edited, entry, record
from tests.support.snapshots import assert_snapshot


@pytest.fixture
def log(here):
    log = Log(here)
    log.add(*story())
    return log


def test_what_people_see(log):
    assert_snapshot("log.txt", log().stdout)
    assert_snapshot("log-resource.txt", log("--resource", WEB).stdout)
    assert_snapshot("log.csv", log("--format=csv").stdout)
    assert log("--resource=nothing").stdout == "No record matches.\n"


@pytest.mark.parametrize(
    ("question", "numbers"),
    [
        ([], [0, 1, 2, 3, 4, 6, 7, 8, 9, 10]),
        (["--resource", WEB], [1, 2, 3, 4]),
        (["--resource", "aws_security_group"], []),
        (["--resource", DATABASE], [1, 7]),
        (["--resource", 'module.db["*"].*[0]'], [1, 7]),
        (["--resource", "*"], [1, 2, 3, 4, 6, 7]),
        (["--resource", "sg-0abc"], [1, 2, 3, 4]),
        (["--resource", " sg-0fed "], [6]),
        (["--resource", "%' OR 1 --"], []),
        (["--resource", "\udcff"], []),
        (["--stack", "./envs/data/"], [1, 7]),
        (["--stack", "envs/dev"], [10]),
        (["--rule", "security-drift"], [1, 2, 3, 4]),
        (["--principal", OPERATOR], [1, 2, 3, 4]),
        (["--principal", "*/operator", "--kind", "decision"], [1, 2]),
        (["--principal", "suspect"], []),
        (["--approver", "@reviewer"], [2, 3, 4]),
        (["--approver", "on-call"], [6]),
        (["--pr", "7"], [1, 2, 3, 4]),
        (["--mr", "17"], [10]),
        (["--pr", "1"], []),
        (["--kind", "apply"], [3, 7, 10]),
        (["--kind", "emergency"], [6]),
        (["--kind", "checkpoint"], [5]),
        (["--open"], [7]),
        (["--since", "2026-01-02", "--until", "2 Jan 2026"], [3, 4]),
        (["--since", "January 3, 2026"], [6, 7, 8, 9, 10]),
        (["--since", "2026-01-01 10:00", "--until", "2026-01-01T12:00+01:00"], [1, 2]),
        (["--until", "2026-01-01 10:00:00 UTC"], [0, 1]),
        (["--since", "yesterday"], [9, 10]),
        (["--since", "2 days ago"], [9, 10]),
        (["--until", "4d"], [0, 1, 2]),
        (["--limit", "2"], [9, 10]),
    ],
    ids=ascii,
)
def test_questions(log, question, numbers):
    assert log.numbers(*question) == numbers


@pytest.mark.parametrize(
    ("question", "words"),
    [
        (["--since", "01/02/2026"], "not clearly one date"),
        (["--until", "Jan 2 2026 10:00"], "not clearly one time"),
        (["--since", "2026-01-03", "--until", "2026-01-02"], "later than --until"),
        (["--resource", ""], "it is empty"),
        (["--kind", "decisions"], "is not one of"),
        (["--pr", "9" * 30], "not in the range"),
        (["--ledger", "elsewhere"], "gate ledger init"),
    ],
)
def test_bad_questions(log, question, words):
    answer = log(*question)
    assert (answer.exit, answer.stdout, words in answer.stderr) == (2, "", True)


def test_json_holds_whole_records_with_only_the_items_asked_for(log):
    [found] = log.records("--resource", DATABASE, "--pr=7")
    assert [one["resource"] for one in found["items"]] == [DATABASE]
    assert (found["digest"], found["trust"], found["gate_version"]) == (log.sealed[1].digest, "trusted", "0.1.0")


def test_marks(log):
    assert {one["number"]: one["marks"] for one in log.records() if one["marks"]} == {
        0: ["unsigned", "not_default_branch_code"],
        6: ["after_the_change"],
        7: ["open", "override"],
        8: ["withdrawn", "untrusted_key"],
    }


def test_only_a_believed_outcome_that_stands_closes_an_apply(log):
    outcome = {"kind": "outcome", "outcome": "absorbed", "refers_to": record(49).id}
    withdrawal = {"kind": "correction", "outcome": "withdrawn"}
    steps = [
        ((record(80, **outcome), None), [7]),
        ((record(81, **withdrawal, refers_to=record(49).id), THEIRS), [7]),
        (record(82, **outcome), []),
        (record(83, **withdrawal, refers_to=record(82).id), [7]),
        (record(84, "correction", "corrected", refers_to=record(49).id), [7]),
        (record(85, **withdrawal, refers_to=record(49).id), []),
    ]
    for added, still_open in steps:
        log.add(added)
        assert log.numbers("--open") == still_open
        assert [one["number"] for one in log.records() if "open" in one["marks"]] == still_open


def test_trust_follows_the_policy_without_a_rebuild(log):
    assert log.records()[7]["trust"] == "untrusted_key"
    log.here.write(".gate/policy.yml", "version: 1\nledger: {store: ledger}")
    assert log.records()[7]["trust"] == "unchecked"
    assert "Signers were not checked" in log().stdout


def test_an_edited_last_record_is_marked(log):
    (log.folder / record_path(10)).write_bytes(edited(log.sealed[10].data, outcome="intended"))
    assert "BAD SIGNATURE" in log("--limit=1").stdout


def test_only_the_table_has_a_limit_of_its_own(log):
    log.add(record(80, items=tuple(entry(f"aws_instance.web[{one}]") for one in range(60))))
    table = log().stdout.splitlines()
    assert (len(table), "web[10]" in table[1], "newest 50 rows" in table[-1]) == (52, True, True)
    assert (len(log.rows()), len(log.records()[-1]["items"])) == (71, 60)
    assert [log("--format=json", f"--limit={rows}").report["more"] for rows in (70, 71)] == [True, False]


@pytest.mark.parametrize(
    "text", ["=1+1", "+1", "-1", "@SUM(A1)", "  =1", "\t=1", "\r\n=1", "\xa0=1", "\u200b=1", "\uff1d1", 'a;"=1', "a;=1"]
)
def test_csv_holds_no_formula(log, text):
    log.add(record(80, reason=text, tickets=(text,), items=(entry(text, summary=text, stack=text),)))
    [row] = log.rows("--limit=1")
    assert row["reason"].endswith(text[-1])
    starts = {part.lstrip(' \t\r\n\xa0\u200b"')[:1] for cell in row.values() for part in cell.split(";")}
    assert starts.isdisjoint("=+-@\uff1d")


@pytest.mark.parametrize("format", ["table", "json", "csv"])
def test_text_stays_text(log, format):
    text = "x\n::error::\x1b[2J##[error]\u202e"
    log.add(record(80, reason=text, items=(entry(text),)))
    shown = log(f"--format={format}", "--limit=1").stdout
    assert "error" in shown
    assert not any(part in shown for part in ("\n::", "\x1b", "##[", "\u202e"))


@pytest.mark.parametrize("kept", [9, 10], ids=["rewound", "replaced"])
def test_a_head_that_was_read_must_stay(log, kept):
    assert log().exit == 0
    (log.folder / record_path(10)).unlink()
    log.sealed = log.sealed[:10]
    log.add(*([record(90)] if kept == 10 else []))
    answer = log()
    assert (answer.exit, "rewound or replaced" in answer.stderr) == (2, True)
    assert log.numbers("--rebuild")[-1] == kept


def test_a_broken_link_is_an_error(log):
    (log.folder / record_path(2)).write_bytes(edited(log.sealed[2].data, outcome="block"))
    answer = log()
    assert (answer.exit, answer.stdout, "broken at or before record 3" in answer.stderr) == (2, "", True)


def test_init_drops_the_index_of_an_earlier_ledger(log):
    assert log().exit == 0
    shutil.rmtree(log.folder)
    assert log.here.gate("ledger", "init").exit == 0
    assert log.numbers() == [0]


def spoil_a_body(file):
    with closing(sqlite3.connect(file)) as db, db:
        db.execute("UPDATE bodies SET body = x'00' WHERE number = 3")


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.write_bytes(b"not a database" * 100),
        lambda file: file.write_bytes(b""),
        lambda file: file.write_bytes(file.read_bytes()[:9000]),
        lambda file: file.write_bytes(file.read_bytes()[:12288].ljust(file.stat().st_size, b"\xff")),
        spoil_a_body,
    ],
)
def test_a_damaged_index_is_built_again(log, damage):
    before = log.records()
    [file] = Path(os.environ["XDG_CACHE_HOME"], "drift-gate").iterdir()
    damage(file)
    assert log.records() == before


def test_a_cache_that_cannot_be_written(log, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(log.here.root / ".gate/policy.yml"))
    answer = log()
    assert (answer.exit, "XDG_CACHE_HOME" in answer.stderr) == (2, True)
    assert log.here.gate("ledger", "init", "--ledger=another").exit == 0


def test_several_at_once(log, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    log.add(*map(record, range(100, 400)))
    command = [sys.executable, "-m", "gate", "log", "--format=csv"]
    running = [subprocess.Popen(command + more, stdout=subprocess.PIPE) for more in ([], ["--rebuild"], [], [])]
    assert [(len(one.communicate()[0].splitlines()), one.returncode) for one in running] == [(312, 0)] * 4


def test_only_new_records_are_read(tmp_path):
    files = [one.data for one in decisions(OURS)]
    store = Listed(files[:5])
    Index(store, tmp_path).update()
    store.files, store.asked = files, []
    index = Index(store, tmp_path)
    index.update()
    assert store.asked == [4, 5, 6]
    assert len(list(index.find(LogFilter())[0])) == 7
