"""AWS and Google Cloud IAM policy documents, compared by what they allow and deny.

One statement includes another only where that is certain. Anything unsure counts as new access.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import Any

from gate.findings.compare.edit import Edit, added, removed
from gate.findings.compare.exposure import is_administration, is_public
from gate.findings.compare.ip_ranges import Span, contains, joined, span
from gate.findings.compare.pattern_index import Fields, PatternIndex
from gate.findings.compare.statements import IamStatement, Patterns
from gate.findings.compare.values import describe, embedded_json, is_empty
from gate.findings.compare.wildcards import Wildcards
from gate.model.paths import as_list
from gate.model.terms import Severity

_ACCOUNT_ROOT = re.compile(r"arn:[\w-]+:iam::(\d{12}):root")
# One statement is the rival of many.
_indexed = lru_cache(maxsize=4096)(Wildcards)


def read_statements(value: Any) -> list[IamStatement] | None:
    """Return the statements of an AWS or Google Cloud policy, or None if the value is no policy document."""
    if is_empty(value) or (document := embedded_json(value)) == {}:
        return []
    if not isinstance(document, dict):
        return None
    try:
        if document.keys() & {"bindings", "auditConfigs"}:
            return list(_google_statements(document))
        # Without this version, ${aws:username} and the like are plain text.
        variables = document.get("Version") == "2012-10-17"
        # The data source leaves Statement out of a document that has none.
        entries = as_list(None if document.keys() <= {"Version", "Id"} else document["Statement"])
        return [_statement(entry, variables) for entry in entries]
    except (AttributeError, KeyError, TypeError):
        return None


def statement_edits(old: list[IamStatement], new: list[IamStatement]) -> list[Edit]:
    """Return an edit for each part of a statement that one side has and the other does not include."""
    return [
        *(added(str(part), part, _exposure(part) if part.allow else "medium") for part in _beyond(new, old)),
        *(removed(str(part), part, "medium" if part.allow else "high") for part in _beyond(old, new)),
    ]


def _exposure(grant: IamStatement) -> Severity:
    return "critical" if is_public(grant) or is_administration(grant) else "high"


def _beyond(statements: list[IamStatement], others: list[IamStatement]) -> list[IamStatement]:
    """Return the parts of `statements` that `others` do not include."""
    known, changed = list(set(others)), set(statements).difference(others)
    index = PatternIndex(list(map(_fields, known)) if changed else [])
    parts = {
        part
        for statement in changed
        for part in _not_included(statement, [known[position] for position in index.candidates(_fields(statement))])
    }
    return sorted(parts, key=str)


def _fields(statement: IamStatement) -> Fields:
    """Return the fields by which a statement is indexed.

    In each of them, one statement includes a part of another only if one of its patterns matches a name there.
    """
    lists = enumerate((statement.actions, statement.resources, statement.principals))
    tests = (
        condition for condition in statement.conditions if "Not" not in condition[0] and "IpAddress" not in condition[0]
    )
    return {
        **{position: names.patterns for position, names in lists if names.patterns and not names.negated},
        **{(test, key.lower()): values for test, key, values in tests if values},
    }


def _not_included(statement: IamStatement, others: list[IamStatement]) -> Iterator[IamStatement]:
    """Yield what is left of a statement once all that `others` include is taken out."""
    tests = {(test, key.lower()): values for test, key, values in statement.conditions}
    rivals = [other for other in others if other.allow == statement.allow and _no_stricter(other, tests)]
    # Names that the same rivals include stand or fall together, which keeps the cross product small.
    actions = _by_including_rivals(statement.actions, [rival.actions for rival in rivals], str.lower)
    resources = _by_including_rivals(statement.resources, [rival.resources for rival in rivals], str)
    principals = _by_including_rivals(statement.principals, [rival.principals for rival in rivals], str)
    open_actions: dict[tuple[Patterns, Patterns], list[Patterns]] = defaultdict(list)
    for by_action, by_resource, by_principal in product(actions, resources, principals):
        if not by_action & by_resource & by_principal:
            open_actions[resources[by_resource], principals[by_principal]].append(actions[by_action])
    for (on, given_to), parts in open_actions.items():
        yield statement._replace(actions=_joined(parts), resources=on, principals=given_to)


def _by_including_rivals(
    names: Patterns, rivals: Sequence[Patterns], fold: Callable[[str], str]
) -> dict[int, Patterns]:
    """Group the names by which rivals include them. A key has one bit for each rival."""
    groups: dict[int, list[Patterns]] = defaultdict(list)
    # Rivals mostly differ in one of their lists, and have the others in common.
    sharing: dict[Patterns, int] = defaultdict(int)
    for position, rival in enumerate(rivals):
        sharing[_folded(rival, fold)] |= 1 << position
    indexed = [(rival, _indexed(rival.patterns), bits) for rival, bits in sharing.items()]
    for atom in names.atoms():
        narrow = _folded(atom, fold)
        groups[sum(bits for rival, index, bits in indexed if _includes(rival, index, narrow))].append(atom)
    return {bits: _joined(atoms) for bits, atoms in groups.items()}


@lru_cache(maxsize=4096)
def _folded(names: Patterns, fold: Callable[[str], str]) -> Patterns:
    return Patterns(frozenset(map(fold, names.patterns)), names.negated)


def _joined(parts: list[Patterns]) -> Patterns:
    return Patterns(frozenset().union(*(part.patterns for part in parts)), parts[0].negated)


def _includes(wide: Patterns, index: Wildcards, narrow: Patterns) -> bool:
    if not wide.patterns or not narrow.patterns:
        return wide == narrow
    if wide.negated and narrow.negated:
        return _indexed(narrow.patterns).match_all(wide.patterns)
    if wide.negated:
        return not any(_may_meet(excluded, name) for excluded, name in product(wide.patterns, narrow.patterns))
    return "*" in wide.patterns if narrow.negated else index.match_all(narrow.patterns)


def _may_meet(first: str, second: str) -> bool:
    """Return whether some name could match both patterns."""
    starts = [re.split(r"[*?$]", pattern)[0] for pattern in (first, second)]
    if starts == [first, second]:
        return first == second
    return starts[0].startswith(starts[1]) or starts[1].startswith(starts[0])


def _no_stricter(wide: IamStatement, tests: dict[tuple[str, str], frozenset[str]]) -> bool:
    """Return whether every request that passes these tests also meets the conditions of `wide`."""
    return all(
        (test, key.lower()) in tests and _admits(test, values, tests[test, key.lower()])
        for test, key, values in wide.conditions
    )


def _admits(test: str, wide: frozenset[str], narrow: frozenset[str]) -> bool:
    if "Not" in test:
        wide, narrow = narrow, wide
    if "IpAddress" in test:
        ranges = _ranges(wide)
        return all(
            text in wide or ((addresses := span(text)) is not None and contains(ranges, addresses)) for text in narrow
        )
    return _indexed(wide).match_all(narrow) if "Like" in test else narrow <= wide


@lru_cache(maxsize=4096)
def _ranges(texts: frozenset[str]) -> list[Span]:
    return joined(found for text in texts if (found := span(text)))


def _statement(entry: dict[str, Any], variables: bool) -> IamStatement:
    def names(field: str, read: Callable[[Any], Iterator[str]]) -> Patterns:
        negated = f"Not{field}" in entry
        found = read(entry.get(f"Not{field}" if negated else field))
        return Patterns(frozenset(found if variables else (name.replace("${", "$${") for name in found)), negated)

    return IamStatement(
        allow=entry["Effect"] != "Deny",
        actions=names("Action", _texts),
        resources=names("Resource", _texts),
        principals=names("Principal", _principals),
        conditions=frozenset(
            (test, key, frozenset(_texts(values)))
            for test, keys in (entry.get("Condition") or {}).items()
            for key, values in keys.items()
        ),
    )


def _google_statements(document: dict[str, Any]) -> Iterator[IamStatement]:
    nothing = Patterns(frozenset())
    for binding in as_list(document.get("bindings")):
        members = (
            "*" if name in ("allUsers", "allAuthenticatedUsers") else name for name in _texts(binding.get("members"))
        )
        test = (binding.get("condition") or {}).get("expression")
        conditions = frozenset([("is", "the condition", frozenset(_texts(test)))] if test else [])
        yield IamStatement(
            True, Patterns(frozenset(_texts(binding["role"]))), nothing, Patterns(frozenset(members)), conditions
        )
    # Like a Deny, an audit config is safer to have than to lose.
    for audit_config in as_list(document.get("auditConfigs")):
        unlogged = f"unlogged use: {describe(audit_config)}"
        yield IamStatement(False, Patterns(frozenset([unlogged])), nothing, nothing, frozenset())


def _texts(value: Any) -> Iterator[str]:
    return (item if isinstance(item, str) else json.dumps(item) for item in as_list(value))


def _principals(value: Any) -> Iterator[str]:
    for kind, listed in value.items() if isinstance(value, dict) else [("AWS", value)]:
        for name in _texts(listed):
            root = _ACCOUNT_ROOT.fullmatch(name)
            yield root[1] if root else name if kind in ("AWS", "Service") else f"{kind} {name}"
