"""The page of `gate report`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import timedelta

from gate import __version__
from gate.model.ledger_audit import LedgerAudit
from gate.model.overview import Overview, Timeline
from gate.render import ledger_audit, words
from gate.render.html import security_policy, source, templates
from gate.render.overview import wording
from gate.render.overview.chart import chart

MOST_ROWS = 1000
MOST_LISTED = 200
MOST_TIMELINES = 1000
MOST_STEPS = 5000
_LONGEST_TEXT = 600


def page(overview: Overview, found: LedgerAudit, left_out: int = 0) -> str:
    """Return the overview as one HTML page. `left_out` is how many of the ledger's files were not believed."""
    environment = templates(__package__, _LONGEST_TEXT)
    style, script = source(__package__, "style.css"), source(__package__, "search.js")
    timelines = list(_within_limits(overview.timelines))
    environment.filters |= {"span": _span}
    environment.globals |= {
        "o": overview,
        "say": wording,
        "words": words,
        "most_listed": MOST_LISTED,
        "anchors": {
            (timeline.stack, timeline.resource): f"resource-{number}" for number, timeline in enumerate(timelines)
        },
    }
    return environment.get_template("page.html").render(
        version=__version__,
        style=style,
        script=script,
        policy=security_policy(style, script),
        found=found,
        left_out=left_out,
        faults=list(ledger_audit.fault_lines(found.faults)),
        notes=list(ledger_audit.fault_lines(found.notes)),
        coverage=list(ledger_audit.coverage(found)),
        open_kinds=Counter(item.kind for item in overview.open_items),
        chart=chart(overview.weeks),
        cases=overview.cases[:MOST_ROWS],
        timelines=timelines,
    )


def _within_limits(timelines: Sequence[Timeline]) -> Iterator[Timeline]:
    steps = 0
    for timeline in timelines[:MOST_TIMELINES]:
        steps += len(timeline.steps)
        if steps > MOST_STEPS:
            return
        yield timeline


def _span(length: timedelta) -> str:
    minutes = length / timedelta(minutes=1)
    if minutes < 1:
        return "under a minute"
    unit, size = ("minute", 1) if minutes < 90 else ("hour", 60) if minutes < 48 * 60 else ("day", 24 * 60)
    number = round(minutes / size, 1 if size > 1 and minutes / size < 10 else 0)
    return f"{number:,g} {unit}{'' if number == 1 else 's'}"
