"""Holds the plan of an apply against the decisions that led to it.

1. What the policy blocks is blocked, whatever was decided.
2. An item is covered by a pull request whose passing decision had this very item, if the approvals that counted for
   it, and that the forge still shows, meet what the policy requires of it. So a comment's word alone covers nothing
   that needs a person.
3. An acceptance or an emergency authorization covers a finding too.
4. The rest needs a comment with its code, from the people whom the policy requires.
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

# A commit that the decision did not see may have changed a masked or unknown value. A later one that passed no gate
# voids the cover of any such item. The others void it only where a person is needed: a later pull request that planned
# this stack without the item, and a commit that passed no gate while this one was open.
Overtaken = Literal["ungated", "planned", "missed"]

_OVERTAKEN: dict[Overtaken, str] = {
    "ungated": "a later commit passed no gate",
    "planned": "a later pull request planned this stack without it",
    "missed": "a commit that passed no gate landed while its pull request was open",
}
_PASSING = ("approved", "accepted", "authorized", "safe", "reported")


class EarlierDecision(Struct, frozen=True, kw_only=True):
    """A pull request's passing decision."""

    pull_request: int
    summary: Summary
    # From the ledger. The comment has no room for every item of a large plan.
    recorded: tuple[Entry, ...] = ()
    # Where only some of its resources are still to be applied.
    only: frozenset[str] | None = None
    overtaken: Overtaken | None = None


class ApplyVerifier:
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

    def shown_in(self, cover: EarlierDecision) -> dict[Logins, list[Item]]:
        """The items that it passed, by the logins whose approvals counted for them."""
        self._decided += cover.recorded
        passed = covered(self._report.stacks, self.rest, cover.summary)
        recorded = {one.digest: one for one in cover.recorded}
        for one in self.rest:
            entry = recorded.get(one.digest)
            if entry := entry if entry and entry.seal in (None, one.seal) else recorded.get(blind_digest(one)):
                passed[one.digest] = _own_approvers(entry)
        self._blind(one for one in self.rest if blind_digest(one) in recorded or was_blind(one, cover.summary))
        passed |= self._reverts_to_retry(cover, passed)
        found = defaultdict(list)
        for one in self.rest:
            due = cover.only is None or one.address in cover.only
            if not (due and one.digest in passed):
                continue
            if cover.overtaken and one.opaque and self._is_lost(one, cover.overtaken):
                lost = f"A passing decision no longer covers what is hidden or unknown: {_OVERTAKEN[cover.overtaken]}."
                self.notices += [lost] if lost not in self.notices else []
            else:
                found[passed[one.digest]].append(one)
        return found

    def take(self, shown: Mapping[Logins, Sequence[Item]], cover: EarlierDecision, reviewing: Reviewing) -> int:
        """Returns how many of the items the approvals there do not, or no longer, suffice for."""
        passed: dict[str, Entry] = {}
        for logins, items in shown.items():
            # These came in time. Whether they stand, and count, is weighed again.
            in_time = {login.lower() for login in logins if login in cover.summary.approvers}
            reviews = tuple(review for review in reviewing.reviews if review.login.lower() in in_time)
            decision = self._decide(items, self._policy, replace(reviewing, reviews=reviews))
            passed |= {entry.digest: entry for entry in entries(decision) if entry.outcome in _PASSING}
        for key, one in passed.items():
            outcome = "covered" if one.outcome == "reported" else one.outcome
            self._entries[key] = replace(
                one, outcome=outcome, basis=cover.summary.record, basis_pull_request=cover.pull_request
            )
        self.rest = [one for one in self.rest if one.digest not in passed]
        return sum(map(len, shown.values())) - len(passed)

    def approve_rest(self, reviewing: Reviewing | None) -> None:
        """`reviewing` is of the pull request on which people comment, if there is one."""
        run, policy = self.own.run, replace(self._policy, safe=())
        if reviewing:
            opaque = run.commit if any(one.opaque for one in self.rest) else None
            self._code = digest(run.repository, reviewing.pull.number, sorted(one.digest for one in self.rest), opaque)[
                :20
            ]
            reviewing = replace(reviewing, reviews=tuple(self._by_code(reviewing)))
        unruled = [one for one in self.rest if self._entries[one.digest].outcome == "reported"]
        anyone = Rule(REST_RULE, When(), Require(policy.default_approvers))
        for items, rules in (
            ([one for one in self.rest if self._entries[one.digest].outcome != "reported"], policy.rules),
            (unruled, (anyone,)),
        ):
            decision = self._decide(items, replace(policy, rules=rules), reviewing)
            self._requirements += decision.requirements
            for entry in entries(decision):
                if entry.outcome == "approved" and reviewing:
                    self._entries[entry.digest] = replace(entry, basis_pull_request=reviewing.pull.number)
                else:
                    self._entries[entry.digest] = replace(entry, outcome="not_covered")
        self.rest = [one for one in self.rest if self._entries[one.digest].outcome == "not_covered"]

    def result(self, override: str | None = None) -> VerifyResult:
        """An override lets the rest through, but no block."""
        own, rest = self.own, {one.digest for one in self.rest}
        enforced: Outcome = "block" if own.blocks else "needs_approval" if rest and not override else "pass"
        word = "overridden" if override and not own.blocks else "not_covered"
        open_resources = {(one.stack, one.address) for one in self.rest}
        return VerifyResult(
            outcome="pass" if own.mode == "advisory" and own.outcome == "pass" else enforced,
            enforced=enforced,
            stack=self._report.stacks[0].name,
            run=own.run,
            items=tuple(
                replace(entry, outcome=word if key in rest else entry.outcome, digest=self._blind_digests.get(key, key))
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
        """The check had another stack's plan, which marked a value of these. This plan alone would show it."""
        hidden: dict[str, Item] = {one.digest: blinded(one) for one in items}
        self.rest = [hidden.get(one.digest, one) for one in self.rest]
        for key, item in hidden.items():
            shown = entry_of(item)
            self._entries[key] = replace(self._entries[key], values=shown.values, summary=shown.summary)
            self._blind_digests[key] = blind_digest(item)

    def _reverts_to_retry(self, cover: EarlierDecision, passed: Mapping[str, Logins]) -> dict[str, Logins]:
        """Drift that a failed apply was to undo is absorbed drift by now, and the same change still undoes it."""
        decided = {
            entry.id: entry for entry in cover.recorded if entry.kind == "drift" and entry.effect not in LEFT_IN_PLACE
        }
        changed = {change.address for change in self._report.changes if change.digest in passed}
        found = {}
        for one in self.rest:
            if isinstance(one, Finding) and one.absorbs and one.address in changed:
                undone = all(part.effect not in LEFT_IN_PLACE for part in one.attributes)
                ids = set(one.absorbs[0]).intersection(*one.absorbs, decided)
                if undone and ids:
                    found[one.digest] = _own_approvers(decided[min(ids)])
        return found

    def _is_lost(self, item: Item, overtaken: Overtaken) -> bool:
        return overtaken == "ungated" or self._entries[item.digest].outcome != "reported"

    def _by_code(self, reviewing: Reviewing) -> Iterable[Review]:
        """A comment with the code stands in for a review, and is held to the same rules on who may give one."""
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
    """Not an authorizer, and not those of another pull request."""
    borrowed = entry.outcome == "authorized" or entry.basis_pull_request is not None
    return () if borrowed else tuple(sorted({approver.login for approver in entry.approvers}))


def _needs_cover(entry: Entry) -> bool:
    # These are in every plan of the stack, and this apply does nothing about them.
    standing = (entry.kind, entry.effect) == ("absorbed", "keeps") or entry.kind == "risky_suppression"
    return entry.outcome not in ("accepted", "authorized", "blocked") and not (standing and entry.outcome == "reported")
