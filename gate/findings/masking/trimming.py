"""Takes what did not change out of the documents and scripts in a report.

The unchanged part is of no use to a reader, and may hold a secret that nothing gives away. Ids and digests are made
before this, from the whole value.
"""

import json
from operator import attrgetter, is_
from typing import Any, TypeVar

from msgspec.structs import replace

from gate.model.policy import Policy
from gate.model.report import Attribute, Finding, PlannedChange, Report

_Item = TypeVar("_Item", Finding, PlannedChange)
_SIDES = ("recorded", "live", "planned")
_VALUES = attrgetter(*_SIDES)


def trimmed(report: Report, policy: Policy) -> Report:
    """The report without unchanged lines and paths. A policy's expressions read whole values, and so keep them."""
    if policy.uses_values:
        return report
    return replace(report, findings=tuple(map(_item, report.findings)), changes=tuple(map(_item, report.changes)))


def _item(item: _Item) -> _Item:
    attributes = tuple(map(_attribute, item.attributes))
    if all(map(is_, attributes, item.attributes)):
        return item
    if isinstance(item, Finding):
        summary = item.summary
        for old, new in zip(item.attributes, attributes, strict=True):
            summary = summary.replace(old.summary, new.summary)
            summary = _shortened(summary, old, new)
        return replace(item, attributes=attributes, summary=summary)
    return replace(item, attributes=attributes)


def _attribute(whole: Attribute) -> Attribute:
    if whole.hidden or not (whole.parts or str in map(type, _VALUES(whole))):
        return whole
    sides = {side: getattr(whole, side) for side in _SIDES if getattr(whole, side)}
    if len(set(map(str, sides.values()))) < 2:
        return whole
    kept: dict[str, Any]
    if whole.parts:
        kept = {
            side: json.dumps({part.path: getattr(part, side) for part in whole.parts}, ensure_ascii=False)
            for side in sides
        }
        return replace(whole, **kept)
    if not all(isinstance(text, str) and "\n" in text.strip() for text in sides.values()):
        return whole
    everywhere = set.intersection(*(set(text.splitlines()) for text in sides.values()))
    kept = {
        side: "\n".join(line for line in text.splitlines() if line not in everywhere) for side, text in sides.items()
    }
    short = replace(whole, **kept)
    summary = (
        _shortened(whole.summary, whole, short)
        if any(kept.values())
        else f"{whole.path} has its lines in another order"
    )
    return replace(short, summary=summary)


def _shortened(text: str, whole: Attribute, short: Attribute) -> str:
    for side in _SIDES:
        if isinstance(value := getattr(whole, side), str):
            text = text.replace(f'"{value}"', f'"{getattr(short, side)}"')
    return text
