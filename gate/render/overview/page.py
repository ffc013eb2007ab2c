"""The page of `gate report`. It loads nothing, and its policy allows only its own style and script."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from gate import __version__
from gate.model import phrases
from gate.model.ledger_audit import LedgerAudit
from gate.model.overview import Overview, Timeline
from gate.render import ledger_audit, words
from gate.render.overview import wording
from gate.render.overview.chart import chart
from gate.render.safe import plain

MOST_ROWS = 1000
MOST_LISTED = 200
MOST_TIMELINES = 1000
MOST_STEPS = 5000
_LONGEST_TEXT = 600


def page(overview: Overview, found: LedgerAudit, left_out: int = 0) -> str:
    """Return the overview as one HTML page. `left_out` is how many of the ledger's files were not believed."""
    loader = PackageLoader("gate.render.overview", "templates")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, finalize=_text, trim_blocks=True, lstrip_blocks=True
    )
    style, script = (loader.get_source(environment, name)[0] for name in ("style.css", "search.js"))
    timelines = list(_within_limits(overview.timelines))
    environment.filters |= {"day": _day, "minute": _minute, "span": _span, "count": phrases.count}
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
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; img-src data:; "
        "base-uri 'none'; form-action 'none'",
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


def _text(value: object) -> object:
    """Prepare a value for the page.

    Escaping only stops markup. This also stops text that is invisible, reverses the text around it, or has no end.
    """
    if isinstance(value, Markup):
        return value
    return f"{value:,}" if isinstance(value, int) else plain(str(value), _LONGEST_TEXT)


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _day(time: datetime) -> str:
    return time.astimezone(UTC).date().isoformat()


def _minute(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M}"


def _span(length: timedelta) -> str:
    minutes = length / timedelta(minutes=1)
    if minutes < 1:
        return "under a minute"
    unit, size = ("minute", 1) if minutes < 90 else ("hour", 60) if minutes < 48 * 60 else ("day", 24 * 60)
    number = round(minutes / size, 1 if size > 1 and minutes / size < 10 else 0)
    return f"{number:,g} {unit}{'' if number == 1 else 's'}"
