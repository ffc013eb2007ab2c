"""Judges a Vault policy by what it lets a token do on each path."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from gate.findings.compare.edit import Edit, added, removed
from gate.findings.compare.values import describe, elements, embedded_json, is_empty
from gate.model.holes import has_gap
from gate.plan.hcl import UnreadableError, labelled_blocks

_WRITES = frozenset({"create", "update", "patch"})
_A_POLICY = "sys/policies/acl/any"
_EVERYWHERE = ("*", "+/*", "sys/*", "auth/*")
# `policy = "write"` is the older way to give capabilities.
_OLDER_FORM = {
    "deny": ("deny",),
    "read": ("read", "list"),
    "write": ("create", "read", "update", "delete", "list"),
    "sudo": ("create", "read", "update", "delete", "list", "sudo"),
}
_MOST_PATHS = 1000


class _Rule(NamedTuple):
    capabilities: frozenset[str] = frozenset()
    # Its allowed, denied and required parameters, and the like.
    limits: str = ""


def vault_edits(old: Any, new: Any) -> list[Edit] | None:
    """Return the capabilities gained and lost on each path, or None if a side is unreadable or too large."""
    before, after = _rules(old), _rules(new)
    if before is None or after is None or len(before) + len(after) > _MOST_PATHS:
        return None
    # Only the most specific rule applies to a path, so each rule's own path shows what changes.
    paths = sorted(before.keys() | after.keys())
    return [edit for path in paths for edit in _on_path(path, _applying(before, path), _applying(after, path))]


def _on_path(path: str, was: _Rule, now: _Rule) -> Iterator[Edit]:
    loosened = bool(was.limits) and was.limits != now.limits
    if gained := sorted(now.capabilities if loosened else now.capabilities - was.capabilities):
        text = f"{', '.join(gained)} on {path}" + (" with other limits" if loosened else "")
        writes_policies = _fits(_A_POLICY, path) and not _WRITES.isdisjoint(gained)
        yield added(
            text,
            text,
            "critical" if writes_policies or path == "*" or ("sudo" in gained and path in _EVERYWHERE) else "high",
        )
    if lost := sorted(was.capabilities - now.capabilities):
        yield removed(text := f"{', '.join(lost)} on {path}", text, "medium")
    elif now.limits and was.capabilities and not was.limits:
        yield removed(text := f"unlimited use of {path}", text, "medium")


def _rules(policy: Any) -> dict[str, _Rule] | None:
    if is_empty(policy):
        return {}
    if not isinstance(policy, str) or has_gap(policy):
        return None
    document = embedded_json(policy)
    try:
        written = list(_from_json(document) if isinstance(document, dict) else labelled_blocks(policy, "path"))
    except UnreadableError:
        return None
    rules: dict[str, _Rule] = {}
    for path, body in written:
        granted = {*map(describe, elements(body.get("capabilities"))), *_OLDER_FORM.get(str(body.get("policy")), ())}
        limits = {key: value for key, value in body.items() if key not in ("capabilities", "policy", "comment")}
        known = rules.get(path.lstrip("/"), _Rule())
        limited = known.limits + (json.dumps(limits, sort_keys=True) if limits else "")
        rules[path.lstrip("/")] = _Rule(known.capabilities | granted, limited)
    return rules


def _from_json(document: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    for group in elements(document.get("path")):
        for path, bodies in group.items() if isinstance(group, dict) else ():
            yield from ((path, body) for body in elements(bodies) if isinstance(body, dict))


def _applying(rules: dict[str, _Rule], path: str) -> _Rule:
    """Return the rule that Vault applies to a path. A deny counts as a rule with no capabilities."""
    fitting = [pattern for pattern in rules if _fits(path, pattern)]
    rule = rules[max(fitting, key=_priority)] if fitting else _Rule()
    return _Rule() if "deny" in rule.capabilities else rule


def _fits(path: str, pattern: str) -> bool:
    """Return whether a rule's pattern matches a path.

    `+` is one segment, and a final `*` is any rest. `path` may have them too.
    """
    steps, wanted = path.split("/"), pattern.removesuffix("*").split("/")
    if len(steps) < len(wanted) or not all(own in ("+", step) for step, own in zip(steps, wanted[:-1], strict=False)):
        return False
    last, step = wanted[-1], steps[len(wanted) - 1]
    if pattern.endswith("*"):
        return last == "+" or step.startswith(last)
    return len(steps) == len(wanted) and not path.endswith("*") and last in ("+", step)


def _priority(pattern: str) -> tuple[float, bool, int, int, str]:
    """Vault's order: a later first wildcard, no final `*`, fewer `+`, longer, and last in the alphabet."""
    first = re.search(r"[+*]", pattern)
    return (
        first.start() if first else float("inf"),
        not pattern.endswith("*"),
        -pattern.count("+"),
        len(pattern),
        pattern,
    )
