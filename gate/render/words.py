"""The words that every format uses."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

from gate.model.decision import Approval, Decision, Requirement, Ruling
from gate.model.paths import main_file
from gate.model.phrases import Quote, count, some
from gate.model.policy import ROLE_NAMES, Group, owning_roles
from gate.model.report import Finding, blind_digest
from gate.model.review import ForgeName
from gate.model.source import Location
from gate.model.terms import Action, Effect, Kind, Noise, Outcome, at_least

OUTCOMES: dict[Outcome, str] = {"pass": "passed", "needs_approval": "approval needed", "block": "blocked"}

KINDS: dict[Kind, str] = {
    "drift": "Changed outside Terraform",
    "absorbed": "Absorbed into the state",
    "recurrence": "Keeps coming back",
    "unmanaged": "Not under code",
    "orphaned": "Missing",
    "import_replace": "Import would destroy it",
    "import_change": "Import would change it",
    "destroy": "Destroyed by this plan",
    "weakens": "Weakened by this plan",
    "stale_plan": "Not as the plan has it",
    "partial_plan": "Not all was compared",
    "empty_state": "Planned against an empty or unfamiliar state",
    "source_conflict": "Sources disagree",
    "risky_suppression": "Control is ignored",
    "policy_change": "The gate's own file",
}

EFFECTS: dict[Effect, str] = {
    "reverts": "reverts it",
    "overwrites": "overwrites it",
    "codifies": "keeps it, now in the code",
    "keeps": "keeps it, not in the code",
    "recreates": "creates it again",
    "destroys": "destroys the object",
}

ACTIONS: dict[Action | None, str] = {
    "create": "creates it",
    "update": "updates it",
    "replace": "replaces it",
    "delete": "deletes it",
}

_NOISE: dict[Noise, str] = {
    "empty": "null against empty",
    "reordered": "reordered",
    "equivalent": "same meaning, other spelling",
    "filled_in": "filled in by the provider",
    "computed": "moves by itself",
    "autoscaled": "set by an autoscaler",
    "echo": "echo of a declared resource",
}

ABOUT_LISTED = (
    "Another stack or a controller may own these, so they do not hold the merge. "
    "Undo each, declare it, or give its id to gate accept."
)

ALWAYS_UNSEEN = (
    "Resources that Terraform does not manage are in no plan, so they were not checked.",
    "A plan made with -refresh=false looks the same as one with no drift.",
)


def when(time: datetime) -> str:
    """Format a time in UTC, to the second."""
    return time.astimezone(UTC).strftime("%Y-%m-%d %H:%M:%S UTC")


def headline(decision: Decision) -> str:
    """Say the outcome in a few words, with what advisory mode changes about it."""
    if decision.outcome != decision.enforced:
        return f"advisory mode, would {'be blocked' if decision.enforced == 'block' else 'need approval'}"
    return OUTCOMES[decision.outcome] + (" (advisory mode)" if decision.mode == "advisory" else "")


def advisory_note(decision: Decision) -> str | None:
    """Return the sentence that explains advisory mode, or None in any other mode."""
    if decision.mode != "advisory":
        return None
    if decision.outcome == "block":
        return "The policy is in advisory mode, but this is blocked in every mode."
    return "The policy is in advisory mode: this shows what the gate would do, and it does not hold the merge."


def who(group: Group, quote: Quote) -> str:
    """Name the people of a group, joined by "or"."""
    named = [*map(quote, (*group.users, *group.owners)[:10]), *(f"team {quote(team)}" for team in group.teams[:10])]
    if len(group.users + group.owners) > 10 or len(group.teams) > 10:
        named.append(f"others in {quote(group.name)}")
    named += (f"a direct member with the {ROLE_NAMES[role]} role" for role in owning_roles(group))
    if group.permission:
        named.append(f"anyone with {group.permission} access")
    if group.codeowners:
        named.append("the code owners")
    return " or ".join(named)


def waits(decision: Decision) -> list[list[Requirement]]:
    """Return the unmet requirements, grouped where the same approvals would meet them."""
    alike: dict[object, list[Requirement]] = defaultdict(list)
    for requirement in decision.requirements:
        if not requirement.met:
            key = requirement.approvers, requirement.count, requirement.needs_reason, requirement.approvals
            alike[key].append(requirement)
    return list(alike.values())


def wait(requirement: Requirement, quote: Quote) -> str:
    """Say how many approvals a requirement still needs, and from whom."""
    missing = requirement.count - len(requirement.approvals)
    approvals = count(missing, "more approval" if requirement.approvals else "approval")
    reason = ", with a reason" if requirement.needs_reason else ""
    return f"{approvals} from {who(requirement.approvers, quote)}{reason}"


def counted(decision: Decision) -> dict[Approval, list[str]]:
    """Each approval that counted, with the rules that it counted for."""
    return _by_approval(
        (approval, requirement.rule) for requirement in decision.requirements for approval in requirement.approvals
    )


def not_counted(decision: Decision, *, only_unmet: bool) -> dict[Approval, list[str]]:
    """Return each approval that did not count, with the rules that it did not count for."""
    requirements = [requirement for requirement in decision.requirements if not (only_unmet and requirement.met)]
    return _by_approval(
        (approval, requirement.rule) for requirement in requirements for approval in requirement.not_counted
    )


def _by_approval(pairs: Iterable[tuple[Approval, str]]) -> dict[Approval, list[str]]:
    rules: dict[Approval, list[str]] = defaultdict(list)
    for approval, rule in dict.fromkeys(pairs):
        rules[approval].append(rule)
    return rules


def cannot_check(decision: Decision) -> list[str]:
    """Return what the gate could not check for the unmet requirements, without repeats."""
    return list(
        dict.fromkeys(
            line for requirement in decision.requirements if not requirement.met for line in requirement.cannot_check
        )
    )


def pull_label(forge: ForgeName, number: int) -> str:
    """Write a pull request's number as its forge does: #12, or !12 on GitLab."""
    return f"{'!' if forge == 'gitlab' else '#'}{number}"


def holds(decision: Decision) -> list[str]:
    """What holds the merge, or would outside advisory mode."""
    blocked = [f"{block.rule} on {some(block.addresses, str, 3)}" for block in decision.blocks]
    return blocked or list(dict.fromkeys(wait(alike[0], str) for alike in waits(decision)))


def nothing_found(decision: Decision) -> str:
    """Return the sentence for a decision with no findings."""
    if decision.listed:
        return "No findings that hold the merge."
    return "No findings." if decision.report.stacks else "This change affects no stack."


def explanation(decision: Decision) -> list[str]:
    """Return a line for each rule, which says what it applies to or why it does not."""
    lines = []
    for explained in decision.explanation:
        missed = "; ".join(f"{why} ({count(number, 'item')})" for why, number in explained.missed.items())
        if explained.matched:
            lines.append(
                f"{explained.rule} applies to {some(explained.matched, str, 5)}"
                + (f". Not to others: {missed}" if missed else "")
            )
        else:
            lines.append(f"{explained.rule} does not apply: {missed or 'there are no findings or changes'}")
    return lines


def status_line(decision: Decision) -> str:
    """Sum up a decision in one line: the outcome, and what holds the merge or who approved."""
    detail = count(len(decision.report.findings), "finding") if decision.report.stacks else "no stack is affected"
    if held := holds(decision):
        detail = "; ".join(held)
    elif approvals := counted(decision):
        detail = "approved by " + ", ".join(dict.fromkeys(approval.login for approval in approvals))
    return f"{headline(decision).capitalize()}: {detail}"


def alike_findings(decision: Decision) -> list[list[Finding]]:
    """Group the findings that can be shown as one, worst first.

    Serious findings are alike only if they say exactly the same.
    """
    groups: dict[object, list[Finding]] = defaultdict(list)
    for finding in decision.report.findings:
        exact = at_least(finding.severity, "high") or not finding.attributes
        what = tuple(part.summary if exact else part.path for part in finding.attributes), exact and finding.summary
        ruling = decision.rulings[finding.id]
        treated = ruling.status, ruling.rules, ruling.owner, ruling.authorizations, ruling.history
        groups[
            finding.kind,
            finding.severity,
            finding.effect,
            finding.type,
            finding.traits,
            finding.caused_by,
            treated,
            what,
            _makers(finding),
        ].append(finding)
    return list(groups.values())


def _makers(finding: Finding) -> object:
    """Return a key for the people to whom a finding is attributed.

    A group is shown by its first member, so its members must have the same people behind them.
    """
    found = [finding.attribution, *(attribute.attribution for attribute in finding.attributes)]
    return tuple(
        (attribution.status, attribution.principal, tuple(other.principal for other in attribution.candidates))
        for attribution in found
    )


def kind_says_all(finding: Finding) -> bool:
    """Whether a finding's summary would only repeat the name of its kind."""
    return finding.kind == "destroy" and finding.summary == "deleted"


def sentence(finding: Finding) -> str:
    """Describe a finding in one line: its address, its summary and what the apply does to it."""
    effect = f". The apply {EFFECTS[finding.effect]}." if finding.effect else ""
    return f"{finding.address}: {finding.summary}{effect}"


def place(finding: Finding) -> Location:
    """Return a finding's location, or else its stack's main file, for the formats that always need a file."""
    return finding.location or Location(main_file(finding.stack), 1)


def way_out(finding: Finding, decision: Decision) -> str | None:
    """Say what the author can do about a finding, if there is any advice.

    It uses the gate's own words only, so that any format can print it as it is.
    """
    if finding.kind == "import_replace":
        if not finding.attributes:
            return "Plan the import by itself, without whatever asks for the replacement."
        return "Set the code to the live value and plan again, until the import shows no changes."
    if finding.kind == "import_change":
        return "Set the code to the live values and import with no changes. Change the object in a later pull request."
    if finding.kind == "stale_plan":
        return "Plan again, without -refresh=false."
    if finding.kind == "partial_plan":
        return "Plan the whole stack with Terraform 0.15.4 or later, or approve the plan without what it cannot show."
    if finding.kind == "empty_state":
        return "Check the workspace, the backend and the account. Approve only if this is really the stack's state."
    if "unread" in finding.traits:
        return "Make the audit log readable, and run the job again."
    if "retired" in finding.traits:
        return None
    if finding.kind == "source_conflict":
        return "None of the values is taken as right. Find out which source is incomplete."
    if "probable_import" in finding.traits:
        return (
            "This pull request adds the block, yet the object is already in the state. If it was imported, set the "
            "code to the live value. If it was moved in the state and should be replaced, an approval lifts this."
        )
    if "invalid" in finding.traits:
        return "Correct the file, and check it with gate policy validate."
    if finding.was_safer and finding.action != "delete":
        return "The change made outside Terraform was the safer one. To keep it, put it in the code before you merge."
    if finding.effect == "recreates" and finding.severity != "low":
        return "If it was deleted on purpose, take it out of the code before you merge."
    if finding.effect in ("reverts", "overwrites", "destroys"):
        # No value in the code can keep a change to what the pull request deletes.
        matters = finding.severity != "low" and finding.action != "delete"
        return "If this was an emergency fix, put it in the code before you merge." if matters else None
    if "unconfirmed" in finding.traits:
        owned = " If it has an owner, accept it." if finding.can_be_accepted else ""
        return f"It is live, and nothing in this code declares it. Undo it or declare it.{owned}"
    if finding.effect == "keeps" and finding.action == "forget":
        return "The apply leaves this as it is, and stops managing the object. To undo it, do that before you merge."
    ways = _ways(finding, decision)
    if finding.kind == "absorbed":
        unseen = " If a hidden value was put back, withdraw the record of its apply with gate ledger correct."
        return f"An apply wrote this into the state, so plans no longer show it. {ways}{unseen * finding.opaque}"
    if finding.effect == "keeps" and finding.kind == "orphaned":
        return "The apply drops this from the state. Apply a full plan to create it again, or take it out of the code."
    if finding.effect == "keeps":
        return f"The apply writes this into the state, and later plans will not show it as drift. {ways}"
    return None


def _ways(finding: Finding, decision: Decision) -> str:
    if any(finding.id in offer.findings for offer in decision.report.offers if not offer.command):
        return "Undo it or accept it." if finding.can_be_accepted else "Undo it if it should not stay."
    return "Undo it, declare it or accept it." if finding.can_be_accepted else "Undo it or declare it."


def listed_title(decision: Decision) -> str:
    """Return the heading for the findings that are only listed, and do not hold the merge."""
    return f"{count(len(decision.listed), 'resource')} with live entries that this code does not declare"


def listed_summary(finding: Finding) -> str:
    """Join the summaries of all of a listed finding's attributes."""
    return "; ".join(attribute.summary for attribute in finding.attributes)


def accept_command(finding: Finding, decision: Decision) -> str | None:
    """Return the command that accepts a finding for 30 days, if it waits for approval and can be accepted."""
    ruling = decision.rulings[finding.id]
    if not finding.can_be_accepted or ruling.status != "needs_approval":
        return None
    until = (decision.run.time + timedelta(days=30)).date()
    return f'gate accept {finding.id} --owner OWNER --reason "REASON" --until {until}'


def what_approving_accepts(decision: Decision, quote: Quote) -> str | None:
    """Warn that an approval with a reason also accepts drift, if it would here."""
    rulings = ((finding, decision.rulings[finding.id].would_accept_until) for finding in decision.report.findings)
    if not (ends := {finding.address: until for finding, until in rulings if until}):
        return None
    return (
        f"An approval with a line that starts with {quote('Reason:')} and says why also accepts the drift on "
        f"{some(list(ends), quote, 5)} for other pull requests, for 14 days: until {max(ends.values())} if it is given "
        "today. Any other approval covers this pull request alone."
    )


def what_approving_cannot_tell(decision: Decision, quote: Quote) -> str | None:
    """Names the hidden drift on which an approval would also count for another value of the same kind."""
    addresses = [
        finding.address
        for finding in decision.report.findings
        if finding.opaque and finding.effect and not finding.acceptable
        # The seal of a blind digest is made with or without a key.
        if not finding.seal or finding.digest == blind_digest(finding)
        if decision.rulings[finding.id].status == "needs_approval"
    ]
    if not addresses:
        return None
    return (
        f"The drift on {some(list(dict.fromkeys(addresses)), quote, 5)} has hidden values, so look at them in the "
        "cloud. Unless this job has a private key in GATE_SIGNING_KEY, an approval also counts if they are changed "
        "again to others of the same kind, such as another address or account."
    )


def accepted(ruling: Ruling, quote: Quote) -> str | None:
    """Who accepted a finding, until when, and why."""
    if not ruling.accepted_until:
        return None
    people = some(ruling.decided_by if ruling.basis or not ruling.acceptance else [ruling.owner], quote, 5)
    why = f": {quote(ruling.acceptance.reason)}" if ruling.acceptance else ", by approving with a reason"
    return f"Accepted by {people} until {ruling.accepted_until}{why}".removesuffix(".") + "."


def value(shown: Any) -> list[str]:
    """The lines of one recorded, live or planned value."""
    items = shown if isinstance(shown, list) else [] if shown is None else [shown]
    return [item if isinstance(item, str) and item else json.dumps(item, ensure_ascii=False) for item in items]


def noise(decision: Decision) -> tuple[int, list[str]]:
    """Return how many differences were set aside as noise, and a phrase that counts each kind."""
    total: Counter[Noise] = sum((Counter(stack.noise) for stack in decision.report.stacks), Counter())
    return total.total(), [f"{_NOISE[name]}: {number:,}" for name, number in total.most_common()]


def unseen(decision: Decision) -> list[str]:
    """What these plans in particular could not show."""
    stacks: dict[str, list[str]] = defaultdict(list)
    for stack in decision.report.stacks:
        for gap in stack.gaps:
            stacks[gap].append(stack.name)
    return [f"In {some(names, str, 3)}: {gap}" if decision.report.stacks[1:] else gap for gap, names in stacks.items()]


def suppressions(decision: Decision) -> list[str]:
    """Return a line for each suppression, which says what it hid."""
    lines = []
    for use in decision.report.suppressions:
        effect = f"hid drift on {some(use.hid, str, 5)}" if use.hid else "hid nothing in this run, and may be unused"
        ends = f", until {use.until}" if use.until else ""
        effect = "has expired and hides nothing" if use.expired else effect
        lines.append(f"{use.selects} (owner {use.owner}{ends}) {effect}. Reason: {use.reason}")
    return lines
