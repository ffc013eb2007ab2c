"""From a report, a policy and the reviews to a decision.

Every rule that matches an item applies to it. Nothing lifts a block. Otherwise an item needs the approvals that its
rules require, unless an acceptance, an authorization or the safe list covers it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress, repeat
from operator import not_

from msgspec.structs import replace

from gate.decision.acceptances import Acceptances
from gate.decision.authorizations.matching import REVERT_RULE, Authorizations, may_revert
from gate.decision.escalation import escalated_to
from gate.decision.exemptions import Exemptions
from gate.decision.history import history
from gate.decision.requirements import Requirements, by_item
from gate.decision.rules import Item, environments, mismatch
from gate.decision.rulings import owner_of, ruling_on
from gate.decision.tickets import tickets
from gate.decision.withdrawals import without_withdrawn
from gate.model.change import change_of
from gate.model.decision import Blocked, Decision, Explanation, Requirement, Ruling, Run
from gate.model.memory import Memory
from gate.model.policy import Policy, Require, Rule, When, version_of
from gate.model.report import Finding, Report
from gate.model.review import Reviewing
from gate.model.terms import ACCEPTABLE, Outcome, at_least


def decide(
    report: Report,
    policy: Policy,
    acceptances: Acceptances,
    reviewing: Reviewing | None,
    run: Run,
    notices: Sequence[str] = (),
    memory: Memory | None = None,
    whole: Report | None = None,
    *,
    all_in_time: bool = False,
    codeowners: str = "",
) -> Decision:
    """Apply the policy to a report, and return what became of each item and of the whole.

    `reviewing` is None outside a pull request, and `memory` is None without a ledger. If `report` holds only some of a
    plan's items, `whole` holds them all. `codeowners` is that file's text, for use outside a pull request.

    An approval normally counts only if it was given after the gate showed what it approves. With `all_in_time`, the
    caller vouches for that. Every other condition still holds, including the limit on the age of an approval of kept
    drift.
    """
    change = change_of(reviewing.pull, reviewing.reviews) if reviewing else None
    codeowners = reviewing.codeowners if reviewing else codeowners
    reviewing = without_withdrawn(reviewing, memory) if reviewing and memory else reviewing
    attempts = list(_match(report, policy, acceptances))
    matched = [(rule, items) for rule, items, _ in attempts if items]
    authorizations = Authorizations(memory or Memory(), whole or report, run)
    exemptions = Exemptions(report, policy, matched, acceptances, authorizations, memory, run)
    builder = Requirements(report, policy, acceptances, reviewing, run.time, all_in_time=all_in_time)
    blocks: list[Blocked] = []
    requirements: list[Requirement] = []
    rules_of: dict[str, list[Rule]] = defaultdict(list)
    for rule, items in matched:
        for item in items:
            rules_of[item.digest].append(rule)
        if rule.block:
            blocks.append(Blocked(rule.name, rule.block, tuple(dict.fromkeys(item.address for item in items))))
        elif rule.require:
            requirements += builder.of(rule.name, rule.require, exemptions.due(rule.require, items))
    for item in _items(report):
        if authorizers := exemptions.authorizations.undone(item):
            require = Require(may_revert(authorizers, owner_of(rules_of[item.digest], policy), policy))
            # An authorizer may be the one who takes the fix back, and so the author.
            requirements += builder.of(REVERT_RULE, require, [item], also_by_comment=authorizers)
            rules_of[item.digest].append(Rule(REVERT_RULE, When()))
    required_of = by_item(requirements)
    rulings = {
        finding.id: ruling_on(finding, rules_of[finding.digest], required_of[finding.id], exemptions, policy)
        for finding in report.findings
    }
    if memory:
        outdated = {stack.name for stack in report.stacks if memory.episodes.is_outdated(stack.name, stack.planned_at)}
        for finding in report.findings:
            past = history(finding, memory.episodes, run.pull_request, run.time, outdated=finding.stack in outdated)
            rulings[finding.id] = replace(rulings[finding.id], history=past)
    applied = {rule.name: version_of(rule) for rule, _ in matched}
    applied |= {requirement.rule: run.gate_version for requirement in requirements if requirement.rule == REVERT_RULE}
    applied |= {entry.name: version_of(entry) for entry in policy.safe if entry.name in exemptions.safe.passed.values()}
    enforced: Outcome = (
        "block" if blocks else "pass" if all(requirement.met for requirement in requirements) else "needs_approval"
    )
    advisory = policy.mode == "advisory" and not any(rule.fixed for rule, _ in matched)
    shown = tuple(finding for finding in report.findings if not _at_rest(finding, rulings[finding.id], acceptances))
    listed = {finding.id: finding for finding in shown if finding.only_listed and not rules_of[finding.digest]}
    waiting = {
        item.digest: escalated_to(
            item, required, owner_of(rules_of[item.digest], policy), policy, codeowners, run.forge or "github"
        )
        for item in _items(report)
        if (required := required_of[item.id if isinstance(item, Finding) else (item.stack, item.address)])
    }
    return Decision(
        change=change,
        escalated_to=waiting,
        outcome="pass" if advisory else enforced,
        enforced=enforced,
        mode=policy.mode,
        run=run,
        policy_origin=policy.origin,
        policy_digest=policy.digest,
        report=replace(report, findings=tuple(finding for finding in shown if finding.id not in listed)),
        listed=tuple(listed.values()),
        rulings={finding.id: rulings[finding.id] for finding in shown},
        change_rulings={
            change.digest: ruling_on(
                change, rules_of[change.digest], required_of[change.stack, change.address], exemptions, policy
            )
            for change in report.changes
        },
        rules_applied=tuple(applied),
        rule_versions=applied,
        blocks=tuple(blocks),
        requirements=tuple(requirements),
        tickets=tickets(reviewing.pull) if reviewing else (),
        approve_by_comment=policy.approve_by_comment,
        notices=(
            *notices,
            *acceptances.notices(report.findings),
            *exemptions.safe.notices,
            *exemptions.authorizations.notices,
        ),
        explanation=tuple(
            Explanation(rule.name, tuple(map(_label, items)), dict(missed)) for rule, items, missed in attempts
        ),
    )


def _items(report: Report) -> list[Item]:
    return [*report.findings, *report.changes]


def _at_rest(finding: Finding, ruling: Ruling, acceptances: Acceptances) -> bool:
    """Return whether to leave out accepted absorbed drift. It is shown only if serious, or being accepted here."""
    accepted = ruling.status == "accepted" and finding.id not in acceptances.added
    return finding.kind == "absorbed" and accepted and not at_least(finding.severity, "high")


def _match(report: Report, policy: Policy, acceptances: Acceptances) -> Iterator[tuple[Rule, list[Item], Counter[str]]]:
    """Yield each rule with the items that it matches, and how many of the others failed each condition."""
    stacks = {stack.name: environments(policy, stack.name) for stack in report.stacks}
    items = _items(report)
    in_environments = [stacks.get(item.stack, set()) for item in items]
    # An acceptance of a finding that is not here could be of any drift, so all who might have to approve it must.
    unseen = acceptances.added.keys() - {finding.id for finding in report.findings}
    edits = [finding for finding in report.findings if unseen and finding.kind == "policy_change"]
    for rule in policy.rules:
        failures = list(map(mismatch, repeat(rule.when), items, in_environments))
        found = list(compress(items, map(not_, failures)))
        # A rule on plain changes still applies to those when a finding is accepted.
        on_changes = rule.when.action and not rule.when.findings_only
        if rule.require and not set(rule.when.kind or ACCEPTABLE).isdisjoint(ACCEPTABLE) and not on_changes:
            found += [finding for finding in edits if finding not in found]
        yield rule, found, Counter(filter(None, failures))


def _label(item: Item) -> str:
    return f"{item.kind if isinstance(item, Finding) else item.action} {item.address}"
