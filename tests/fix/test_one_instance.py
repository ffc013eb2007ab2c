"""One instance gets an attribute or a map entry, and the others stay as they are."""

import pytest

from tests.support.fixing import LOGS, assert_refused, assert_replaces, drifted, fix, untouched
from tests.support.plans import plan

KEYS = "abcde"


def instances(name, old, **live):
    rows = [
        drifted(f'{LOGS}.a["{key}"]', {name: old}, {name: live[key]})
        if key in live
        else untouched(f'{LOGS}.a["{key}"]', **{name: old})
        for key in KEYS
    ]
    planned = plan(*rows)
    for row in (*planned["resource_changes"], *planned["resource_drift"]):
        row["index"] = row["address"][-3]
    return planned


def code(line=""):
    return f'resource "{LOGS}" "a" {{\n  for_each = toset(["a", "b", "c", "d", "e"])\n\n  name = each.key\n{line}}}\n'


def test_an_unset_attribute(here):
    fixed = fix(here, instances("retention_in_days", 0, b=7, c=14), code())
    assert 'retention_in_days = each.key == "b" ? 7 : each.key == "c" ? 14 : null\n' in fixed.files["main.tf"]


def test_instances_that_drifted_alike_need_no_exception(here):
    fixed = fix(here, instances("retention_in_days", 0, **dict.fromkeys(KEYS, 7)), code())
    assert "retention_in_days = 7\n" in fixed.files["main.tf"]


def test_a_fourth_exception_is_left(here):
    fixed = fix(here, instances("retention_in_days", 0, a=1, b=3, c=5, d=7), code())
    assert (fixed.exit, fixed.files["main.tf"].count("==")) == (3, 3)
    assert "also feeds" in fixed.said


@pytest.mark.parametrize(
    ("live", "entries"), [({"A": "2"}, 'A = "2"'), ({"A": "1", "B": "", "C": "c"}, 'B = "", C = "c"')]
)
def test_an_entry_of_a_map(here, live, entries):
    new = f'merge({{ A = 1 }}, each.key == "b" ? {{ {entries} }} : {{}})'
    assert_replaces(here, instances("tags", {"A": "1"}, b=live), code("  tags = { A = 1 }\n"), "{ A = 1 }", new)


def test_a_value_that_the_instances_share_is_left(here):
    fixed = fix(here, instances("retention_in_days", 30, b=7), code("  retention_in_days = 30\n"))
    assert_refused(fixed, "also feeds", "main.tf:5")


def test_the_other_instances_of_a_module_keep_its_default(here):
    name = "retention_in_days"
    rows = drifted(f"module.m[1].{LOGS}.a", {name: 30}, {name: 7}), untouched(f"module.m[0].{LOGS}.a", **{name: 30})
    files = {
        "main.tf": 'module "m" {\n  source = "./m"\n  count  = 2\n}\n',
        "m/main.tf": f'variable "days" {{ default = 30 }}\nresource "{LOGS}" "a" {{ {name} = var.days }}\n',
    }
    assert_replaces(here, plan(*rows), files, "2\n", "2\n  days   = count.index == 1 ? 7 : 30\n")
