"""Which rules match which items, and why the others do not."""

from typing import Any

from gate.decision.globs import stack_matches
from gate.model.errors import InvalidFileError
from gate.model.paths import matches
from gate.model.plan import UNKNOWN
from gate.model.policy import Policy, When
from gate.model.report import Attribute, Finding, PlannedChange
from gate.model.terms import DRIFT_KINDS, at_least

Item = Finding | PlannedChange

_UNREAD = ("unreachable", "not_checked")


def environments(policy: Policy, stack: str) -> set[str]:
    """Return the environments that a stack is in. If the policy has any, it is an error to be in none."""
    found = {name for name, patterns in policy.environments.items() if stack_matches(stack, patterns)}
    if policy.environments and not found:
        raise InvalidFileError(
            f"the stack {stack!r} is in none of the environments of {policy.origin}, so their rules could miss it. "
            "Add its path under `environments`, or name the stack with --stack."
        )
    return found


def mismatch(when: When, item: Item, in_environments: set[str]) -> str | None:
    """Return the first condition of `when` that the item fails, in words, or None if the item matches.

    A finding about the policy itself has no stack, and so fails any condition on stacks.
    """
    if isinstance(item, Finding):
        if failed := _finding_mismatch(when, item):
            return failed
    elif when.findings_only:
        return "matches findings only"
    if when.action and item.action not in when.action:
        return f"action is not {' or '.join(when.action)}"
    if when.type and not matches(item.type, when.type):
        return f"type is not {' or '.join(when.type)}"
    if when.address and not matches(item.address, when.address):
        return f"address is not {' or '.join(when.address)}"
    if when.environment and in_environments.isdisjoint(when.environment):
        return f"environment is not {' or '.join(when.environment)}"
    if when.stack and not (item.stack and stack_matches(item.stack, when.stack)):
        return f"stack is not {' or '.join(when.stack)}"
    if when.expression and not when.expression(_for_expression(item, in_environments)):
        return "the expression is false"
    return None


def _finding_mismatch(when: When, finding: Finding) -> str | None:
    # A rule on drift matches absorbed drift too. Otherwise, waiting until drift is absorbed would lift the rule.
    if when.kind and finding.kind not in when.kind and not (finding.kind == "absorbed" and "drift" in when.kind):
        return f"kind is not {' or '.join(when.kind)}"
    if finding.only_listed and "unconfirmed" not in when.trait:
        return "another stack or a controller may own it"
    if when.min_severity and not at_least(finding.severity, when.min_severity):
        return f"severity is below {when.min_severity}"
    if when.effect and finding.effect not in when.effect:
        return f"effect is not {' or '.join(when.effect)}"
    if when.attribution and _makers(finding).isdisjoint(when.attribution):
        return f"attribution is not {' or '.join(when.attribution)}"
    if when.trait and set(when.trait).isdisjoint(finding.traits):
        return f"lacks the trait {' or '.join(when.trait)}"
    if when.without_trait and not set(when.without_trait).isdisjoint(finding.traits):
        return f"has the trait {' or '.join(when.without_trait)}"
    return None


def _makers(finding: Finding) -> set[str]:
    """Return the values of `attribution` that match the finding. It is enough that one attribute has the value."""
    makers: set[str] = set()
    if finding.kind in DRIFT_KINDS:
        for attribution in [part.attribution for part in finding.attributes] or [finding.attribution]:
            makers |= (
                {attribution.actor}
                if attribution.actor and attribution.actor != "unknown"
                else {"unattributable", attribution.status}
            )
            # A log that was not read could have named anyone, and must lift no rule.
            if attribution.status in _UNREAD:
                makers |= {"person", "automation", "provider", "ambiguous"}
    return makers


def _for_expression(item: Item, in_environments: set[str]) -> dict[str, Any]:
    finding = item if isinstance(item, Finding) else None
    return {
        "kind": finding.kind if finding else "change",
        "severity": finding.severity if finding else "",
        "effect": (finding.effect if finding else None) or "",
        "traits": list(finding.traits) if finding else [],
        "action": item.action or "",
        "type": item.type,
        "address": item.address,
        "stack": item.stack,
        "environments": sorted(in_environments),
        "attributes": list(map(_attribute, item.attributes)),
    }


def _attribute(attribute: Attribute) -> dict[str, Any]:
    # A placeholder would compare as "not equal" and let the item through. A missing key fails instead.
    values = {"recorded": attribute.recorded, "live": attribute.live, "planned": attribute.planned}
    known = {side: value for side, value in values.items() if UNKNOWN.value not in str(value)}
    return {"path": attribute.path, "hidden": attribute.hidden} | ({} if attribute.hidden else known)
