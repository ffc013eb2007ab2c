"""Which ledger a command means, and the chain on it."""

from functools import partial
from pathlib import Path

from msgspec import Struct

from gate.app.policy.files import working_policy
from gate.app.run_context import RunContext
from gate.app.signing import listed_keys
from gate.ledger.bundle import Timestamper
from gate.ledger.chain import Chain
from gate.ledger.index import Index
from gate.ledger.stores.choose import is_folder, is_mistyped_url, open_store
from gate.ledger.stores.interface import Store
from gate.model.errors import GateError
from gate.model.policy import Policy


class Ledger(Struct, frozen=True):
    """A ledger's store, with the policy and the keys under which it is read."""

    store: Store
    policy: Policy
    context: RunContext

    def chain(self) -> Chain:
        return Chain(self.store, self.context.signing_key, listed_keys(self.policy), timestamper(self.policy))

    def index(self) -> Index:
        return Index(self.store, self.context.cache_folder, self.trusted_keys())

    def trusted_keys(self) -> list[str]:
        key = self.context.signing_key
        return [*listed_keys(self.policy), *([key.public] if key else [])]


def timestamper(policy: Policy) -> Timestamper | None:
    """Return what gets a timestamp for a record, if the policy names an authority."""
    if not policy.ledger.timestamp_url:
        return None
    from gate.ledger.timestamp import timestamp

    return partial(timestamp, policy.ledger.timestamp_url)


def open_ledger(given: str | None, policy: Policy, root: Path, context: RunContext) -> Ledger | None:
    """Open the ledger that `--ledger` gives, or else the policy's. A folder in the policy is relative to `root`."""
    listed = policy.ledger.store
    where = given or (str(root / listed) if listed and is_folder(listed) and not is_mistyped_url(listed) else listed)
    return Ledger(open_store(where, policy.ledger, root, context.environ), policy, context) if where else None


def ledger_in_reach(given: str | None, policy: Policy, root: Path, context: RunContext) -> Ledger | None:
    """Open the ledger for a check or a scan. Locally, one that needs a network is used only if it is given."""
    wanted = given or context.provenance.forge or is_folder(policy.ledger.store or "")
    return open_ledger(given, policy, root, context) if wanted else None


def required_ledger(given: str | None, policy_file: Path | None, context: RunContext) -> Ledger:
    """Open the ledger for a command that cannot work without one, under the working copy's policy."""
    root = context.root()
    policy = working_policy(root, policy_file)
    if ledger := open_ledger(given, policy, root, context):
        return ledger
    raise GateError("no ledger is named. Give --ledger, or set ledger.store in the policy.")
