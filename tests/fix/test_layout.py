"""An edit keeps the comments and the layout around it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.fix.layout import formatted
from gate.fix.writing import Writer, quoted
from gate.model.source import Expression, Location
from gate.plan.hcl import as_hcl
from gate.plan.read import read_plan
from gate.plan.source import NoSource
from gate.plan.trace.inspector import Inspector
from tests.support.fixing import LOGS, assert_replaces, drifted, fix, hcl, retention
from tests.support.plans import CASES, ROOT, plan


def tags(old, new):
    return plan(drifted(f"{LOGS}.a", {"tags": old}, {"tags": new}))


def block(content):
    return f'resource "{LOGS}" "a" {content}\n'


@pytest.mark.parametrize(
    ("before", "live", "after"),
    [
        ("{ A = 1, B = 2 }", {"A": "1"}, "{ A = 1 }"),
        ("{ A = 1, B = 2 }", {"B": "2"}, "{ B = 2 }"),
        ("{ A = 1, B = 2 }", {}, "{}"),
        ("{\n    A = 1 # one\n    B = 2\n  }", {"B": "2"}, "{\n    # one\n    B = 2\n  }"),
        ("{\n    A = 1,\n    B = 2, # two\n  }", {"A": "1", "B": "2", "for": "3"},
         '{\n    A     = 1,\n    B     = 2, # two\n    "for" = "3",\n  }'),
        ("{\n\tA=1\n\tB=2\n}", {"A": "1", "B": "2", "Long": "3"}, '{\n\tA=1\n\tB=2\n\tLong = "3"\n}'),
    ],
)  # fmt: skip
def test_the_entries_of_a_map(here, before, live, after):
    assert_replaces(here, tags({"A": "1", "B": "2"}, live), block(f"{{\n  tags = {before}\n}}"), before, after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("{}", '{\n  tags = { A = "1" }\n}'),
        ("{ name = 1 }", '{\n  name = 1\n  tags = { A = "1" }\n}'),
        ("{\n  # nothing yet\n}", '{\n  # nothing yet\n  tags = { A = "1" }\n}'),
        ("{\n  lifecycle {}\n}", '{\n  tags = { A = "1" }\n\n  lifecycle {}\n}'),
        ("{\n  id = 1 + 1 # two\n}", '{\n  id   = 1 + 1 # two\n  tags = { A = "1" }\n}'),
        ("{\n  id = <<EOF\n }#\nEOF\n}", '{\n  id   = <<EOF\n }#\nEOF\n  tags = { A = "1" }\n}'),
    ],
)
def test_a_new_attribute(here, before, after):
    assert fix(here, tags({}, {"A": "1"}), block(before)).files == {"main.tf": block(after)}


def test_a_heredoc_stays_one(here):
    planned = plan(drifted(f"{LOGS}.a", {"description": "a\n"}, {"description": "a\n  ${b}\n"}))
    assert_replaces(here, planned, block("{\n  description = <<-EOT\n    a\n  EOT\n}"), "a\n  E", "a\n      $${b}\n  E")


@pytest.mark.parametrize("form", ['"%s\\n"', "<<EOT\n%s\nEOT"])
def test_a_text_that_is_rewritten_keeps_its_references(here, form):
    planned = plan(drifted(f"{LOGS}.a", {"description": "eu old 1a eu\n"}, {"description": "eu new 1a eu\n"}))
    text = form % "${local.a} old ${local.b} ${local.a}"
    code = 'locals {\n  a = "eu"\n  b = "1a"\n}\n' + block(f"{{\n  description = {text}\n}}")
    assert_replaces(here, planned, code, "old", "new")


def test_a_byte_order_mark_and_crlf_stay(here):
    def saved(text):
        return ("\ufeff" + block(text)).replace("\n", "\r\n")

    both = {"retention_in_days": 30, "tags": {}}, {"retention_in_days": 7, "tags": {"A": "1"}}
    fixed = fix(
        here, plan(drifted(f"{LOGS}.a", *both)), {"main.tf": saved("{\n  retention_in_days = 30 # é\n}").encode()}
    )
    assert fixed.files == {"main.tf": saved('{\n  retention_in_days = 7 # é\n  tags              = { A = "1" }\n}')}


def test_a_file_that_is_not_utf8_is_left(here):
    fixed = fix(here, plan(retention()), {"main.tf": block("{\n  retention_in_days = 30 # é\n}").encode("latin-1")})
    assert (fixed.exit, fixed.files) == (3, {})
    assert "is not in UTF-8" in fixed.said


def test_formatted_code_is_a_fixed_point():
    for file in (ROOT / "tests/estate/code").rglob("*.tf"):
        assert formatted(file.read_text()) == file.read_text()
    assert formatted("a {\nb=1 # c\nlong = [{\n}, {\n}]\n}\n".replace("b=", "b = ")) == hcl("""
        a {
          b = 1 # c
          long = [{
            }, {
          }]
        }
        """)


@given(st.text(alphabet='$%{}"\\~a \n\té\u202e«', max_size=12))
def test_live_text_stays_text(text):
    inspector = Inspector(read_plan((CASES / "untouched/plan.json").read_bytes()), NoSource(), {})
    in_json = as_hcl(Writer().template(text))
    for code in (quoted(text), in_json):
        assert inspector.worked_out(Expression(Location("main.tf", 1), code), {}) == text
