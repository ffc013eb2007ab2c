"""What the ledger adds to a decision, in words."""

from collections.abc import Iterator

from gate.model.decision import Authorization, Decision, FindingHistory, LedgerPosition, Ruling
from gate.model.phrases import Quote, count, some
from gate.model.report import Finding
from gate.render.safe import prose
from gate.render.words import pull_label, when

_GIVEN = {"after": ", after the change", "before": ", before the change", "unknown": ""}
_SETTLED = {"safe": "passed by the safe list"}


def brief(ruling: Ruling, quote: Quote) -> Iterator[str]:
    """Yield short notes for a finding's row: its latest authorization, and how often it came back."""
    for authorization in ruling.authorizations[-1:]:
        what = f"only {some(authorization.only, quote, 3)} was" if authorization.only else "emergency change,"
        yield f"{what} authorized by {quote(authorization.by)}{_GIVEN[authorization.given]}"
    if ruling.history and ruling.history.came_back:
        yield f"came back {count(ruling.history.came_back, 'time')} in 30 days"


def lines(finding: Finding, decision: Decision, quote: Quote) -> Iterator[str]:
    """Yield the sentences on a finding's authorizations, earlier approval and history."""
    ruling = decision.rulings[finding.id]
    yield from (_authorization(authorization, quote) for authorization in ruling.authorizations)
    if finding.absorbed_since:
        yield f"The ledger has known of it since {when(finding.absorbed_since)}."
    if ruling.status == "safe":
        yield f"The safe list's {quote(ruling.rules[-1])} lets this pass without a person."
    if ruling.basis:
        yield f"Approved by {some(ruling.decided_by, quote, 5)} in another pull request (record {quote(ruling.basis)})."
    if ruling.history:
        yield _history(ruling.history, decision, quote)


def ledger_position(ledger: LedgerPosition, quote: Quote) -> str:
    """Say where the decision's record is in the ledger, and whether it is signed."""
    signed = "signed" if ledger.signed else "UNSIGNED"
    return f"record {ledger.record.number}, {signed}. Head: {quote(str(ledger.head))}"


def safe_changes(decision: Decision) -> list[str]:
    """Return the addresses of the planned changes that the safe list lets pass."""
    return [
        change.address for change in decision.report.changes if decision.change_rulings[change.digest].status == "safe"
    ]


def undoes_authorization(decision: Decision) -> bool:
    """Return whether the decision waits for an approval to revert an authorized change."""
    return any(requirement.rule == "emergency-revert" and not requirement.met for requirement in decision.requirements)


def _authorization(authorization: Authorization, quote: Quote) -> str:
    what = "every attribute" if "*" in authorization.attributes else some(authorization.attributes, quote, 5)
    return (
        f"Authorized by {quote(authorization.by)} at {when(authorization.start)}{_GIVEN[authorization.given]}, "
        f"for {what}, until {when(authorization.end)}: {quote(authorization.reason)} "
        f"(ticket {some(authorization.tickets, quote, 3)}, record {quote(authorization.record)})."
    )


def _history(history: FindingHistory, decision: Decision, quote: Quote) -> str:
    last, others = history.last_settled, history.other_pull_requests
    facts = [f"came back {count(history.came_back, 'time')}" if history.came_back else "has not come back"]
    if others:
        facts.append(f"was seen in {count(others, 'other pull request')}")
    said = f"In the last 30 days it {', and '.join(facts)}."
    if last is None:
        return f"{said} Nobody has settled it." if history.came_back or others else "First time in the last 30 days."
    how = _SETTLED.get(last.outcome) or f"{prose(last.outcome)}{f' by {some(last.by, quote, 3)}' if last.by else ''}"
    place = f" in {quote(pull_label(decision.run.forge or 'github', last.pull_request))}" if last.pull_request else ""
    return (
        f"{said} Last settled on {last.time:%Y-%m-%d}{place}: {f'{prose(last.action)}, ' if last.action else ''}{how}."
    )
