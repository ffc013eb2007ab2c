"""What the page believes, and says so."""

import subprocess
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

from gate.cli.report import report_command
from gate.ledger.stores.interface import record_path
from tests.support.histories import Story, approved, drift
from tests.support.manual import page as page_of
from tests.support.records import OURS, THEIRS, chained, edited, record, write_ledger

LEDGER = Path("ledger")


def three_approvals():
    story = Story()
    for pull, login in enumerate(("first-reviewer", "second-reviewer", "third-reviewer"), 1):
        story.decide(f"03-0{pull}", pull, approved(drift(f"aws_vpc.n{pull}"), f"03-0{pull}", login))
    return story


def test_an_empty_ledger(here, report):
    here.gate("ledger", "init", "--ledger=ledger")
    page = report(trust=None)
    assert page.exit == 0
    assert "holds no decision, apply or scan yet" in page.text()
    assert "Open None recorded" in page.text()


@pytest.mark.parametrize(
    ("key", "trust", "said"),
    [
        (OURS, OURS, "Intact 4 records"),
        (OURS, None, "Intact, signers not checked"),
        (None, None, "Intact, but unsigned"),
    ],
)
def test_what_was_checked_is_said(report, key, trust, said):
    three_approvals().write(LEDGER, key)
    page = report(trust=trust)
    assert (page.exit, f"Ledger {said}" in page.text(), "second-reviewer" in page.text()) == (0, True, True)
    assert "No figure" in page.text("weeks")


@pytest.mark.parametrize("key", [OURS, None], ids=["signed", "unsigned"])
@pytest.mark.parametrize("damage", ["edited", "removed", "garbage", "replaced"])
def test_a_damaged_ledger_gets_a_page_that_says_so_first(report, key, damage):
    story = three_approvals()
    sealed, file = story.write(LEDGER, key), LEDGER / record_path(2)
    if damage == "removed":
        file.unlink()
    elif damage == "replaced":
        file.write_bytes(chained([replace(story.records[1], reason="other")], key, sealed[1])[0].data)
    else:
        file.write_bytes(edited(sealed[2].data, outcome="block") if damage == "edited" else b"\xff")
    page = report(trust=key)
    assert (page.exit, page.stdout.startswith("NOT INTACT")) == (1, True)
    assert page.text().startswith("The ledger is NOT INTACT")
    assert [name in page.html for name in ("first-", "second-reviewer", "third-reviewer")] == [True, False, True]
    assert "Found2" in page.text("weeks")


def test_records_that_changed_places_are_read_in_order(report):
    story = Story()
    story.confirm("03-03", story.apply("03-02", 1, drift()))
    sealed = story.write(LEDGER)
    for place in (1, 2):
        (LEDGER / record_path(place)).write_bytes(sealed[3 - place].data)
    page = report()
    assert (page.exit, page.text("history").endswith("Reconciled")) == (1, True)


@pytest.mark.parametrize("forger", [THEIRS, None], ids=["another key", "no key"])
@pytest.mark.parametrize("withdrawn", [False, True])
def test_what_no_trusted_key_signed_names_nobody_and_closes_nothing(report, forger, withdrawn):
    story = Story()
    apply = story.apply("03-02", 1, drift())
    forged = replace(story.confirm("03-03", apply), items=(approved(drift(by="the-accused"), "03-03", "the-accused"),))
    last = story.withdraw("03-04", forged) if withdrawn else story.decide("03-04", 2, drift())
    write_ledger(LEDGER, chained([record(0, "init", "started"), apply, (forged, forger), last]))
    page = report()
    assert (page.exit, "the-accused" in page.html) == (0 if withdrawn else 1, False)
    assert "No outcome" in page.text("open")
    assert "Left out: 1 record" in page.text("ledger")


def test_withdrawals_and_overrides_show(report):
    story = Story()
    apply = story.apply("03-02", 1, drift(outcome="overridden"), outcome="overridden", reason="The forge was down.")
    story.withdraw("03-03", apply, reason="It never ran.")
    story.write(LEDGER)
    page = report()
    for section in ("exceptions", "timelines"):
        for words in ("Let through by override", "This record was withdrawn", "The forge was down.", "It never ran."):
            assert words in page.text(section)


def test_a_scan_that_was_not_clear_is_no_all_clear(report):
    story = Story()
    story.scan("03-20", drift())
    story.add("03-21", "scan", "open")
    story.write(LEDGER)
    page = report()
    assert "Open None recorded But the newest scan, of 2026-03-21, was not clear." in page.text()
    assert page.text("timelines").endswith("No outcome says that it cleared.")


def test_a_large_ledger_says_what_is_left_out(report):
    story = Story()
    for pull in range(1, 46):
        story.decide("03-01", pull, drift(severity="critical"))
    story.scan("03-02", *(drift(f"aws_vpc.n[{number}]") for number in range(1100)))
    story.decide("03-03", 46, drift(), partial=True)
    story.write(LEDGER)
    page = report()
    assert "Open 1,101 items" in page.text()
    assert "Left out: 901 less pressing items of 1,101. gate log has every record." in page.text("open")
    assert "Left out: 102 older findings of 1,102." in page.text("history")
    assert "Left out: 101 resources of 1,101." in page.text("timelines")
    assert "Left out: 6 earlier steps of 46." in page.text("timelines")


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ([], "no ledger is named"),
        (["--ledger=nowhere"], "gate ledger init"),
        (["--ledger=ledger", "--key=none.pem"], "none.pem does not exist"),
        (["--ledger=ledger", "--out=ledger"], "cannot be written"),
        (["--ledger=ledger", "--out=ledger/" + record_path(1)], "is inside the ledger"),
        (["--ledger=ledger", "--weeks=0"], "--weeks"),
    ],
)
def test_bad_input(here, arguments, error):
    three_approvals().write(LEDGER)
    result = here.gate("report", *arguments)
    assert (result.exit, error in result.stderr, list(here.root.glob("*.html"))) == (2, True, [])


def test_every_option_is_documented():
    assert [one.opts[0] for one in report_command.params if f"`{one.opts[0]} " not in page_of("report.md")] == []


def test_other_commands_do_not_load_the_page():
    code = "import sys, gate.cli.main; print(*{'jinja2', 'gate.app.history.overview'} & set(sys.modules))"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[3], text=True)
    assert loaded.split() == []
