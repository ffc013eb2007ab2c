"""What a write of an IAM policy did to Terraform's members, bindings and policies. It does no I/O.

The request restates the whole policy, so the changes that the service lists are trusted where it gives them.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from gate.evidence.audit_log import MAKES, MAY, UNDOES, DriftQuestion, EventEffect
from gate.evidence.rest.subject import Outcome, Subject
from gate.evidence.rest.vocabulary import fields
from gate.evidence.rest.writes import Body, Write, as_object, objects
from gate.findings.compare.statements import IamStatement
from gate.findings.compare.values import describe, elements, embedded_json
from gate.findings.drift.differences import Difference
from gate.model.plan import Values

_ACCESS_MEMBERS = {"user_by_email": "user:", "group_by_email": "group:", "domain": "domain:", "iam_member": ""}
_ACCESS_ROLES = {
    "READER": "roles/bigquery.dataViewer",
    "WRITER": "roles/bigquery.dataEditor",
    "OWNER": "roles/bigquery.dataOwner",
}


class _Grant(NamedTuple):
    role: str
    member: str
    condition: str


def iam_outcomes(subject: Subject, write: Write, details: Body) -> Iterator[Outcome]:
    """Yield what a policy's write did to each question. `details` holds the service's list of changes, if any."""
    lists = _lists(details)
    if subject.resource.type.endswith("_audit_config"):
        yield from subject.everywhere(write, _on_audit_config(subject, lists))
        return
    deltas, policy = _deltas(lists), (write.body or {}).get("policy")
    recorded, live = _held(subject.resource.recorded), _held(subject.resource.live)
    for question in subject.questions:
        grants = _changed(subject, question, recorded ^ live)
        if not grants:
            own = {grant.role for grant in recorded | live}
            bears = not lists or any(grant.role in own for grant in deltas) or "policy_data" in subject.values
            yield Outcome(question, write, MAY if bears else None)
        elif lists:
            agrees = [added == (grant in live) for grant, added in deltas.items() if grant in grants]
            # A listed change shows that the grant was otherwise before.
            yield Outcome(question, write._replace(before={}), _of_changes(agrees, len(grants)))
        elif isinstance(policy, dict):
            is_live = _grants(policy) & grants == live & grants
            yield Outcome(question, write._replace(whole=True), MAKES if is_live else UNDOES)
        else:
            yield Outcome(question, write, MAY)


def access_outcomes(subject: Subject, write: Write, details: Body) -> Iterator[Outcome]:
    """Yield what a policy's write did to the `access` blocks of a BigQuery dataset, which are its policy."""
    deltas = _deltas(_lists(details))
    recorded, live = (
        {describe(block): _access_grant(block) for block in objects(side.get("access"))}
        for side in (subject.resource.recorded, subject.resource.live)
    )
    for question in subject.questions:
        if not question.difference or question.difference.attribute.names[0] != "access":
            continue
        edit = question.difference.edit
        grant = live.get(str(edit.new)) or recorded.get(str(edit.old))
        if not (grant and deltas):
            yield Outcome(question, write, MAY)
        elif grant in deltas:
            yield Outcome(
                question, write._replace(before={}), _of_changes([deltas[grant] == (grant in live.values())], 1)
            )


def _access_grant(block: Body) -> _Grant | None:
    """Return the grant that an `access` block stands for, or None if it is for a view or a special group."""
    members = (f"{kind}{block[name]}" for name, kind in _ACCESS_MEMBERS.items() if block.get(name))
    member, role = next(members, ""), block.get("role")
    if member.startswith("user:") and member.endswith(".gserviceaccount.com"):
        member = member.replace("user:", "serviceAccount:")
    return _grant(block | {"role": _ACCESS_ROLES.get(str(role), role)}, member) if member else None


def _lists(details: Body) -> Body:
    found = ((path[-1], value) for path, value in fields(details) if value is not None)
    return {name: value for name, value in found if name.endswith(("Delta", "Deltas"))}


def _deltas(lists: Body) -> dict[_Grant, bool]:
    """Return, for each grant that a call changed, whether it was added."""
    listed = objects(lists.get("bindingDeltas"))
    return {_grant(delta, delta.get("member")): delta.get("action") == "ADD" for delta in listed}


def _of_changes(agrees: list[bool], wanted: int) -> EventEffect | None:
    if not agrees or not all(agrees):
        return UNDOES if agrees else None
    # Otherwise it is one of several calls that, together, made the difference.
    return MAKES if len(agrees) == wanted else MAY


def _changed(subject: Subject, question: DriftQuestion, changed: set[_Grant]) -> set[_Grant]:
    """Return which of the grants that came or went are the question's."""
    difference = question.difference
    if difference is None:
        return changed
    if difference.attribute.names == ("members",):
        return {
            grant
            for grant in changed
            if grant.member.lower() == str(difference.edit.new or difference.edit.old).lower()
        }
    return {grant for grant in changed if difference.attribute.names == ("policy_data",) and _is_in(grant, difference)}


def _is_in(grant: _Grant, difference: Difference) -> bool:
    """Return whether the grant is a part of one difference in a policy, which can have several members of a role."""
    member = "*" if grant.member in ("allUsers", "allAuthenticatedUsers") else grant.member.lower()
    return any(
        grant.role in part.actions.patterns
        and member in map(str.lower, part.principals.patterns)
        and grant.condition == "".join(text for _, _, texts in part.conditions for text in texts)
        for part in difference.edit.key
        if isinstance(part, IamStatement)
    )


def _on_audit_config(subject: Subject, lists: Body) -> EventEffect | None:
    if not lists:
        return MAY
    deltas = [
        delta
        for delta in objects(lists.get("auditConfigDeltas"))
        if delta.get("service") == subject.values.get("service")
    ]
    recorded, live = (
        {
            (block.get("log_type"), member)
            for block in objects(side.get("audit_log_config"))
            for member in ("", *elements(block.get("exempted_members")))
        }
        for side in (subject.resource.recorded, subject.resource.live)
    )
    made = {(each.get("logType"), each.get("exemptedMember") or ""): each.get("action") == "ADD" for each in deltas}
    wanted = {setting: setting in live for setting in recorded ^ live}
    return MAKES if wanted and wanted.items() <= made.items() else None if wanted.keys().isdisjoint(made) else MAY


def _held(values: Values) -> set[_Grant]:
    if "policy_data" in values:
        return _grants(as_object(embedded_json(values["policy_data"])))
    return {_grant(values, member) for member in elements(values.get("members") or values.get("member"))}


def _grants(policy: Body) -> set[_Grant]:
    return {
        _grant(each, member) for each in objects(policy.get("bindings")) for member in elements(each.get("members"))
    }


def _grant(binding: Body, member: Any) -> _Grant:
    condition = "".join(str(each.get("expression") or "") for each in objects(binding.get("condition")))
    # An address is the same in any case.
    kind, colon, address = str(member).partition(":")
    return _Grant(str(binding.get("role")), kind + colon + address.lower(), condition)
