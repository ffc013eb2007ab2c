"""Which way each kind of control moved."""

import pytest

from gate.findings.compare.judges import edits
from gate.model.catalog import Control, RuleFields
from gate.model.plan import UNKNOWN

ON, OFF, HIGHER, LOWER = map(Control, ("on", "off", "higher", "lower"))
PRESENT, PINNED, GUARDS, GRANTS, ADDRESSES = map(Control, ("present", "pinned", "guards", "grants", "addresses"))
RANKED = Control("ranked", ranks=("none", "TLS1.0", "tls1.2*"), critical=("none",))
ROLES = Control("grants", widens=("*write*",), critical=("*admin*",), default="self")
OPEN = Control("addresses", open_when_empty=True)


@pytest.mark.parametrize(
    ("control", "old", "new", "said"),
    [
        (ON, True, False, {"turned off": "high"}),
        (ON, "true", "FALSE", {"turned off": "high"}),
        (ON, "1", "0", {"turned off": "high"}),
        (ON, True, "true", {}),
        (ON, None, True, {"turned on": "medium"}),
        (OFF, None, True, {"turned on": "high"}),
        (Control("on", default="true"), None, False, {"turned off": "high"}),
        (Control("on", default="true"), "", True, {}),
        (Control("off", default="false"), None, True, {"turned on": "high"}),
        (Control("on", severity="critical"), True, False, {"turned off": "critical"}),
        (HIGHER, 2, 1, {"lowered from 2 to 1": "high"}),
        (HIGHER, 1, 2, {"raised from 1 to 2": "medium"}),
        (HIGHER, 1, "1", {}),
        (HIGHER, 1, None, {"lowered from 1 to unset": "high"}),
        (HIGHER, 1, "auto", {'changed from 1 to "auto"': "high"}),
        (HIGHER, None, "auto", {'set to "auto"': "medium"}),
        (HIGHER, "auto", 1, {'changed from "auto" to 1': "medium"}),
        (LOWER, 1, 2, {"raised from 1 to 2": "high"}),
        (LOWER, 2, 1, {"lowered from 2 to 1": "medium"}),
        (Control("lower", unlimited=(-1,)), 9, -1, {"raised from 9 to no limit": "high"}),
        (Control("higher", default="30"), None, 7, {"lowered from 30 to 7": "high"}),
        (Control("higher", default="auto"), None, "auto", {}),
        (RANKED, "TLS1.2_2021", "tls1.0", {'changed from "TLS1.2_2021" to "tls1.0"': "high"}),
        (RANKED, "tls1.0", "tls1.2", {'changed from "tls1.0" to "tls1.2"': "medium"}),
        (RANKED, "tls1.2a", "tls1.2b", {'changed from "tls1.2a" to "tls1.2b"': "medium"}),
        (RANKED, "tls1.0", "other", {'changed from "tls1.0" to "other"': "high"}),
        (RANKED, "other", "tls1.0", {'changed from "other" to "tls1.0"': "medium"}),
        (RANKED, "none", "", {'removed (was "none")': "high"}),
        (RANKED, "", "tls1.0", {'set to "tls1.0"': "medium"}),
        (RANKED, None, "none", {'set to "none"': "critical"}),
        (Control("ranked", ranks=("1.0", "1.2"), default="1.2"), None, "1.2", {}),
        (PRESENT, "a", None, {'removed (was "a")': "high"}),
        (PRESENT, "a", "b", {'changed from "a" to "b"': "medium"}),
        (PINNED, "a", "b", {'changed from "a" to "b"': "high"}),
        (PINNED, None, "b", {'set to "b"': "medium"}),
        (GUARDS, ["a"], ["b"], {"a removed": "high", "b added": "medium"}),
        (GRANTS, ["a"], ["b"], {"a removed": "medium", "b added": "high"}),
        (Control("grants", severity="critical"), [], ["b"], {"b added": "critical"}),
        (ROLES, [], ["read", "write"], {"read added": "medium", "write added": "high"}),
        (ROLES, [], ["Admin"], {"Admin added": "critical"}),
        (ROLES, [], [UNKNOWN], {"(known after apply) added": "high"}),
        (ROLES, [], ["self"], {}),
        (ROLES, ["read"], ["self"], {"read removed": "medium", "self added": "medium"}),
        (ROLES, [], ["self", "write"], {"self added": "medium", "write added": "high"}),
        (ADDRESSES, [], ["0.0.0.0/0", "1.2.3.4"], {"0.0.0.0/0 added": "critical", "1.2.3.4 added": "high"}),
        (ADDRESSES, ["1.0.0.0/8"], ["1.2.3.4"], {"1.0.0.0/8 removed": "medium", "1.2.3.4 added": "medium"}),
        (ADDRESSES, ["1.2.3.4"], ["office"], {"1.2.3.4 removed": "medium", "office added": "high"}),
        (Control("addresses", severity="high"), [], ["::/0"], {"::/0 added": "high"}),
        (OPEN, ["1.2.3.4"], [], {"1.2.3.4 removed": "medium", "* added": "critical"}),
        (OPEN, [], ["1.2.3.4"], {"* removed": "medium", "1.2.3.4 added": "medium"}),
        (Control("policy"), "{}", "text", {'changed from "{}" to "text"': "high"}),
        (Control("policy"), "text", "{}", {'changed from "text" to "{}"': "high"}),
        (None, ["a"], ["a", "a"], {"a added": "medium"}),
        (None, ["a"], "b", {'changed from [a] to "b"': "medium"}),
        (None, None, 0, {}),
    ],
)
def test_an_edit_is_named_and_weighed(control, old, new, said):
    assert {edit.phrase: edit.severity for edit in edits(control, old, new, RuleFields())} == said


@pytest.mark.parametrize(
    ("control", "old", "weakens"),
    [
        (None, "a", False),
        (OFF, False, True),
        (OFF, True, False),
        (Control("on", default="true"), None, True),
        (Control("on", default="true"), False, False),
        (ON, None, False),
        *((control, "a", True) for control in (PRESENT, PINNED, GUARDS, RANKED)),
        *((control, None, False) for control in (PRESENT, PINNED, GUARDS, RANKED)),
        (Control("ranked", ranks=("a", "b"), default="b"), None, True),
        (GRANTS, None, True),
    ],
)
def test_a_value_not_known_yet_weakens_where_there_is_something_to_lose(control, old, weakens):
    [edit] = edits(control, old, UNKNOWN, RuleFields())
    assert (edit.old, edit.new, edit.severity) == (old, UNKNOWN, "high" if weakens else "medium")


@pytest.mark.parametrize(
    ("control", "old", "new"), [(ON, True, False), (HIGHER, 2, 1), (PINNED, "a", "b"), (None, "a", "b")]
)
def test_an_edit_and_its_undoing_mirror_each_other(control, old, new):
    [there], [back] = (edits(control, *sides, RuleFields()) for sides in ((old, new), (new, old)))
    assert (there.old, there.new) == (old, new)
    assert there.key == back.key[::-1] != back.key
