"""What the pages, the spreadsheets and the terminal all say about an audit."""

from collections.abc import Iterator
from datetime import UTC, timedelta
from typing import NamedTuple

from gate.model.audit import Audit, AuditedChange, ExceptionKind, Period, change_id
from gate.model.change import Change, GateState
from gate.model.phrases import count, some
from gate.model.release import Stage
from gate.model.review import ForgeName
from gate.render import words
from gate.render.overview.wording import Phrase


class Kind(NamedTuple):
    """One kind of exception."""

    title: str
    meaning: str
    needs_a_ledger: bool = False
    # It is shown only if there is one.
    rare: bool = False


KINDS: dict[ExceptionKind, Kind] = {
    "ungated": Kind("Ungated changes", "They were pushed directly, or merged although the gate had not passed them."),
    "left_the_branch": Kind(
        "Changes that left the branch", "The ledger shows them on the branch, and the forge does not.", True, rare=True
    ),
    "unmerged_apply": Kind(
        "Applies of unmerged code", "They changed the infrastructure, and have no row below.", True, rare=True
    ),
    "override": Kind("Overrides", "These applies were let through while the forge or the ledger was out of reach."),
    "emergency": Kind("Emergencies", "A person authorized a change by hand, for a limited time.", True),
    "self_approval": Kind("Self-approvals", "The author of a change approved it."),
    "advisory": Kind("Advisory passes", "The gate would have held them, but the policy told it only to advise."),
    "expired_acceptance": Kind(
        "Expired acceptances", "The time for living with a finding ran out before it was shown to be fixed.", True
    ),
    "no_outcome": Kind("Applies with no outcome", "Nothing shows whether they went through."),
    "failed_apply": Kind("Failed applies", "The plan that was made afterwards did not confirm them."),
    "by_hand": Kind(
        "Changes by hand",
        "They were made outside Terraform, and were live in the period. The time is when the gate first saw each. "
        "Only an event in the cloud's audit log names a maker.",
        True,
    ),
    "unrecorded": Kind("Missing from the ledger", "The gate's comment and the ledger disagree.", True, rare=True),
    "correction": Kind("Corrected records", "A later record corrects or withdraws them.", True, rare=True),
    "before_the_gate": Kind(
        "Changes from before the gate", "They did not bypass the gate, but it did not check them either.", rare=True
    ),
}

_DECISIONS: dict[GateState | None, Phrase] = {
    "passed": ("passed", "good"),
    "advisory": ("passed only by advisory mode", "warn"),
    "pushed": ("not gated: pushed directly", "bad"),
    "blocked": ("not gated: blocked", "bad"),
    "pending": ("not gated: approval needed", "bad"),
    "unreadable": ("not gated: no decision can be believed", "bad"),
    "error": ("not gated: could not evaluate", "bad"),
    "not_run": ("not gated: no decision", "bad"),
}
OUTCOMES: dict[Stage, Phrase] = {
    "failed": ("failed", "bad"),
    "refused": ("refused", "bad"),
    "applied": ("no outcome", "warn"),
    "merged": ("no apply known", "calm"),
    "confirmed": ("confirmed", "good"),
}


def label(change: Change, forge: ForgeName) -> str:
    return words.pull_label(forge, change.pull_request) if change.pull_request else change.commit[:12]


def story_path(change: Change) -> str:
    return f"stories/{'pr' if change.pull_request else 'commit'}-{change_id(change)}.html"


def decision(audited: AuditedChange) -> Phrase:
    return ("before the gate", "calm") if audited.before_the_gate else _DECISIONS[audited.change.gate]


def outcome(audited: AuditedChange) -> Phrase:
    """Return the phrase for the stack in which the change has come least far."""
    stages = {standing.stage for standing in audited.stacks}
    nothing = OUTCOMES["merged"] if audited.change.stacks is None else ("nothing to apply", "calm")
    return next((said for stage, said in OUTCOMES.items() if stage in stages), nothing)


def period(of: Period) -> str:
    first, last = (time.astimezone(UTC) for time in (of.since, of.before - timedelta(microseconds=1)))
    return f"{first:%Y-%m-%d %H:%M:%S} to {last:%Y-%m-%d %H:%M:%S} UTC"


def gaps(audit: Audit, *, signed: bool) -> Iterator[str]:
    """Yield a sentence for each way in which this folder shows less than a whole one would."""
    ledger, since = audit.ledger, audit.period.since
    if not signed:
        yield (
            "The folder is not signed, because GATE_SIGNING_KEY was not set. Anyone could edit it unnoticed, and gate "
            "audit verify will not pass it."
        )
    if audit.made_at < audit.period.before:
        yield f"The period was not over when the folder was made, at {words.when(audit.made_at)}."
    if audit.undated:
        yield (
            f"Not listed: {count(len(audit.undated), 'commit')} without a pull request, dated before the period, that "
            f"may have been pushed in it: {some([commit[:12] for commit in audit.undated], str, 10)}."
        )
    if ledger is None:
        yield (
            "No ledger was read. There are no signed records and no values, decisions and applies rest on the gate's "
            "comments, and emergencies, acceptances and changes by hand are not known."
        )
        return
    if not ledger.signers_checked:
        yield "No key was trusted, so nobody has checked who wrote the records and the comments."
    if audit.ledger_started_at and audit.ledger_started_at > since:
        yield (
            f"The ledger begins at {words.when(audit.ledger_started_at)}. Applies, emergencies and changes by hand "
            "from before then are not known."
        )
    if not audit.scans:
        yield "No scan is recorded in the period, so a change by hand was seen only if a change's own plan showed it."
    elif audit.incomplete_scans:
        yield f"{audit.incomplete_scans:,} of the period's {count(audit.scans, 'scan')} could not read every source."
