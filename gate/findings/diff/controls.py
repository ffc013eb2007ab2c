"""The lines in which two sets of network rules, or two access policies, differ: one for each rule or grant."""

import re
from collections.abc import Iterator
from typing import Any

from gate.findings.compare.iam_policies import read_statements
from gate.findings.compare.network_rules import NetworkRule, read_rules
from gate.findings.compare.statements import IamStatement, Patterns
from gate.findings.compare.values import embedded_json
from gate.findings.compare.walk import AttributeValues
from gate.model.catalog import RuleFields
from gate.model.paths import as_list
from gate.model.plan import UNKNOWN

_NAME_LISTS = ("actions", "resources", "principals")
# What `read_statements` reads of a document and of a statement, and what only labels them.
_READ = re.compile(r"Version|Id|Statement|version|etag|bindings|auditConfigs")
_READ_IN_STATEMENT = re.compile(r"Sid|Effect|Condition|(Not)?(Action|Resource|Principal)")


def changed_entries(attribute: AttributeValues, fields: RuleFields) -> tuple[list[str], list[str]] | None:
    """Return the rules or statements that go and those that come, or None if the attribute has neither.

    Findings leave out what a wider rule already allows. Here nothing is left out, as it is a change all the same.
    """
    control, sides = attribute.control, (attribute.live, attribute.planned)
    if control is None or attribute.planned is UNKNOWN:
        return None
    if control.judge == "network":
        old, new = ({_rule(rule) for rule in read_rules(side, fields, control.direction)} for side in sides)
        return (sorted(old - new), sorted(new - old)) if old != new else None
    if control.judge != "policy":
        return None
    before, after = map(read_statements, sides)
    if before is None or after is None or not (before or after) or _rest(attribute.live) != _rest(attribute.planned):
        return None
    gone, come = set(before).difference(after), set(after).difference(before)
    return sorted(map(str, _narrowed(gone, come))), sorted(map(str, _narrowed(come, gone)))


def _rest(policy: Any) -> list[tuple[str, Any]]:
    """Return what a policy holds besides its grants. Where that differs, the grants do not tell all."""
    document = embedded_json(policy) or {}
    inside = (item for statement in as_list(document.get("Statement")) for item in statement.items())
    rest = [item for item in document.items() if not _READ.fullmatch(item[0])]
    return rest + [item for item in inside if not _READ_IN_STATEMENT.fullmatch(item[0])]


def _rule(rule: NetworkRule) -> str:
    return " ".join(filter(None, (rule.text, "" if rule.rest == "{}" else rule.rest, rule.note and f"({rule.note})")))


def _narrowed(statements: set[IamStatement], others: set[IamStatement]) -> Iterator[IamStatement]:
    """Where the other side has a statement that differs in one list alone, keep only the names that it lacks."""
    names: dict[IamStatement, set[str]] = {}
    for other in others:
        for _, rest, listed in _by_list(other):
            names.setdefault(rest, set()).update(listed)
    for statement in statements:
        for field, rest, listed in _by_list(statement):
            if rest in names:
                if own := listed - names[rest]:
                    yield _with(statement, field, own)
                break
        else:
            yield statement


def _by_list(statement: IamStatement) -> Iterator[tuple[str, IamStatement, frozenset[str]]]:
    """Yield each plain list of a statement: its field, the statement with a blank in its place, and its names."""
    for field in _NAME_LISTS:
        listed: Patterns = getattr(statement, field)
        if listed.patterns and not listed.negated:
            yield field, _with(statement, field, frozenset([""])), listed.patterns


def _with(statement: IamStatement, field: str, names: frozenset[str]) -> IamStatement:
    lists = (Patterns(names) if name == field else getattr(statement, name) for name in _NAME_LISTS)
    actions, resources, principals = lists
    return statement._replace(actions=actions, resources=resources, principals=principals)
