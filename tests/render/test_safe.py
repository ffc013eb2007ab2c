"""Any text stays text, as GitHub's own Markdown parser reads it."""

import html
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.render.safe import code, json_text, plain, prose, table_row
from tests.support.forges import both_forges, on_gitlab
from tests.support.hostile_text import EVIL, hostile, outside_code, to_html
from tests.support.plans import plan, resource


@settings(max_examples=500)
@given(hostile)
def test_a_code_span_in_a_table_shows_exactly_its_text(text):
    table = "\n".join([table_row("a", "b"), "|---|---|", table_row(code(text), "end")])
    [(shown, last)] = re.findall(r"<td><code>([^<]*)</code></td>\n<td>(.*)</td>", to_html(table))
    assert last == "end"
    assert html.unescape(shown).strip().replace("\\x60", "`") == plain(text).strip()


@settings(max_examples=500)
@given(hostile)
def test_prose_has_only_words_outside_code(text):
    assert re.fullmatch(r"<p>Said[\w\s,.;:()'-]*</p>\n", outside_code("Said " + prose(text)))


@given(st.text() | hostile)
def test_plain_text_is_one_harmless_line(text):
    assert len(plain(text).splitlines()) <= 1
    assert not re.search(r"[\x00-\x1f\x7f-\x9f\u202e]|##\[", plain(text))


@pytest.mark.parametrize("broken", [False, True])
@both_forges
def test_hostile_text_in_every_place_stays_text(run, hub, broken):
    address = f"acme_thing.a[{json.dumps(EVIL)}]"
    made = plan(resource(address, {"tags": {EVIL: "a"}}, {"tags": {EVIL: EVIL}}, {"tags": {EVIL: "a"}}))
    for row in (*made["resource_changes"], *made["resource_drift"]):
        row["address"] = EVIL
        row["change"]["actions"] = [EVIL] if broken else ["update"]
    made["prior_state"]["values"]["root_module"]["resources"][0]["address"] = EVIL
    said = json.dumps(EVIL)
    hub.base_files[".gate/policy.yml"] = f"""version: 1
rules:
  - {{name: {said}, when: {{kind: drift}}, require: {{from: admins}}, owner: {said}}}
  - {{name: b, when: {{}}, block: {said}}}
suppress: [{{attribute: other, owner: {said}, reason: {said}}}]"""
    run(made, "--stack", EVIL)
    hub.review("reviewer", body=EVIL)
    result = run(None, "--stack", EVIL)
    assert result.exit == (2 if broken else 1)
    for markdown in (hub.comments[0].body, result.files.get("summary", "EVIL")):
        assert "EVIL" in markdown
        assert not re.search(r"@EVIL|<img|<a |::error", outside_code(markdown))
        assert outside_code(markdown).count("<details") == outside_code(markdown).count("</details>")
    lines = (result.everything + hub.comments[0].body + "".join(one.description for one in hub.statuses)).splitlines()
    commands = [line for line in lines if re.match(r"\s*(::|/)", line)]
    assert all(re.match(r"::error title=Drift Gate%3A low drift::x \| y\\r\\n", line) for line in commands)
    assert len(commands) == (0 if broken or on_gitlab(hub) else 1)
    assert not any("##[" in line or "\x1b" in line for line in lines)


@pytest.mark.parametrize("text", ["é§¦", "\ud800", "\\ud800", "\\\ud800\\", '"\\"', "\x1b[0m", "\x7f\x9b", "😀", ""])
def test_json_is_indented_ascii_whatever_the_text(text):
    document = {text: [text, {}, [], 1.5, 10**30, None], "deeper": {"a": [[text]]}}
    assert json_text(document) == json.dumps(document, indent=2) + "\n"
