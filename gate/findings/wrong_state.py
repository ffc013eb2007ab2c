"""Notices a plan that was made against an empty state, or another stack's, as in the wrong workspace or account."""

from gate.findings.identities import Identities, is_another_state, is_stand_in
from gate.model.digest import digest
from gate.model.plan import Plan
from gate.model.report import Finding
from gate.model.source import Source


def wrong_state(stack: str, plan: Plan, base: Source | None, held: Identities, *, was_applied: bool) -> Finding | None:
    """Gives the finding for a state that cannot be this stack's.

    `held` are some of the objects that its last confirmed apply left, and `was_applied` says that it has had objects.
    """
    if plan.state_is_empty:
        created = [row for row in plan.changes if row.action == "create" and not row.imported]
        if held or (created and was_applied):
            return _finding(stack, "the state is empty, although the ledger knows of objects in this stack")
        if base and any(base.block(name) for name in {row.block for row in created}):
            return _finding(stack, "the state is empty, although the base branch already has this code")
        return None
    if is_another_state(held, plan) if held else was_applied and _starts_afresh(plan):
        return _finding(stack, "the state does not hold the objects that the ledger knows in this stack", "other")
    return None


def _starts_afresh(plan: Plan) -> bool:
    """It creates real objects, and has none yet."""
    real = [row for row in (*plan.changes, *plan.drift) if not is_stand_in(row.type)]
    return bool(real) and all(row.action == "create" for row in real)


def _finding(stack: str, observed: str, *variant: str) -> Finding:
    return Finding(
        id=digest(stack, "empty_state")[:12],
        stack=stack,
        kind="empty_state",
        address="the state",
        type="",
        severity="high",
        summary=f"{observed}: the workspace{', the account' if variant else ''} or the backend may be wrong",
        digest=digest(stack, "empty_state", *variant),
    )
