"""Says what changed between two values, and how much it matters. One judge for each kind of control."""

import re
from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from gate.catalog.general import Guess
from gate.findings.compare.allow_lists import allow_list_edits
from gate.findings.compare.breadth import is_within
from gate.findings.compare.edit import Edit, added, removed
from gate.findings.compare.iam_policies import read_statements, statement_edits
from gate.findings.compare.ip_ranges import contains, is_private, is_world, joined, span
from gate.findings.compare.kubernetes import network_policy_edits, rbac_edits
from gate.findings.compare.network_rules import read_rules, rule_edits
from gate.findings.compare.rule_sets import RuleSet
from gate.findings.compare.values import describe, elements, identity, is_empty, quoted
from gate.findings.compare.vault import vault_edits
from gate.model.catalog import Control, RuleFields
from gate.model.durations import seconds
from gate.model.holes import gap, has_gap, has_hole
from gate.model.paths import matches
from gate.model.plan import UNKNOWN, has_unknown
from gate.model.terms import Severity

# All the rules of a group before and after, for judging a change to some of them.
Among = tuple[RuleSet, RuleSet] | None
_Weigh = Callable[[Any], Severity]
_BY_WHAT_IS_PERMITTED = {"rbac": rbac_edits, "network_policy": network_policy_edits, "vault_policy": vault_edits}


def edits(control: Control | None, old: Any, new: Any, fields: RuleFields, among: Among = None) -> list[Edit]:
    """Return what changed from `old` to `new`, with each edit weighed by the control's judge."""
    if new is UNKNOWN:
        severity: Severity = "high" if control and _can_weaken(control, old) else "medium"
        return [Edit(old, new, "set to a value not known yet", (identity(old), UNKNOWN), severity)]
    if control is None:
        if not old and not new:
            return []
        return _entries(old, new) if _is_collection(old, new) else _replaced(old, new, "medium")
    found = _judge(control, old, new, fields, among)
    if control.severity == "high":
        return [replace(edit, severity="high") if edit.severity == "critical" else edit for edit in found]
    return found


def _judge(control: Control, old: Any, new: Any, fields: RuleFields, among: Among) -> list[Edit]:
    weight: Severity = control.severity or "high"
    match control.judge:
        case "network":
            before, after = (read_rules(side, fields, control.direction) for side in (old, new))
            return rule_edits(before, after, among)
        case "policy":
            return _policy(old, new)
        case "addresses":
            return _addresses(control, old, new)
        case "allow_list":
            return allow_list_edits(control, old, new) or _entries(old, new)
        case "grants":
            old, new = _with_markers(old), _with_markers(new)
            if control.open_when_empty:
                old, new = elements(old) or ["*"], elements(new) or ["*"]
            if (
                control.default
                and is_empty(old)
                and [_fits(entry, (control.default,)) for entry in elements(new)] == [True]
            ):
                return []
            held = [] if is_empty(old) else elements(old)
            return _entries(
                old, new, if_added=lambda entry: "medium" if is_within(entry, held) else _grant(control, entry)
            )
        case "guards":
            kept = [] if is_empty(new) else elements(new)
            return _entries(old, new, if_removed=lambda entry: "medium" if is_within(entry, kept) else weight)
        case "rbac" | "network_policy" | "vault_policy":
            found = _BY_WHAT_IS_PERMITTED[control.judge](old, new)
            return _replaced(old, new, "high") if found is None else found
        case "present":
            return _replaced(old, new, weight if is_empty(new) else "medium")
        case "pinned":
            return _replaced(old, new, "medium" if is_empty(old) or _only_narrows(control, old, new) else weight)
        case _:
            return _moved(control, old, new, weight)


def _with_markers(entries: Any) -> Any:
    """Make each entry whose only content is one empty block count as a value.

    An entry such as `everyone = {}` says something by being there.
    """

    def marked(entry: Any) -> Any:
        given = [key for key, item in entry.items() if item is not None] if isinstance(entry, dict) else []
        return {given[0]: True} if len(given) == 1 and entry[given[0]] == {} else entry

    return list(map(marked, entries)) if isinstance(entries, list) else entries


def _only_narrows(control: Control, old: Any, new: Any) -> bool:
    """Return whether a `pinned` value only became narrower.

    It did if a default or the cloud's own key gave way to the user's, or a wildcard to a part of it.
    """
    if is_empty(new) or not isinstance(old, str):
        return False
    return (
        old == control.default
        or is_within(new, [old])
        or (isinstance(new, str) and "alias/aws/" in old and "alias/aws/" not in new)
    )


def _policy(old: Any, new: Any) -> list[Edit]:
    before, after = read_statements(old), read_statements(new)
    if before is None or after is None:
        return _replaced(old, new, "high")
    found = statement_edits(before, after)
    # Text that is not known can hold anything, wherever in the document it stands.
    if has_gap(str(new)) and not any(edit.weakens and has_gap(str(edit.new)) for edit in found):
        found.append(added(gap("part of the document"), UNKNOWN, "high"))
    return found


def _is_collection(*values: Any) -> bool:
    return all(isinstance(value, list) or is_empty(value) for value in values)


def _replaced(old: Any, new: Any, severity: Severity) -> list[Edit]:
    """Return the one edit that replaces a whole value, or no edit if the two are equivalent."""
    key = identity(old), identity(new)
    if key[0] == key[1]:
        return []
    if quoted(old) == "unset" or old in ("", []):
        phrase = f"set to {quoted(new)}"
    elif quoted(new) == "unset" or new in ("", []):
        phrase = f"removed (was {quoted(old)})"
    else:
        phrase = f"changed from {quoted(old)} to {quoted(new)}"
    return [Edit(old, new, phrase, key, severity)]


def _entries(
    old: Any, new: Any, if_added: _Weigh = lambda entry: "medium", if_removed: _Weigh = lambda entry: "medium"
) -> list[Edit]:
    """Return an edit for each entry that was added or removed."""
    before, after = _by_identity(old), _by_identity(new)
    entries = {key: copies[-1] for key, copies in (before | after).items()}
    return [
        *(added(describe(entries[key]), key, if_added(entries[key])) for key in _more(after, before)),
        *(removed(describe(entries[key]), key, if_removed(entries[key])) for key in _more(before, after)),
    ]


def _by_identity(value: Any) -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = {}
    for entry in () if is_empty(value) else elements(value):
        found.setdefault(identity([entry]), []).append(entry)
    return found


def _more(these: dict[str, list[Any]], those: dict[str, list[Any]]) -> list[str]:
    """Return the keys of the entries that occur more often in `these` than in `those`."""
    return [key for key, copies in these.items() if len(copies) > len(those.get(key, ()))]


def _fits(value: Any, patterns: tuple[str, ...]) -> bool:
    return matches(describe(value).lower(), (pattern.lower() for pattern in patterns))


def is_added_by_service(control: Control | None, edit: Edit) -> bool:
    """Return whether the edit adds an entry that the service is known to add by itself."""
    return control is not None and edit.old is None and _fits(edit.new, control.service_writes)


def _grant(control: Control, entry: Any) -> Severity:
    """Weigh an entry that was added to a `grants` control."""
    if _fits(entry, control.service_writes):
        return "medium"
    if _fits(entry, control.critical):
        return "critical"
    widens = not control.widens or has_unknown(entry) or has_hole(describe(entry)) or _fits(entry, control.widens)
    return control.severity or "high" if widens else "medium"


def _addresses(control: Control, old: Any, new: Any) -> list[Edit]:
    # An annotation holds its addresses in one text.
    old, new = (re.split(r"\s*,\s*", side) if isinstance(side, str) and "," in side else side for side in (old, new))
    if control.open_when_empty:
        old, new = elements(old) or ["*"], elements(new) or ["*"]
    admitted = joined(found for entry in elements(old) if (found := span(describe(entry))))

    spans_before, spans_after = ({span(describe(entry)) for entry in elements(side)} - {None} for side in (old, new))
    # To let in a private range in place of a public one is a move inwards.
    drops_public = all(map(is_private, spans_after)) and not all(map(is_private, spans_before))

    def weigh(entry: Any) -> Severity:
        peer = span(describe(entry))
        if (peer and contains(admitted, peer)) or (is_private(peer) and drops_public):
            return "medium"
        return "critical" if is_world(peer) else "medium" if may_be_open and is_empty(old) else "high"

    # Where no entry says what an empty list means, it is mostly no restriction. So the last address is missed.
    may_be_open = isinstance(control, Guess) and not control.open_when_empty
    emptied = may_be_open and is_empty(new) and not any(is_world(span(describe(entry))) for entry in elements(old))
    return _entries(old, new, if_added=weigh, if_removed=lambda entry: "high" if emptied else "medium")


def _moved(control: Control, old: Any, new: Any, weight: Severity) -> list[Edit]:
    """Judge a switch, a number or a ranked value by whether it became weaker."""
    if control.default is not None:
        old, new = (_default(control) if quoted(side) in ("unset", '""') else side for side in (old, new))
    before, after = _strength(control, old), _strength(control, new)
    # A value that the catalog cannot place is not known to be as safe as the one that it replaces.
    weaker = before is not None and (after < before if after is not None else not is_empty(old))
    severity: Severity = weight if weaker else "medium"
    if _fits(new, control.critical):
        severity = "critical"
    if control.judge in ("on", "off"):
        phrase = "turned on" if _is_on(new) else "turned off"
        return [] if before == after else [Edit(old, new, phrase, (before, after), severity)]
    if control.judge == "ranked" or before is None or after is None:
        return _replaced(old, new, severity)
    if before == after:
        return []
    verb = "lowered" if (after < before) == (control.judge == "higher") else "raised"
    start, end = ("no limit" if _number(side) in control.unlimited else quoted(side) for side in (old, new))
    return [Edit(old, new, f"{verb} from {start} to {end}", (before, after), severity)]


def _default(control: Control) -> Any:
    if control.judge in ("on", "off"):
        return _is_on(control.default)
    number = _number(control.default)
    return control.default if control.judge == "ranked" or number is None else int(number)


def _strength(control: Control, value: Any) -> float | None:
    """Return how safe a value is, where higher is safer, or None if it cannot be ranked."""
    if control.judge in ("on", "off"):
        return float(_is_on(value) == (control.judge == "on"))
    if isinstance(control, Guess) and control.strength:
        return control.strength(value)
    if control.judge == "ranked":
        ranks = [rank for rank, pattern in enumerate(control.ranks) if _fits(value, tuple(pattern.split(" or ")))]
        return ranks[0] if ranks else -1 if is_empty(value) else None
    number = _number(value)
    if number is None:
        return None
    number = float("inf") if number in control.unlimited else number
    return number if control.judge == "higher" else -number


def _is_on(value: Any) -> bool:
    return not is_empty(value) and str(value).lower() not in ("false", "0")


def _number(value: Any) -> float | None:
    try:
        return 0 if is_empty(value) else float(value)
    except (TypeError, ValueError, OverflowError):
        return seconds(value)


def _can_weaken(control: Control, old: Any) -> bool:
    """Return whether some new value could be weaker than `old`."""
    if control.judge in ("on", "off"):
        return _strength(control, _default(control) if old is None else old) == 1
    if isinstance(control, Guess) and control.strength:
        return control.strength(old) > 0
    if control.judge in ("present", "pinned", "guards", "ranked"):
        return not is_empty(old) or control.default is not None
    return True
