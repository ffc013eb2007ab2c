"""Who made a change, in words."""

from collections.abc import Iterator

from gate.model.phrases import Quote, some
from gate.model.report import Attribution, Finding, Sighting
from gate.model.terms import Actor
from gate.render.words import when

INTENT = "Intent, as the pull request states it, and no evidence of who"

_ACTORS: dict[Actor | None, str] = {
    "person": "a person",
    "automation": "automation",
    "provider": "AWS itself",
    "unknown": "an identity of unknown kind",
}
_LEADS = {"unattributable": "Unattributable", "unreachable": "Audit log unreachable"}


def lines(finding: Finding, quote: Quote, sentence: Quote) -> Iterator[str]:
    """Yield the sentences that say who made each change of a finding, or why nobody is named.

    `quote` formats a name, and `sentence` formats a reason.
    """
    shares: dict[Attribution, list[str]] = {}
    for attribute in finding.attributes:
        shares.setdefault(attribute.attribution, []).append(attribute.summary)
    for found, summaries in (shares or {finding.attribution: []}).items():
        about = f" ({some(summaries, quote, 3)})" if len(shares) > 1 else ""
        if found.status == "attributed":
            yield f"By {_event(found, quote)}{about}."
        elif found.status == "ambiguous":
            yield f"Ambiguous{about}. Nobody is named, as the evidence does not separate these:"
            yield from (f"Candidate: {_event(sighting, quote)}." for sighting in found.candidates)
        elif found.status != "not_checked":
            yield f"{_LEADS[found.status]}{about}. {sentence(found.reason or '')}"


def brief(finding: Finding, quote: Quote) -> str | None:
    """Say in a few words who changed the worst attribute, which is the one that a summary shows."""
    found = finding.attribution
    if found.status == "attributed":
        claimed = " (the session name is the caller's own claim)" if "session name" in found.claims else ""
        return f"by {_ACTORS.get(found.actor, 'someone')}, {quote(found.principal or '')}{claimed}"
    return None if found.status == "not_checked" else f"by whom: {found.status}"


def _event(seen: Attribution | Sighting, quote: Quote) -> str:
    facts = [
        f"{_ACTORS.get(seen.actor, 'someone')}, {quote(seen.principal or '')}",
        f"at {when(seen.time)}" if seen.time else "",
        f"with {quote(seen.event or '')} (event {quote(seen.event_id or '')})",
        f"channel {quote(seen.channel or '')}",
    ]
    claimed = [name for name in ("session name", "channel") if name in seen.claims]
    verb = "are" if claimed[1:] else "is"
    return ", ".join(filter(None, facts)) + (
        f"; the {' and the '.join(claimed)} {verb} the caller's own claim" if claimed else ""
    )
