"""Valid HCL that python-hcl2 does not parse by itself."""

import pytest

from gate.plan.hcl import outline, read_definitions
from gate.plan.read import read_plan
from gate.plan.source import NoSource
from gate.plan.trace.inspector import Inspector
from tests.support.plans import CASES


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("{ Größe = 1 }", {"Größe": 1}),
        ('"a ${\n1\n} b"', "a 1 b"),
        ('"a ${~ 1 ~} b ${2} c"', "a1b 2 c"),
        ("/* why */ 1", 1),
        ("({ a = 1 }\n  .a)", 1),
        ("try(1, core::max(1, 2))", 1),
        ("<<_EOT\na\n_EOT", "a\n"),
        ("!!true", True),
    ],
)
def test_unusual_syntax_is_read(code, value):
    text = f"locals {{\n  a /* b */ = {code}\n}}\n"
    text += 'resource /* c */ "d" "e" {\n  lifecycle { ignore_changes = [f] }\n}\n'
    found = read_definitions("main.tf", text)
    inspector = Inspector(read_plan((CASES / "untouched/plan.json").read_bytes()), NoSource(), {})
    assert inspector.worked_out(found["local", "a"].attributes["value"], {}) == value
    block = outline(found["d", "e"])
    assert (block.ignored, block.location.line) == ((("f",),), 4 + code.count("\n"))
