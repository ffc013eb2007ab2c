"""What `gate verify`, `gate confirm` and `gate authorize` print. Every line starts with the gate's own words."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from msgspec import json, to_builtins

from gate.model import phrases
from gate.model.phrases import some
from gate.model.record import Entry, Head, Record
from gate.model.verify_result import VerifyResult
from gate.render import words
from gate.render.layout import as_text
from gate.render.safe import code, json_text, link

_OUTCOMES = {
    "reconciled": "reconciled: the plan after the apply has no changes",
    "absorbed": "applied, but not reconciled: the state has absorbed drift that the code does not declare",
    "not_reconciled": "NOT reconciled",
}
_GROUNDS = {"safe": "on the safe list", "covered": "passed"}
_ITEMS = {
    "not_cleared": "Not cleared",
    "not_checked": "Not checked, as this is no full plan",
    "absorbed": "Absorbed",
    "remains": "Remains",
    "cleared": "Cleared",
}


def _stack(name: str) -> str:
    return "the root stack" if name == "." else name


def _verify_lines(result: VerifyResult) -> Iterator[str]:
    run, items = result.run, result.items
    yield f"Drift Gate: {_headline(result)}"
    if result.override:
        yield f"Override: {result.override}"
    for block in result.blocks:
        yield f"Rule {block.rule}, on {some(block.addresses, str, 5)}: {block.message}"
    earlier: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in result.decided:
        earlier[entry.kind, entry.resource].append(entry)
    for entry in items:
        if entry.outcome in ("not_covered", "overridden"):
            yield f"{'Not covered' if entry.outcome == 'not_covered' else 'Not checked'}: {_label(entry)}"
            yield from (f"  now: {summary}" for summary in _summaries(entry))
            for before in earlier[entry.kind, entry.resource][:1]:
                yield from (f"  as decided: {line}" for line in _summaries(before) if before.digest != entry.digest)
    grounds = Counter(
        (item.basis_pull_request, item.basis, item.outcome, tuple(dict.fromkeys(by.login for by in item.approvers)))
        for item in items
        if item.outcome in ("covered", "approved", "accepted", "authorized", "safe")
    )
    for (pull, record, outcome, logins), number in grounds.items():
        facts = [
            f"{phrases.count(number, 'item')} {_GROUNDS.get(outcome, outcome)}",
            f"by {', '.join(logins)}" if logins else "",
            f"in {words.pull_label(run.forge or 'github', pull)}" if pull else "",
            f"(record {record})" if record else "",
        ]
        yield f"Covered: {' '.join(filter(None, facts))}"
    yield from (f"Note: {line}" for line in result.notices)
    if result.enforced == "needs_approval":
        yield from _way_forward(result)
    if result.head:
        yield f"Ledger: record {run.id}. Head: {result.head}"


def _headline(result: VerifyResult) -> str:
    left = sum(entry.outcome == "not_covered" for entry in result.items)
    why = "it is blocked" if result.blocks else f"{left:,} of {phrases.count(len(result.items), 'item')} not covered"
    if result.outcome != "pass":
        return f"do not apply {_stack(result.stack)}: {why}"
    if result.enforced != "pass":
        return f"advisory mode, would stop the apply of {_stack(result.stack)}: {why}"
    return f"{_stack(result.stack)} may be applied" + (", BY OVERRIDE" if result.override else "")


def _way_forward(result: VerifyResult) -> Iterator[str]:
    """Yield the approvals that are still needed, and how to give them."""
    unmet = [requirement for requirement in result.requirements if not requirement.met]
    rules: dict[str, list[str]] = defaultdict(list)
    for requirement in unmet:
        rules[words.wait(requirement, str)].append(requirement.rule)
    yield from (f"Needs {wait} ({', '.join(dict.fromkeys(names))})" for wait, names in rules.items())
    yield from dict.fromkeys(
        f"Not counted: {by.login}, {by.why_not}" for requirement in unmet for by in requirement.not_counted
    )
    yield from dict.fromkeys(f"Note: {line}" for requirement in unmet for line in requirement.cannot_check)
    if result.code and result.run.pull_request:
        label = words.pull_label(result.run.forge or "github", result.run.pull_request)
        yield f"To approve exactly this, comment on {label} and run this job again:"
        yield f"  gate approve {result.code}: REASON"
    else:
        yield "No pull request goes with this commit. Open one, so that the gate shows these items to a reviewer."


def _label(entry: Entry) -> str:
    if entry.kind == "change":
        return f"{entry.planned} {entry.resource}"
    return f"{entry.kind} {entry.resource}" + (f", the apply {words.EFFECTS[entry.effect]}" if entry.effect else "")


def _summaries(entry: Entry) -> list[str]:
    return [value.summary for value in entry.values] or ([entry.summary] if entry.kind != "change" else [])


def _verify_json(result: VerifyResult) -> str:
    document = to_builtins(result)
    decided = {"decision": document.pop("outcome"), "enforced_decision": document.pop("enforced")}
    return json_text({"schema_version": 1, **decided, **document})


def _confirmation(record: Record, head: Head | None) -> Iterator[str]:
    yield f"Drift Gate: {_stack(record.stacks[0].name)} is {_OUTCOMES[record.outcome]}"
    for outcome, lead in _ITEMS.items():
        for entry in record.items:
            if entry.outcome == outcome:
                clean = entry.planned == "import" and outcome == "cleared" and record.outcome != "not_reconciled"
                yield f"{lead}: {_label(entry)}" + (", a clean import" if clean else "")
    yield f"Ledger: record {record.id}. Head: {head}" if head else "Note: there is no ledger, so this is not recorded."


def _confirmation_json(record: Record, head: Head | None) -> str:
    stored = json.decode(json.encode(record))
    return json_text({"schema_version": 1, "outcome": record.outcome, "record": stored, "head": head})


def authorization(record: Record, head: Head) -> str:
    """Return what `gate authorize` prints when it has recorded an authorization."""
    entry, window = record.items[0], record.window
    assert window
    return as_text(
        [
            f"Drift Gate: authorized by {record.account}" + (", after the change" if window.after_the_change else ""),
            f"For: {entry.summary}, on {entry.resource}" + (f" in {entry.stack}" if entry.stack else ""),
            f"Covers: {'; '.join(record.stated)}"
            if record.stated
            else "Covers: the first change that a plan shows, unless it is critical. For that, state the value.",
            f"Until: {words.when(window.end)}. Put it in the code or undo it by then.",
            f"Reason: {record.reason} (ticket {record.tickets[0]})",
            f"Ledger: record {record.id}. Head: {head}",
        ]
    )


def ended(corrections: Sequence[Record], head: Head) -> str:
    """Return what `gate authorize` prints when it has ended authorizations."""
    lines = (f"Ended: the authorization {record.refers_to}, on {record.items[0].resource}" for record in corrections)
    return as_text([f"Drift Gate: ended by {corrections[0].account}", *lines, f"Ledger: head {head}"])


def override_comment(intent: Record, outcome: Record | None) -> str:
    """Return the comment that reports an apply by override. `outcome` is None until one is recorded."""
    job = f" in [this job]({link(intent.job.url)})" if intent.job.url else ""
    return (
        f"## ⚠️ Drift Gate: an apply went ahead by override\n\n"
        f"The stack {code(intent.stacks[0].name, 200)} was let through at {words.when(intent.time)}{job}, with "
        f"{phrases.count(len(intent.items), 'item')}.\n\n"
        f"Reason: {code(intent.reason or '', 2000)}\n\nOutage: {code(intent.outage or '', 2000)}\n\n"
        f"Outcome: {_OUTCOMES[outcome.outcome] if outcome else 'open'}.\n"
    )


VERIFY_FORMATS: dict[str, Callable[[VerifyResult], str]] = {
    "text": lambda result: as_text(_verify_lines(result)),
    "json": _verify_json,
}
CONFIRM_FORMATS: dict[str, Callable[[Record, Head | None], str]] = {
    "text": lambda record, head: as_text(_confirmation(record, head)),
    "json": _confirmation_json,
}
