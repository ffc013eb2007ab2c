"""`gate log`: the ledger's records, and among them the changes that reached the branch without a passing gate."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from pathlib import Path

from msgspec import Struct

from gate.app import clock
from gate.app.ledger.open import open_ledger
from gate.app.policy.files import working_policy
from gate.app.progress import progress
from gate.app.run_context import RunContext
from gate.forge.detect import FORGES
from gate.forge.interface import ForgeError
from gate.model.change import Change, best_accounts
from gate.model.errors import GateError
from gate.model.history import MERGE, Listing, LogFilter, Logged
from gate.model.policy import Policy

# How far back the forge is asked, unless --since says.
_LOOKS_BACK = timedelta(days=90)


class LogRequest(Struct, frozen=True, kw_only=True):
    """Where `gate log` looks."""

    ledger: str | None = None
    policy: Path | None = None
    rebuild: bool = False
    repo: str | None = None
    forge: str | None = None
    branch: str | None = None
    accounts: tuple[str, ...] = ()


def search(request: LogRequest, query: LogFilter, limit: int | None, context: RunContext) -> Listing:
    """Return the newest `limit` rows of records, and as many changes. Without a ledger, every change is listed."""
    root = context.root()
    policy = working_policy(root, request.policy)
    ledger = open_ledger(request.ledger, policy, root, context)
    asks_the_forge = bool(request.repo or context.repository_name) and (
        bool(request.repo) or any(context.environ.get(forge.TOKEN) for forge in FORGES.values())
    )
    if ledger is None:
        if not (asks_the_forge and query.wants_changes):
            raise GateError(
                "no ledger is named. Give --ledger, or set ledger.store in the policy. Without one, --repo lists what "
                "was merged and pushed, but not its resources, rules or applies."
            )
        name, changes = _from_the_forge(request, query, None, policy, context)
        return _listing((), False, changes, name, query, limit)
    index, everything = ledger.index(), query.kind == MERGE
    index.update(afresh=request.rebuild)
    records, more = index.find(query, limit)
    only_ungated = not (everything or asks_the_forge)
    forge, changes = None, index.changes(query.since, only_ungated=only_ungated) if query.wants_changes else []
    if query.wants_changes and asks_the_forge:
        try:
            forge, asked = _from_the_forge(request, query, index.started_at(), policy, context)
            changes += asked
        except ForgeError as error:
            if request.repo:
                raise
            progress(f"Note: only the merges and pushes that an apply recorded are listed, because {error}")
    changes = [change for change in best_accounts(changes) if everything or change.ungated]
    return _listing(records, more, changes, forge, query, limit)


def _from_the_forge(
    request: LogRequest, query: LogFilter, started_at: datetime | None, policy: Policy, context: RunContext
) -> tuple[str, list[Change]]:
    """Return the forge's name, and the branch's changes in the period, oldest first."""
    # Imported here, because a search of the ledger alone needs none of it.
    from gate.app.pulls.branch import Branch
    from gate.app.pulls.changes import Changes

    repository = context.open_repository(request.repo, request.forge)
    branch = Branch(repository, request.branch or repository.history.default_branch())
    earliest = (query.before or clock.now()) - _LOOKS_BACK
    # What was there when the ledger began is no bypass.
    since = query.since or max(earliest, started_at + timedelta(microseconds=1) if started_at else earliest)
    if since == earliest:
        progress(f"Note: the forge was asked about {_LOOKS_BACK.days} days. For earlier merges, give --since.")
    found = Changes(branch, request.accounts, context.signer(policy)).in_period(since, query.before)
    return repository.forge, [gated.change for gated in reversed(found)]


def _listing(
    records: Iterable[Logged], more: bool, changes: list[Change], forge: str | None, query: LogFilter, limit: int | None
) -> Listing:
    ordered = sorted(
        filter(query.selects, changes), key=lambda change: change.merged_at.timestamp() if change.merged_at else 0
    )
    shown = ordered[-limit:] if limit else ordered
    return Listing(records, tuple(shown), more or len(shown) < len(ordered), forge)
