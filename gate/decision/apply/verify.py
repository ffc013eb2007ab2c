"""Decides whether a plan may be applied, by comparing it with the decisions that led to it.

Terms:

- An *item* is a finding or a planned change.
- An *earlier decision* is a pull request's passing decision on which this apply may rely.
- An item is *covered* if such a decision, an exemption or a comment lets it pass.
- The *code* is a digest of the items that nothing else covers. People quote it in a comment to approve them.

Rules:

1. What the policy blocks is blocked, whatever was decided.
2. An acceptance or an authorization that is in force covers a finding. Absorbed drift that the apply keeps and risky
   suppressions need no cover if they are only reported. Every other item does, even if no rule matches it.
3. An earlier decision covers an item if it had this very item, and if the approvals that counted for the item, and that
   the forge still shows, meet what the policy requires today. So the gate's comment alone covers nothing that needs a
   person.
4. A commit can change a hidden or unknown value without changing the item's digest. So such an item loses its cover if
   a later commit passed no gate. If the item needs an approval, it also loses its cover if a later pull request planned
   the stack without it, or if a commit that passed no gate landed while its own pull request was open, is not in
   that pull request's branch, and has not been applied.
5. The rest needs a comment with the code, from the people whom the policy requires. For an item that no rule holds,
   that is one of the default approvers.

The plan may be applied if nothing is blocked and nothing is left without cover.

Example, under the built-in policy:

1. A pull request creates the topic `a` and destroys a table. A writer approves it, and it is merged.
2. A plan with both changes passes, and so does a plan with only one of them.
3. A plan that also creates the topic `b` is stopped, and `b` alone is not covered, although no rule matches it.
4. The writer comments `gate approve CODE: REASON` on the pull request, and that plan passes too.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from gate.decision.acceptances import Acceptances
from gate.decision.authorizations.matching import Authorizations
from gate.decision.decide import decide
from gate.decision.entries import entries, entry_of
from gate.decision.rules import Item
from gate.decision.summary import Logins, covered, was_blind
from gate.model.decision import Decision, Requirement, Run, Summary
from gate.model.digest import digest
from gate.model.memory import Memory
from gate.model.policy import Policy, Require, Rule, When
from gate.model.record import Entry
from gate.model.report import Finding, PlannedChange, Report, blind_digest, blinded
from gate.model.review import Review, Reviewing
from gate.model.terms import LEFT_IN_PLACE, Outcome
from gate.model.verify_result import VerifyResult

REST_RULE = "not-covered"

# How a commit that a decision did not see may have changed a hidden or unknown value. See rule 4.
Overtaken = Literal["ungated", "planned", "missed"]

_OVERTAKEN: dict[Overtaken, str] = {
    "ungated": "a later commit passed no gate",
    "planned": "a later pull request planned this stack without it",
    "missed": "a commit that passed no gate landed while its pull request was open",
}
_PASSING = ("approved", "accepted", "authorized", "safe", "reported")


class EarlierDecision(Struct, frozen=True, kw_only=True):
    """A pull request's passing decision, on which an apply may rely."""

    pull_request: int
    summary: Summary
    # The decision's items, from the ledger. The comment has no room for every item of a large plan.
    recorded: tuple[Entry, ...] = ()
    # The resources that are still to be applied, if an unfinished apply has dealt with the others.
    only: frozenset[str] | None = None
    overtaken: Overtaken | None = None


class ApplyVerifier:
    """Works through the items of one plan, until each is covered or is known not to be.

    Call `shown_in` and `take` for each earlier decision, then `approve_rest` if anything is left, and then `result`.
    `own` is the decision on this plan with no approvals and no safe list. `rest` holds the items that nothing covers
    yet.
    """

    def __init__(
        self, report: Report, policy: Policy, acceptances: Acceptances, run: Run, memory: Memory | None
    ) -> None:
        self._report, self._policy, self._acceptances, self.memory = report, policy, acceptances, memory
        self.own = decide(report, replace(policy, safe=()), acceptances, None, run, (), memory)
        self._entries = {entry.digest: entry for entry in entries(self.own)}
        items: list[Item] = [*self.own.report.findings, *report.changes]
        self.rest = [item for item in items if _needs_cover(self._entries[item.digest])]
        self._decided: list[Entry] = []
        self._requirements: tuple[Requirement, ...] = ()
        self._code: str | None = None
        self.notices: list[str] = []
        self._blind_digests: dict[str, str] = {}

    def shown_in(self, earlier: EarlierDecision) -> dict[Logins, list[Item]]:
        """Return the items of `rest` that the earlier decision may cover, by the logins whose approvals counted."""
        self._decided += earlier.recorded
        passed = covered(self._report.stacks, self.rest, earlier.summary)
        recorded = {entry.digest: entry for entry in earlier.recorded}
        for item in self.rest:
            entry = recorded.get(item.digest)
            if entry is None or entry.seal not in (None, item.seal):
                entry = recorded.get(blind_digest(item))
            if entry:
                passed[item.digest] = _own_approvers(entry)
        self._blind(item for item in self.rest if blind_digest(item) in recorded or was_blind(item, earlier.summary))
        passed |= self._reverts_to_retry(earlier, passed)
        found = defaultdict(list)
        for item in self.rest:
            due = earlier.only is None or item.address in earlier.only
            if not (due and item.digest in passed):
                continue
            if earlier.overtaken and item.opaque and self._is_lost(item, earlier.overtaken):
                why = _OVERTAKEN[earlier.overtaken]
                lost = f"A passing decision no longer covers what is hidden or unknown: {why}."
                if lost not in self.notices:
                    self.notices.append(lost)
            else:
                found[passed[item.digest]].append(item)
        return found

    def take(self, shown: Mapping[Logins, Sequence[Item]], earlier: EarlierDecision, reviewing: Reviewing) -> int:
        """Cover the items of `shown` whose approvals meet the policy today, and return how many others there are."""
        passed: dict[str, Entry] = {}
        for logins, items in shown.items():
            # These came in time. Whether they are still in force, and count, is weighed again.
            in_time = {login.lower() for login in logins if login in earlier.summary.approvers}
            reviews = tuple(review for review in reviewing.reviews if review.login.lower() in in_time)
            decision = self._decide(items, self._policy, replace(reviewing, reviews=reviews))
            passed |= {entry.digest: entry for entry in entries(decision) if entry.outcome in _PASSING}
        for key, entry in passed.items():
            outcome = "covered" if entry.outcome == "reported" else entry.outcome
            self._entries[key] = replace(
                entry, outcome=outcome, basis=earlier.summary.record, basis_pull_request=earlier.pull_request
            )
        self.rest = [item for item in self.rest if item.digest not in passed]
        return sum(map(len, shown.values())) - len(passed)

    def approve_rest(self, reviewing: Reviewing | None) -> None:
        """Cover the remaining items that comments with the code approve.

        `reviewing` is the pull request on which people comment. Without one there is no code, and nothing is approved.
        """
        run, policy = self.own.run, replace(self._policy, safe=())
        if reviewing:
            # No digest shows a hidden or unknown value, so the code for such an item holds for one commit only.
            commit = run.commit if any(item.opaque for item in self.rest) else None
            digests = sorted(item.digest for item in self.rest)
            self._code = digest(run.repository, reviewing.pull.number, digests, commit)[:20]
            reviewing = replace(reviewing, reviews=tuple(self._by_code(reviewing)))
        unruled = [item for item in self.rest if self._entries[item.digest].outcome == "reported"]
        catch_all = Rule(REST_RULE, When(), Require(policy.default_approvers))
        for items, rules in (
            ([item for item in self.rest if self._entries[item.digest].outcome != "reported"], policy.rules),
            (unruled, (catch_all,)),
        ):
            decision = self._decide(items, replace(policy, rules=rules), reviewing)
            self._requirements += decision.requirements
            for entry in entries(decision):
                if entry.outcome == "approved" and reviewing:
                    self._entries[entry.digest] = replace(entry, basis_pull_request=reviewing.pull.number)
                else:
                    self._entries[entry.digest] = replace(entry, outcome="not_covered")
        self.rest = [item for item in self.rest if self._entries[item.digest].outcome == "not_covered"]

    def result(self, override: str | None = None) -> VerifyResult:
        """Return the answer. An override lets the items that nothing covers through, but lifts no block."""
        own, rest = self.own, {item.digest for item in self.rest}
        enforced: Outcome = "block" if own.blocks else "needs_approval" if rest and not override else "pass"
        rest_outcome = "overridden" if override and not own.blocks else "not_covered"
        open_resources = {(item.stack, item.address) for item in self.rest}
        return VerifyResult(
            outcome="pass" if own.mode == "advisory" and own.outcome == "pass" else enforced,
            enforced=enforced,
            stack=self._report.stacks[0].name,
            run=own.run,
            items=tuple(
                replace(
                    entry,
                    outcome=rest_outcome if key in rest else entry.outcome,
                    digest=self._blind_digests.get(key, key),
                )
                for key, entry in self._entries.items()
            ),
            blocks=own.blocks,
            requirements=self._requirements,
            code=self._code if rest and not override else None,
            decided=tuple(entry for entry in self._decided if (entry.stack, entry.resource) in open_resources),
            notices=(*self.notices, *own.notices),
            override=override,
        )

    def _blind(self, items: Iterable[Item]) -> None:
        """Mask the values of items that the check masked because another stack's plan marked one of them as secret.

        This plan alone has no such mark, and would show the value.
        """
        hidden: dict[str, Item] = {item.digest: blinded(item) for item in items}
        self.rest = [hidden.get(item.digest, item) for item in self.rest]
        for key, item in hidden.items():
            shown = entry_of(item)
            self._entries[key] = replace(self._entries[key], values=shown.values, summary=shown.summary)
            self._blind_digests[key] = blind_digest(item)

    def _reverts_to_retry(self, earlier: EarlierDecision, passed: Mapping[str, Logins]) -> dict[str, Logins]:
        """Return the absorbed drift whose revert the earlier decision passed, by digest, with its approvers.

        Drift that a failed apply was to undo is absorbed drift by now, and the same change still undoes it.
        """
        decided = {
            entry.id: entry for entry in earlier.recorded if entry.kind == "drift" and entry.effect not in LEFT_IN_PLACE
        }
        changed = {change.address for change in self._report.changes if change.digest in passed}
        found = {}
        for item in self.rest:
            if isinstance(item, Finding) and item.absorbs and item.address in changed:
                undone = all(part.effect not in LEFT_IN_PLACE for part in item.attributes)
                ids = set(item.absorbs[0]).intersection(*item.absorbs, decided)
                if undone and ids:
                    found[item.digest] = _own_approvers(decided[min(ids)])
        return found

    def _is_lost(self, item: Item, overtaken: Overtaken) -> bool:
        """Return whether an item with a hidden or unknown value loses its cover, by rule 4."""
        return overtaken == "ungated" or self._entries[item.digest].outcome != "reported"

    def _by_code(self, reviewing: Reviewing) -> Iterable[Review]:
        """Yield the comments that quote the code, as reviews, and any requests for changes.

        Such a comment is held to the same rules as a review on who may give one.
        """
        authorizations = Authorizations(self.memory or Memory(), self._report, self.own.run)
        authorizers = {login.lower() for item in self.rest for login in authorizations.undone(item)}
        involved = {reviewing.pull.author.lower(), *(reviewing.contributors or ())}
        exempt = {login.lower() for login in self._policy.approve_by_comment} | (authorizers & involved)
        for review in reviewing.reviews:
            if review.code == self._code:
                yield replace(review, code="", by_comment=review.login.lower() in exempt)
            elif review.verdict == "changes_requested":
                yield review

    def _decide(self, items: Sequence[Item], policy: Policy, reviewing: Reviewing | None) -> Decision:
        report = Report(
            self._report.stacks,
            tuple(item for item in items if isinstance(item, Finding)),
            tuple(item for item in items if isinstance(item, PlannedChange)),
        )
        run = replace(self.own.run, pull_request=reviewing.pull.number) if reviewing else self.own.run
        # The callers pass only approvals that counted in the earlier decision, or that quote the code of these items.
        return decide(
            report, policy, self._acceptances, reviewing, run, (), self.memory, self._report, all_in_time=True
        )


def _own_approvers(entry: Entry) -> Logins:
    """Return who approved the entry in its own pull request, which leaves out authorizers and borrowed approvals."""
    borrowed = entry.outcome == "authorized" or entry.basis_pull_request is not None
    return () if borrowed else tuple(sorted({approver.login for approver in entry.approvers}))


def _needs_cover(entry: Entry) -> bool:
    # These are in every plan of the stack, and this apply does nothing about them.
    in_every_plan = (entry.kind, entry.effect) == ("absorbed", "keeps") or entry.kind == "risky_suppression"
    if in_every_plan and entry.outcome == "reported":
        return False
    return entry.outcome not in ("accepted", "authorized", "blocked")
