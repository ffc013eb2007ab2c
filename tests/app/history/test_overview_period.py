"""`gate report` with --since and --until."""

from pathlib import Path

import pytest

from gate.model.record import Planned
from tests.support.records import chained, entry, record, write_ledger


def scan(day, *resources):
    """A scan on a day of the year 2026, counted from 1."""
    items = tuple(entry(f"aws_instance.{name}", "needs_approval", id=name, severity="high") for name in resources)
    return record(
        24 * (day - 1), "scan", "open", items=items, stacks=(Planned(name="envs/prod", plan_digest="a" * 64),)
    )


@pytest.fixture(autouse=True)
def _ledger(here):
    scans = (
        scan(5, "over", "lasting"),
        scan(6, "lasting"),
        scan(13, "lasting", "early"),
        scan(14, "lasting", "early", "inside"),
    )
    write_ledger(Path("ledger"), chained([record(0, "init", "started"), *scans, scan(32, "later")]))


def test_the_page_shows_the_period_as_it_was_at_its_end(report):
    written = report("--since=2026-01-14", "--until=2026-01-31")
    assert "From 2026-01-14 00:00, as of 2026-01-31 23:59. Later records are not used." in written.text()
    assert ("aws_instance.over" in written.text(), "aws_instance.later" in written.text()) == (False, False)
    assert [name in written.text("open") for name in ("lasting", "early", "inside")] == [True] * 3
    assert "Found1Drifted" in written.text("weeks")
    assert written.html.count('<th scope="row">') == 3


def test_each_end_works_by_itself(report):
    assert "aws_instance.later" in report("--since=2026-01-14").text("open")
    assert "Found2Drifted" in report("--until=2026-01-06", "--weeks=1").text("weeks")
    assert report("--since=1990-01-01", "--until=2026-01-31").html.count('<th scope="row">') == 4
    assert "no decision, apply or scan up to then" in report("--until=2025-12-31").text()


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [(["--since=2026-01-01", "--weeks=3"], "either --weeks or --since"), (["--since=2099-01-01"], "has not begun")],
)
def test_a_period_that_makes_no_sense_is_refused(here, arguments, reason):
    result = here.gate("report", "--ledger=ledger", *arguments)
    assert (result.exit, reason in result.stderr) == (2, True)
