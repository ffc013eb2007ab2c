"""What lifts the need for an approval: acceptances, authorizations and the safe list. None of them lifts a block."""

from collections.abc import Sequence

from gate.decision.acceptances import Acceptances, ApprovedElsewhere
from gate.decision.authorizations.matching import Authorizations
from gate.decision.rules import Item
from gate.decision.safe_list import SafeList
from gate.model.decision import Run
from gate.model.memory import Memory
from gate.model.policy import Policy, Require, Rule
from gate.model.report import Finding, Report


class Exemptions:
    """The exemptions that apply to one report."""

    def __init__(
        self,
        report: Report,
        policy: Policy,
        matched: Sequence[tuple[Rule, Sequence[Item]]],
        acceptances: Acceptances,
        authorizations: Authorizations,
        memory: Memory | None,
        run: Run,
    ) -> None:
        self.acceptances, self.now, self.has_ledger = acceptances, run.time, memory is not None
        self.elsewhere = ApprovedElsewhere(memory.acceptances.values() if memory else (), run)
        self.authorizations = authorizations
        due = {
            item.digest for rule, items in matched for item in items if rule.require and self._open(item, rule.require)
        }
        due -= {item.digest for rule, items in matched if rule.block for item in items}
        due -= {item.digest for _, items in matched for item in items if self.authorizations.undone(item)}
        self.safe = SafeList(report, policy, due, memory, run)

    def due(self, require: Require, items: Sequence[Item]) -> list[Item]:
        """Return the items that no exemption covers, and that so need the approvals of `require`."""
        return [item for item in items if self._open(item, require) and item.digest not in self.safe.passed]

    def _open(self, item: Item, require: Require) -> bool:
        return not isinstance(item, Finding) or not (
            self.acceptances.in_force(item) or self.elsewhere.of(item, require) or self.authorizations.let_stand(item)
        )
