"""Whatever a plan's text is, each output has the structure that it has for an ordinary word."""

import csv
import io
import json
import re
import shutil
from html.parser import HTMLParser

from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from gate.render.formats import FORMATS
from tests.support.hostile_text import EVIL, hostile, to_html
from tests.support.plans import plan, resource

texts = st.tuples(st.sampled_from(["", "=", "+", "-", "@", "\t=", '"']), hostile, st.text(max_size=4)).map("".join)


def tags(html):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, [name for name, _ in attributes]))
    parser.handle_endtag = parser.handle_comment = found.append
    parser.feed(html)
    return found


def markdown(text):
    # Only a code span may come or go, and the gate's own state is a comment that differs.
    html = re.sub(r"<code>[^<]*</code>|<!-- drift-gate[\w\s:+/=-]*-->", "", to_html(text))
    assert not re.search(r"@\w|#\d", re.sub(r"(?s)<pre.*?</pre>", "", html))
    return tags(html)


def shape(value):
    if isinstance(value, dict):
        # A kept tag is stored under its own key.
        return {"a tag" if key.startswith("a ") else key: shape(item) for key, item in value.items()}
    return [shape(item) for item in value] if isinstance(value, list) else type(value)


def lines(text):
    assert not re.search(r"(?m)^\s*::|##\[|[\0-\t\v-\x1f\x7f-\x9f\u202e]", text)
    return len(text.splitlines())


def sheet(text):
    rows = list(csv.reader(io.StringIO(text)))
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in rows for cell in row)
    return [len(row) for row in rows]


def document(text):
    lines(text)
    return shape(json.loads(text))


def structure(name, text):
    return {"md": markdown, "markdown": markdown, "text": lines, "csv": sheet, "html": tags}.get(name, document)(text)


def outputs(here, text):
    """Of a check, the log, the report and a scan. The text is an instance's key, a tag and the tag's value."""
    text += "x"
    out, ledger = here.root / "out", "--ledger=out/ledger"
    shutil.rmtree(out, ignore_errors=True)
    address = f"acme_thing.a[{json.dumps(text)}]"
    sides = ({"id": text, "labels": {f"a {text}": value}} for value in ("old", text, "old"))
    here.gate("ledger", "init", ledger)
    result = here.check(plan(resource(address, *sides)), ledger, *(f"--output={one}=out/a.{one}" for one in FORMATS))
    assert (result.only["address"], result.only["attributes"][0]["live"]) == (address, text)
    for format, suffix in (("table", "text"), ("json", "json"), ("csv", "csv")):
        here.write(f"out/log.{suffix}", here.gate("log", ledger, f"--format={format}").stdout)
    here.gate("report", ledger, "--out=out/report.html")
    here.gate("scan", "plan.json", "--out=out")
    return {file.name: structure(file.suffix[1:], file.read_bytes().decode()) for file in out.glob("*.*")}


def test_any_text_stays_text_in_every_format(here):
    ordinary = outputs(here, "word")
    assert {"a.markdown", "log.csv", "report.html", "drift-inventory.md", "packet.json"} <= ordinary.keys()

    @settings(max_examples=40, suppress_health_check=[HealthCheck.too_slow])
    @given(texts)
    @example(EVIL)
    def same_structure(text):
        assert outputs(here, text) == ordinary

    same_structure()
