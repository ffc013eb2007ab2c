"""`gate authorize`: record an emergency change by hand, in the name of whoever the forge says started this job."""

import re
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from gate.app import clock
from gate.app.ledger.open import required_ledger
from gate.app.ledger.records import correction_of, new_record
from gate.app.plans.declared import declared_blocks
from gate.app.run_context import RunContext
from gate.decision.approvals import why_outside
from gate.decision.authorizations.matching import ADDRESS, is_bare_name
from gate.decision.authorizations.mistyped import Estate, check_address, check_attributes, check_stack, check_values
from gate.ledger.bundle import Sealed
from gate.model.errors import GateError
from gate.model.paths import parse_names, stack_name
from gate.model.phrases import some
from gate.model.policy import Emergency, Policy, version_of
from gate.model.record import Approver, Entry, Head, Record, Value, Versioned, Window
from gate.model.times import read_age
from gate.model.urls import without_url_secrets

LONGEST_TEXT = 2000

# As a phone types them.
_QUOTES = str.maketrans("“”„", '"""')


class Form(Struct, frozen=True, kw_only=True):
    """The form, as it was filled in."""

    resource: str
    attributes: tuple[str, ...]
    reason: str
    ticket: str
    values: tuple[str, ...] = ()
    window: str | None = None
    stack: str | None = None
    after: bool = False


def authorize(form: Form, ledger: str | None, policy_file: Path | None, context: RunContext) -> tuple[Record, Head]:
    """Check the form and who sent it, and append the authorization. Return it, and the ledger's new head."""
    opened = required_ledger(ledger, policy_file, context)
    policy, emergency = opened.policy, _emergency(opened.policy)
    resource, reason, ticket, listed = (
        _text(name, text, context)
        for name, text in (
            ("resource", _resource(form)),
            ("reason", form.reason),
            ("ticket", form.ticket),
            ("attribute", ",".join(form.attributes).translate(_QUOTES)),
        )
    )
    attributes, stack = _attributes(listed), _stack(form, context)
    stated = _stated(form.values, context)
    if "*" in attributes and is_bare_name(resource):
        raise GateError("several kinds of resource can have this name. Name the attribute, or give the ARN or address.")
    several = len(policy.stacks) > 1 or (not policy.stacks and len(policy.environments) > 1)
    if not stack and several and ADDRESS.fullmatch(resource):
        raise GateError("several stacks can have this address. Name the stack, or give the resource's cloud id.")
    length = _length(form.window, emergency)
    login, chain = _authorizer(context, emergency), opened.chain()
    estate = Estate(policy, chain.memory(), declared_blocks(context.root()))
    # A phone puts the first letter in upper case.
    typed = resource[:1].lower() + resource[1:]
    check_stack(stack, estate)
    check_address(typed, stack, estate)
    check_attributes(attributes, typed, stack, estate)
    check_values(stated, attributes, typed, estate)
    record = new_record("authorization", "authorized", context)
    entry = Entry(
        stack=stack,
        resource=resource,
        kind="emergency",
        summary=f"change to {', '.join(attributes)} by hand",
        values=tuple(Value(path=attribute) for attribute in attributes),
        rules=(Versioned("emergency", version_of(emergency)),),
        action="authorize",
        approvers=(
            Approver(login=login, time=record.time, reason=reason, rule="emergency", group=emergency.group.name),
        ),
        outcome="authorized",
    )
    record = replace(
        record,
        account=login,
        policy=Versioned(policy.origin, policy.digest),
        reason=reason,
        tickets=(ticket,),
        window=Window(record.time, record.time + length, form.after),
        stated=stated,
        items=(entry,),
    )
    return record, chain.append(record).head


def end(form: Form, ledger: str | None, policy_file: Path | None, context: RunContext) -> list[Sealed]:
    """Withdraw the authorizations in force for the form's resource, or the one whose record it names."""
    opened = required_ledger(ledger, policy_file, context)
    emergency = _emergency(opened.policy)
    resource, reason = _text("resource", _resource(form), context), _text("reason", form.reason, context)
    listed, stack = ",".join(form.attributes).translate(_QUOTES), _stack(form, context)
    paths = set(_attributes(_text("attribute", listed, context))) if listed.strip() else {"*"}
    tickets = (_text("ticket", form.ticket, context),) if form.ticket.strip() else ()
    login, chain, repository = _authorizer(context, emergency), opened.chain(), context.repository_name
    in_force = [
        record
        for record in chain.memory().authorizations.values()
        if record.window and clock.now() < record.window.end and record.is_about(repository)
    ]
    meant = [
        record
        for record in in_force
        for entry in record.items[:1]
        if resource.lower() in (record.id.lower(), entry.resource.lower())
        and (not stack or entry.stack in ("", stack))
        and ("*" in paths or any(value.path in (*paths, "*") for value in entry.values))
    ]
    if not meant:
        others = [f"{record.items[0].resource} ({record.items[0].summary}, record {record.id})" for record in in_force]
        advice = f"Give the resource or the record of one that is: {some(others, str, 5)}." if others else "None is."
        raise GateError(f"no such authorization of {resource} is in force. {advice}")
    corrections = (correction_of(record, "withdrawn", reason, context) for record in meant)
    return [chain.append(replace(record, account=login, tickets=tickets)) for record in corrections]


def _emergency(policy: Policy) -> Emergency:
    if policy.emergency is None:
        raise GateError(f"{policy.origin} lets nobody authorize a change. Add `emergency: {{from: GROUP}}` to it.")
    return policy.emergency


def _resource(form: Form) -> str:
    return form.resource.translate(_QUOTES).strip().strip("`")


def _stated(values: Sequence[str], context: RunContext) -> tuple[str, ...]:
    listed = ";".join(values).translate(_QUOTES)
    text = _text("value", listed, context) if listed.strip() else ""
    if without_url_secrets(text) != text:
        raise GateError("the value has a URL with a login or a query, and a record is for ever. Leave the value out.")
    return tuple(filter(None, map(str.strip, text.split(";"))))


def _authorizer(context: RunContext, emergency: Emergency) -> str:
    """Return the login of the person who started this job, or raise unless they may authorize."""
    if context.provenance.forge is None:
        raise GateError("only the forge can say who is authorizing. Start the authorize workflow from its form.")
    repository = context.open_repository(forge=context.provenance.forge)
    starter, branch = repository.started_by(), repository.history.default_branch()
    if not (starter.person and starter.by_hand and starter.running):
        raise GateError("the forge does not show a person starting this job by hand. Start it from its form.")
    if starter.branch != branch:
        raise GateError(f"this job does not run on {branch}, whose policy says who may authorize. Start it there.")
    if why_not := why_outside(starter.login, emergency.group, repository.directory, repository.forge):
        raise GateError(f"{starter.login} may not authorize a change: {why_not}. Ask one of {emergency.group.name}.")
    return starter.login


def _text(name: str, text: str, context: RunContext) -> str:
    if not text.strip() or len(text) > LONGEST_TEXT:
        raise GateError(f"an authorization needs its {name}, of up to {LONGEST_TEXT:,} characters. Fill it in.")
    return context.without_credentials(text.strip())


def _attributes(listed: str) -> Sequence[str]:
    paths = [path.strip().strip("`") for path in listed.split(",") if path.strip()]
    if not paths or not all(parse_names(path) and re.fullmatch(r"[\w*-]+([.\[].*)?", path) for path in paths):
        raise GateError("an attribute is a name such as ingress or tags.Team, or * for all. Put commas between them.")
    # Attributes are in lower case, whatever a phone does to the first letter.
    return list(dict.fromkeys(re.sub(r"^\w+", lambda name: name[0].lower(), path) for path in paths))


def _stack(form: Form, context: RunContext) -> str:
    given = context.without_credentials(form.stack or "")
    return stack_name(given) if given.strip() else ""


def _length(window: str | None, emergency: Emergency) -> timedelta:
    text = (window or "").strip().lower()
    length = read_age(text) if text else emergency.max_window
    if length is None:
        raise GateError("the window is not a length of time. Write it as 90m, 12h or 2d.")
    if length > emergency.max_window:
        hours = emergency.max_window / timedelta(hours=1)
        raise GateError(f"the window is longer than the policy's max_window of {hours:g}h. Give a shorter one.")
    return length
