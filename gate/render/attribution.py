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
    "provider": "the cloud itself",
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
            yield f"{_by(finding).capitalize()} {_event(found, quote)}{about}."
        elif found.status == "ambiguous":
            why = "the evidence does not separate these" if found.candidates[1:] else "no event shows the live value"
            yield f"Ambiguous{about}. Nobody is named, as {why}:"
            yield from (f"Candidate: {_event(sighting, quote)}." for sighting in found.candidates)
        elif found.status != "not_checked":
            yield f"{_LEADS[found.status]}{about}. {sentence(found.reason or '')}"


def brief(finding: Finding, quote: Quote) -> str | None:
    """Say in a few words who changed the worst attribute, which a summary shows, and who changed the others."""
    worst, *rest = finding.attribution, *(attribute.attribution for attribute in finding.attributes)
    if worst.status == "not_checked":
        return None
    named = {found.principal: found for found in (worst, *rest) if found.principal}
    others = [principal for principal in named if principal != worst.principal]
    text = f"{_by(finding)} whom: {worst.status}"
    if worst.principal:
        text = f"{_by(finding)} {_ACTORS.get(worst.actor, 'someone')}, {quote(worst.principal)}"
    if others:
        text += f"; other changes by {some(others, quote, 3)}"
    if any("session name" in found.claims for found in named.values()):
        text += f" ({'a' if named.keys() - {worst.principal} else 'the'} session name is the caller's own claim)"
    if worst.principal and any(found.status != "attributed" for found in rest):
        text += "; nobody is named for some changes"
    return text


def _by(finding: Finding) -> str:
    return "created by" if finding.kind == "unmanaged" else "by"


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
