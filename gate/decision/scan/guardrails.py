"""What would stop an attribute from drifting again, by who changes it and what people then decided.

1. Automation owns an attribute that is no control: suppress it.
2. People kept their changes at least as often as they took them back: make it a variable.
3. Otherwise deny the action outside the pipeline.
"""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gate.catalog.cloudtrail import Write, audit_catalog
from gate.catalog.iam_actions import iam_action, takes_resource
from gate.decision.scan.recurrence import RecurringAttribute
from gate.model.episodes import Episode
from gate.model.paths import matches, overlap, parse_names
from gate.model.scan import Guardrail

NO_ROLE = "arn:aws:iam::*:role/PIPELINE-ROLE"


class Circumstances(NamedTuple):
    """What the choice of a guardrail needs to know besides the episodes."""

    # True if the attribute is a security control.
    control: bool
    arns: Sequence[str]
    # The finding of this scan says that the code now declares the live value.
    codified: bool
    owner: str
    pipeline_roles: Sequence[str]
    automation: Sequence[str]


def guardrail(recurring: RecurringAttribute, given: Circumstances) -> Guardrail:
    """Choose the guardrail for a recurring attribute, by the rules above."""
    count = len(recurring.episodes)
    named = [makers for makers in recurring.makers if makers]
    machines = sum(all(maker.actor in ("automation", "provider") for maker in makers) for makers in named)
    owned = machines * 2 > count and machines == len(named)
    fates = [_was_kept(episode) for episode in recurring.episodes]
    fates[-1] = given.codified or fates[-1]
    if owned and not given.control:
        return _suppress(
            recurring, given.owner, f"Automation made {machines} of the {count} changes, and no person is named."
        )
    if recurring.path and not owned and fates.count(True) >= max(1, fates.count(False)):
        kept = f"{fates.count(True)} of the {count} changes"
        return _variable(recurring, f"People need to change it: they codified, accepted or authorized {kept}.")
    if owned:
        return _deny(recurring, given, "Automation makes these changes, but a control is never suppressed.")
    if any(fates):
        return _deny(recurring, given, f"People decided to keep only {fates.count(True)} of the {count} changes.")
    return _deny(recurring, given, "No decision to keep one of these changes is on record.")


def _was_kept(episode: Episode) -> bool | None:
    """Return whether people chose to keep the episode's change, or None if nobody decided."""
    if not episode.settlements:
        return None
    return any(
        settlement.outcome in ("accepted", "authorized") or settlement.action != "revert"
        for settlement in episode.settlements
    )


def _suppress(recurring: RecurringAttribute, owner: str, why: str) -> Guardrail:
    names = (json.dumps(_literally(name), ensure_ascii=False) for name in parse_names(recurring.path))
    plain = re.fullmatch(r"[\w.-]+", recurring.path)
    entry = {
        "address": _literally(recurring.address),
        "attribute": recurring.path if plain else "".join(f"[{name}]" for name in names),
        "owner": owner,
        "reason": f"Written by {', '.join(sorted({_role(principal) for principal in recurring.principals}))}.",
    }
    lines = [f"{key}: {json.dumps(text, ensure_ascii=False)}" for key, text in entry.items()]
    return Guardrail(
        kind="suppress",
        why=why,
        how="Add this to the policy. Put the attribute under ignore_changes too, or each apply takes the value back.",
        text="suppress:\n  - " + "\n    ".join(lines) + "\n",
        language="yaml",
        caveats=("It covers this address in every stack.",),
    )


def _literally(text: str) -> str:
    return text.replace("*", "\\*")


def _variable(recurring: RecurringAttribute, why: str) -> Guardrail:
    words = (*parse_names(recurring.address)[-1:], *parse_names(recurring.path))
    name = re.sub(r"^(?=\d)", "_", re.sub(r"[^a-z0-9]+", "_", " ".join(words).lower()).strip("_")[:64])
    return Guardrail(
        kind="variable",
        why=why,
        how=f"Declare this beside the resource, set {recurring.path} from var.{name}, and give it its present value "
        "in a .tfvars file. The next change is then a pull request of one line.",
        text=f'variable "{name}" {{\n  description = "Change this here, and not by hand."\n  nullable    = false\n}}\n',
        language="hcl",
    )


def _deny(recurring: RecurringAttribute, given: Circumstances, why: str) -> Guardrail:
    actions, seen = _actions(recurring)
    if not actions:
        how = "Let only the pipeline's identity write to it. The gate knows no IAM action for this, so it gives none."
        return Guardrail(kind="deny", why=why, how=how)
    roles, about_roles = _pipeline(recurring, given)
    # CloudWatch Logs checks some calls against the group's ARN, and some against that of its streams.
    arns = [pattern for arn in given.arns for pattern in ([arn, f"{arn}:*"] if ":log-group:" in arn else [arn])]
    named, unnamed = ([action for action in actions if takes_resource(action) == wanted] for wanted in (True, False))
    statements = [
        {
            "Effect": "Deny",
            "Action": group,
            "Resource": resources or [f"arn:aws:{group[0].partition(':')[0]}:::RESOURCE"],
            "Condition": {"ArnNotLike": {"aws:PrincipalArn": roles}},
        }
        for group, resources in ((named, arns), (unnamed, ["*"]))
        if group
    ]
    by_aws = any(maker.actor == "provider" for makers in recurring.makers for maker in makers)
    caveats = {
        about_roles: about_roles,
        "No audit event names the call, so these are all that can make the change.": not seen,
        "The plan gives no ARN that may be shown: put it in place of the one that ends in RESOURCE.": named
        and not arns,
        f"IAM cannot limit {', '.join(unnamed)} to one resource.": unnamed,
        "AWS itself made some of the changes, and no service control policy binds a service-linked role.": by_aws,
        "It stops every use of these actions there, in an emergency too. Add any role that is kept for that.": True,
    }
    return Guardrail(
        kind="deny",
        why=why,
        how="Attach this as a service control policy, or to the roles and users that make the change.",
        text=json.dumps({"Version": "2012-10-17", "Statement": statements}, indent=2) + "\n",
        language="json",
        caveats=tuple(text for text, holds in caveats.items() if holds),
    )


def _actions(recurring: RecurringAttribute) -> tuple[list[str], bool]:
    """Return the IAM actions to deny, and whether audit events named them.

    If no event did, they are all that the catalog has for the attribute.
    """
    audited = audit_catalog().types.get(recurring.type)
    if audited is None:
        return [], False
    events = {maker.event for makers in recurring.makers for maker in makers}
    seen = [write for write in audited.writes if write.event in events]
    writes = seen or [write for write in audited.writes if _changes(write, recurring.path)]
    return sorted(set(filter(None, (iam_action(audited.service, write) for write in writes)))), bool(seen)


def _changes(write: Write, path: str) -> bool:
    if not path:
        return write.deletes
    return any(overlap(parse_names(attribute), parse_names(path)) for attribute in write.attributes)


def _pipeline(recurring: RecurringAttribute, given: Circumstances) -> tuple[list[str], str]:
    """Who stays allowed, and what to check about that."""
    if given.pipeline_roles:
        return list(given.pipeline_roles), ""
    makers = [name for principal in recurring.principals for name in _names(principal)]
    if others := [pattern for pattern in given.automation if not any(matches(name, [pattern]) for name in makers)]:
        check = "The roles that stay allowed are from evidence.automation. Check that the one which applies is there."
        return [other if other.startswith("arn:") else f"arn:*:iam::*:role/{other}" for other in others], check
    return [NO_ROLE], "Put the role that applies in place of PIPELINE-ROLE, or give it with --pipeline-role."


def _role(principal: str) -> str:
    """Return the role of an assumed-role ARN, because the session's name is the caller's choice and can vary."""
    return re.sub(r"^arn:([^:]*):sts::(\d+):assumed-role/([^/]+)/.*", r"arn:\1:iam::\2:role/\3", principal)


def _names(principal: str) -> Iterator[str]:
    yield _role(principal)
    yield _role(principal).rpartition("/")[2]
