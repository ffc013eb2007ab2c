"""`gate ledger init`, `verify`, `correct` and `schema`."""

import base64
import json
import os
import re
import subprocess
import sys

import jsonschema
import pytest
from msgspec import Raw

from gate.cli.ledger import correct, verify
from gate.cli.log import log_command
from gate.ledger.stores.interface import record_path
from gate.model.record import Entry, Record
from gate.render.log import COLUMNS
from tests.support.logged_ledger import WEB, Log, story
from tests.support.plans import ROOT
from tests.support.records import NEXT, OURS, THEIRS, chained, decisions, edited, record, write_ledger
from tests.support.snapshots import assert_snapshot


@pytest.fixture
def log(here, monkeypatch):
    monkeypatch.setenv("GATE_SIGNING_KEY", OURS.private)
    log = Log(here)
    log.add(*story())
    return log


@pytest.mark.parametrize("place", ["folder", "git", "s3"], indirect=True)
def test_a_ledger_from_start_to_audit(here, place, monkeypatch):
    def gate(*arguments):
        return here.gate(*arguments, f"--ledger={place.where}")

    assert [gate("ledger", "verify").exit, gate("log").exit] == [2, 2]
    assert "first record is unsigned" in gate("ledger", "init").stdout
    assert gate("ledger", "init").exit == 2
    monkeypatch.setenv("GATE_SIGNING_KEY", OURS.private)
    [first] = gate("log", "--format=json").report["records"]
    head = gate("ledger", "correct", first["id"], "--reason=Started at a desk.").stdout.split()[-1]
    found = gate("ledger", "verify", f"--head={head}", "--format=json")
    assert found.exit == 0
    assert [found.report[name] for name in ("intact", "head", "witnessed", "unsigned")] == [True, head, 1, 1]
    assert [one["marks"][0] for one in gate("log", "--format=json").report["records"]][:1] == ["corrected"]


def test_what_an_auditor_sees(here):
    sealed = decisions(OURS)
    sealed = [*sealed, *chained(map(record, range(10, 18)), NEXT, sealed[-1])]
    write_ledger(here.root / "ledger", sealed)
    here.write("old.pem", OURS.pem)
    here.write("new.pem", NEXT.pem.replace("\n", "\r\n").encode("utf-8-sig"))

    def shown(*arguments):
        answer = here.gate("ledger", "verify", "--ledger=ledger", *arguments)
        return f"{answer.stdout.replace(f'{here.root}/', '')}exit {answer.exit}\n\n"

    text = shown() + shown("--key=old.pem", "--key=new.pem", f"--head=`{sealed[-1].head}`")
    (here.root / "ledger" / record_path(2)).write_bytes(edited(sealed[2].data, outcome="block"))
    (here.root / "ledger" / record_path(4)).unlink()
    text += shown("--key=old.pem", f"--head=20:{'f' * 64}")
    assert_snapshot("ledger-verify.txt", re.sub(r"14:\w{64}", "14:SHA256", text))


def test_a_given_key_replaces_those_of_the_policy_and_the_job(log):
    log.here.write("theirs.pem", THEIRS.pem)
    found = log.here.gate("ledger", "verify", "--format=json")
    assert (found.exit, [one["number"] for one in found.report["notes"]]) == (0, [8])
    assert log.here.gate("ledger", "verify", "--key=theirs.pem").exit == 1


def test_any_change_to_the_note_of_the_head_is_found(here):
    here.gate("ledger", "init", "--ledger=ledger")
    note = (here.root / "ledger/head.json").read_bytes()
    for at in range(len(note)):
        here.write("ledger/head.json", note[:at] + bytes([note[at] ^ 1]) + note[at + 1 :])
        result = here.gate("ledger", "verify", "--ledger=ledger")
        assert result.exit == 1
        assert "head.json" in result.stdout or "the head that the store noted" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["verify", "--key=none.pem"], "does not exist"),
        (["verify", "--key=ledger"], "cannot be read"),
        (["verify", "--key=.gate/policy.yml", "--head=3:abc"], "all 64 digits"),
        (["verify", f"--key=ledger/{record_path(0)}"], "not a P-256 public key"),
        (["verify", "--timestamp-root=.gate/policy.yml"], "holds no certificate"),
        (["correct", "01NOSUCHRECORD", "--reason=Why not."], "holds no record"),
        (["correct", "", "--reason=Why not."], "it is empty"),
        (["correct", "\udcff", "--reason=Why not."], "holds no record"),
        (["correct", record(2).id, "--reason= "], "it is empty"),
        (["correct", record(2).id, f"--reason=See {OURS.private}"], "credentials"),
    ],
)
def test_bad_input(log, arguments, words):
    answer = log.here.gate("ledger", *arguments)
    assert (answer.exit, words in answer.stderr) == (2, True)
    assert log.numbers()[-1] == 10


@pytest.mark.parametrize(("option", "outcome"), [([], "corrected"), (["--withdraw"], "withdrawn")])
def test_a_correction_is_found_with_the_record_that_it_corrects(log, option, outcome):
    id = record(2).id
    assert log.here.gate("ledger", "correct", id.lower(), "--reason=The wrong ticket.\udcff", *option).exit == 0
    for question in (["--resource", WEB], ["--resource=sg-0abc"], ["--pr=7"], ["--approver=reviewer"]):
        found = log.records(*question)
        assert [one["marks"] for one in found if one["id"] == id] == [[outcome]]
        assert [found[-1][name] for name in ("kind", "outcome", "refers_to")] == ["correction", outcome, id]
    assert (log.folder / record_path(2)).read_bytes() == log.sealed[2].data
    assert log.here.gate("ledger", "verify").exit == 0


def test_withdrawing_a_stranger_makes_the_ledger_verify_again(log):
    log.add((record(80, id="not one of ours"), None))
    assert log.here.gate("ledger", "verify").exit == 1
    assert log.here.gate("ledger", "correct", "not one of ours", "--reason=A job had no key.", "--withdraw").exit == 0
    found = log.here.gate("ledger", "verify")
    assert (found.exit, "record 11 (not one of ours): withdrawn by record 12" in found.stdout) == (0, True)


def test_a_broken_acceptance_file_does_not_keep_an_auditor_out(log):
    log.here.write(".gate/accepted.yml", "accepted: [")
    result = log.here.gate("ledger", "verify")
    assert (result.exit, result.stdout.startswith("Intact: 11 records")) == (0, True)
    result = log()
    assert (result.exit, WEB in result.stdout) == (0, True)


def test_a_question_loads_nothing_that_only_a_check_needs(log):
    command = [sys.executable, "-X", "importtime", "-m", "gate", "log"]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONPATH": str(ROOT)}, capture_output=True, text=True, check=True
    )
    assert "gate.ledger.index" in done.stderr
    assert not re.findall(r"gate\.(?:findings|plan|evidence)\b|gate\.app\.check|boto3|requests", done.stderr)


def test_a_correction_that_would_not_count_is_refused(log, monkeypatch):
    monkeypatch.delenv("GATE_SIGNING_KEY")
    answer = log.here.gate("ledger", "correct", record(2).id, "--reason=Why not.")
    assert (answer.exit, "Set GATE_SIGNING_KEY" in answer.stderr, log.numbers()[-1]) == (2, True, 10)


def test_the_published_schema_is_current_and_holds_for_real_records(here):
    published = (ROOT / "policies/record.schema.json").read_text()
    assert here.gate("ledger", "schema").stdout == published, "run `make schema`"
    jsonschema.Draft202012Validator.check_schema(json.loads(published))
    validator = jsonschema.Draft202012Validator(json.loads(published))
    for sealed in chained([*story(), record(80, "checkpoint", memory=Raw(b'{"version":1}'))]):
        statement = json.loads(base64.b64decode(json.loads(sealed.data)["dsseEnvelope"]["payload"]))
        validator.validate(statement)
    for wrong in ({"kind": "other"}, {"version": 2}, {"items": [{}]}, {"previous": {"id": "", "digest": "short"}}):
        assert not validator.is_valid(statement | {"predicate": statement["predicate"] | wrong})


def test_a_ledger_of_version_1_verifies_and_reads(here):
    sample = f"--ledger={ROOT / 'tests/samples/ledger-v1'}"
    here.write("key.pem", OURS.pem)
    found = here.gate("ledger", "verify", sample, "--key=key.pem", "--format=json").report
    assert (found["intact"], found["records"]) == (True, 5)
    assert 'approved by Reviewer ("The incident is over.")' in here.gate("log", sample, "--resource=sg-0abc").stdout


def options(*commands):
    return [one.opts[0] for command in commands for one in command.params if one.opts[0].startswith("--")]


@pytest.mark.parametrize(
    ("page", "words"),
    [
        (
            "ledger-format.md",
            [*Record.__struct_fields__, *Entry.__struct_fields__, *options(verify, correct)],
        ),
        ("history.md", [*options(log_command), *COLUMNS]),
    ],
)
def test_everything_is_documented(page, words):
    text = (ROOT / "docs" / page).read_text()
    assert [word for word in words if not re.search(f"[` ]{word}[` ]", text)] == []


def test_a_real_decision_fits_the_schema_and_shows_in_the_log(here, monkeypatch):
    monkeypatch.setenv("GATE_SIGNING_KEY", OURS.private)
    here.gate("ledger", "init", "--ledger=ledger")
    address = here.check("port-opened-beside-rule", "--ledger=ledger").only["address"]
    bundle = json.loads((here.root / "ledger" / record_path(1)).read_bytes())
    schema = json.loads((ROOT / "policies/record.schema.json").read_text())
    jsonschema.validate(json.loads(base64.b64decode(bundle["dsseEnvelope"]["payload"])), schema)
    assert "decision: needs_approval" in here.gate("log", "--ledger=ledger", f"--resource={address}").stdout
    assert here.gate("ledger", "verify", "--ledger=ledger").exit == 0
