"""The page, in headless Chromium."""

import re
from pathlib import Path

import pytest
from msgspec import Struct
from msgspec.structs import asdict, replace

from gate.ledger.stores.interface import record_path
from gate.model.record import Approver, Provenance, Value, Versioned
from gate.model.report import Attribution
from tests.support.histories import NOW, Story, drift, twelve_weeks
from tests.support.records import edited

pytestmark = pytest.mark.tools

LEDGER = Path("ledger")
PHONE = {"viewport": {"width": 320, "height": 640}}
# Should any of this run or load, it reaches only this file's own folder.
HOSTILE = "</title></script>\"'><img src=x onerror=window.ran=1><script>window.ran=1</script>{{7*7}}\u202e" + "W" * 80
SHOWN = HOSTILE.replace("\u202e", "\\u202e")


@pytest.fixture
def usual(report):
    twelve_weeks().write(LEDGER)
    return report()


def fits(page):
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    return page.evaluate(
        "[...document.querySelectorAll('html, .window')].every(one => one.scrollWidth <= one.clientWidth)"
    )


def hostile(struct, *kept):
    """With hostile text in every field of free text."""

    def filled(name, value):
        if isinstance(value, Struct):
            return hostile(value, "status", "actor", "forge", "plan_digest")
        if isinstance(value, tuple):
            return tuple(filled(name, one) for one in value)
        return f"{name}:{HOSTILE}{value}" if isinstance(value, str) and name not in (*kept, *_FIXED) else value

    return replace(struct, **{name: filled(name, value) for name, value in asdict(struct).items()})


_FIXED = ("kind", "outcome", "severity", "effect", "accepted_by")


def test_hostile_text_stays_text(report, visit):
    story = twelve_weeks()
    unnamed = Value(path="p", evidence=Attribution("unreachable", reason="r"))
    named = drift(by="p", reason="r", rules=(Versioned("r", "1"),), approvers=(Approver(login="l", time=NOW),))
    story.decide("03-26 07:00", 1, replace(named, values=(*named.values, unnamed)), drift("a", "odd", kind="odd"))
    story.withdraw("03-26 08:00", story.records[0], reason="r", job=Provenance(started_by="s"))
    story.records = [
        replace(hostile(one), id=one.id + HOSTILE, refers_to=one.refers_to and one.refers_to + HOSTILE)
        for one in story.records
    ]
    odd = replace(story.records[-2].items[-1], kind=HOSTILE, outcome=HOSTILE)
    story.scan("03-26 09:00", odd, drift(), stacks=(HOSTILE,))
    story.add("03-26 10:00", "correction", HOSTILE)
    story.scan("03-26 11:00")
    sealed = story.write(LEDGER)
    (LEDGER / record_path(len(sealed) - 1)).write_bytes(edited(sealed[-1].data, id=HOSTILE))
    (LEDGER / "records" / "<img src=x onerror=window.ran=1>").touch()
    # Escaping must hold without the policy's help.
    page = visit(report(), bypass_csp=True, **PHONE)
    assert fits(page)
    text = page.inner_text("main")
    fields = "repository resource stack summary principal event event_id login reason owner outage tickets started_by"
    assert [name for name in [*fields.split(), "name", "escalated_to"] if f"{name}:{SHOWN}" not in text] == []
    assert (page.evaluate("window.ran"), page.locator("img, main script").count(), "\u202e" in text) == (None, 0, False)
    page.fill("#query", HOSTILE[:40])
    assert page.locator("#findings tbody tr:visible").count() > 20


def test_the_policy_stops_what_escaping_might_miss(usual, browser):
    usual.file.write_text(usual.html.replace("<main>", "<main><script>window.ran=1</script><img src=x.svg>"))
    usual.file.with_name("x.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    page = browser.new_page(offline=True)
    page.goto(usual.file.as_uri())
    assert page.evaluate("[window.ran, document.images[0].naturalWidth]") == [None, 0]
    page.close()


def test_search_by_keyboard(usual, visit):
    page = visit(usual)
    rows = page.locator("#findings tbody tr:visible")
    page.focus("#query")
    page.keyboard.type("SECURITY-LEAD kms")
    assert (rows.count(), page.inner_text("output")) == (1, "1 of 23 findings and 1 of 16 timelines match")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert "Left over from debugging" in page.inner_text(".timeline:visible")
    page.fill("#query", "nothing like this")
    assert rows.count() == 0
    page.click("#expiring a")
    assert "Needed until the export is split" in page.inner_text(".timeline:visible")
    page.fill("#query", "")
    assert rows.count() == 23


def test_without_javascript(usual, visit):
    page = visit(usual, java_script_enabled=False)
    assert (page.is_visible("#query"), page.locator("#findings tbody tr:visible").count()) == (False, 23)
    page.click(".timeline summary")
    assert "Record" in page.inner_text(".timeline[open]")
    assert [page.inner_text(f"#{name} .number") for name in ("found", "passed", "escalated", "median", "repeated")] == [
        "23",
        "9",
        "13",
        "3.7 hours",
        "7",
    ]


def test_the_chart_is_its_table(usual, visit):
    page = visit(usual)
    page.click("#weeks summary")
    rows = [row.replace("No run", "0 0 0 0") for row in page.locator(".numbers tbody tr").all_inner_texts()]
    table = [list(map(int, row.split()[1:])) for row in rows]
    heights = page.evaluate(
        """[...document.querySelectorAll('svg g')].map(week => ['passed', 'answered', 'escalated'].map(
            name => week.querySelector('.' + name)?.getBBox().height ?? 0))"""
    )
    assert heights == [[40 * number for number in row[1:]] for row in table]
    assert page.locator("text.total").all_text_contents() == list("33\u201324\u2013223121")


@pytest.mark.parametrize("weeks", [1, 12, 104])
def test_no_sideways_scroll_on_a_phone(usual, report, visit, weeks):
    assert fits(visit(report(f"--weeks={weeks}"), **PHONE))


def test_an_empty_ledger(report, visit):
    Story().write(LEDGER)
    page = visit(report(), **PHONE)
    assert (fits(page), page.is_visible("#empty")) == (True, True)


def test_dark_on_a_screen_and_whole_on_paper(usual, visit):
    page = visit(usual, color_scheme="dark")

    def brightness():
        return min(map(int, re.findall(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))))

    last_step = "[...document.querySelectorAll('.timeline li')].at(-1).checkVisibility()"
    assert (brightness() < 40, page.evaluate(last_step)) == (True, False)
    page.emulate_media(media="print")
    assert (brightness(), page.evaluate(last_step)) == (255, True)
