"""The checks of the signing key and of the ledger."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from gate.app.doctor.checks import checking
from gate.app.doctor.interface import ForgeChecks
from gate.app.doctor.jobs import KEY, GateJob, unreachable
from gate.app.ledger.open import Ledger, open_ledger
from gate.app.run_context import RunContext
from gate.app.signing import listed_keys, signing_key
from gate.ledger.audit import audit
from gate.ledger.chain import Chain
from gate.ledger.errors import DamagedLedgerError, LedgerError, MissingLedgerError
from gate.ledger.stores.choose import is_folder
from gate.model.checkup import Check, failed, ok, unchecked
from gate.model.errors import GateError
from gate.model.phrases import count
from gate.model.policy import Policy

_ADD_ONE = "Run `gate init --ledger`, and follow its steps."


def own_branch(store: str | None) -> str | None:
    """Return the ledger's branch, if it is one of the repository itself."""
    found = re.fullmatch(r"git:([^#]+)", store or "")
    return found[1].strip() if found else None


class LedgerChecks:
    """Whether the jobs get a key that the policy trusts, and whether the ledger is there, intact and protected."""

    def __init__(self, policy: Policy, forge: ForgeChecks, root: Path, context: RunContext) -> None:
        self._policy, self._forge, self._root, self._context = policy, forge, root, context

    @checking("the key")
    def key(self) -> Iterator[Check]:
        signing = [job for job in self._forge.jobs if job.signs]
        given = {job.name: self._forge.secret(job, KEY) for job in signing}
        if not (self._policy.ledger.keys or any(given.values())):
            if self._stores():
                yield failed(
                    "The ledger has no key, so anyone who can write to its store can add records that are believed.",
                    f"Make a key, give it to the jobs as {KEY}, and list its public half under `ledger.keys`.",
                )
            else:
                yield ok("No key is set, and without a ledger none is needed.")
            return
        for job in signing:
            variable = given[job.name]
            if variable is None or variable.is_file:
                yield failed(f"{KEY} does not reach {job}.", self._forge.secret_fix(job, KEY))
                continue
            yield from unreachable(variable, job)
            if not variable.masked and not (variable.value or "").startswith("awskms:"):
                yield failed(f"{KEY} is not masked, so a job's log can show it.", self._forge.secret_fix(job, KEY))
            yield from self._is_trusted(variable.value, self._forge.secret_fix(job, KEY))
        if any(job.environment and "decide" in job.commands and not job.for_pulls for job in signing):
            yield from self._kept_from_pulls(next(job for job in signing if job.environment))

    @checking("the ledger")
    def ledger(self) -> Iterator[Check]:
        stores = self._stores()
        if not stores and any("authorize" in job.commands for job in self._forge.jobs):
            yield failed("The emergency form has no ledger to write to.", _ADD_ONE)
        elif not stores:
            yield ok("The policy names no ledger, which is optional.")
        for store in stores:
            yield from self._store(store)
            if branch := own_branch(store):
                yield from self._forge.ledger_branch(branch)
            elif not is_folder(store):
                fix = "See that it is protected as docs/ledger-stores.md says."
                yield unchecked("who can rewrite the ledger", "it is kept outside this repository", fix)

    def _stores(self) -> list[str]:
        try:
            named = [job.options.get("ledger") or self._policy.ledger.store for job in self._forge.jobs if job.signs]
        except GateError:
            # The checks of the pipeline say why it cannot be read.
            named = []
        return list(dict.fromkeys(filter(None, named or [self._policy.ledger.store])))

    def _opened(self, store: str) -> Ledger:
        if "$" in store or is_folder(store):
            raise GateError("only the job itself can tell what is in that folder, or what that name stands for")
        ledger = open_ledger(store, self._policy, self._root, self._context)
        assert ledger
        return ledger

    @checking("the ledger's records")
    def _store(self, store: str) -> Iterator[Check]:
        ledger, inspect = self._opened(store), "Run `gate ledger verify` to see what happened, and restore the ledger."
        try:
            found = audit(ledger.store, listed_keys(self._policy))
        except MissingLedgerError:
            start = f"With {KEY} set, run `gate ledger init`. If there was a ledger, restore it instead."
            yield failed(f"There is no ledger in {ledger.store.name}.", start)
        except DamagedLedgerError as error:
            yield failed(f"The ledger is damaged: {error}", inspect)
        else:
            if found.intact:
                yield ok(f"The ledger is intact, and has {count(found.records, 'record')}.")
            else:
                yield failed(f"The ledger has {count(len(found.faults), 'fault')}: {found.faults[0].detail}", inspect)

    @checking("whether the policy trusts the key")
    def _is_trusted(self, value: str | None, fix: str) -> Iterator[Check]:
        listed = listed_keys(self._policy)
        if value is None and not listed:
            yield ok(f"The jobs get {KEY}.")
        elif value is None:
            yield self._has_signed()
        else:
            try:
                public = signing_key(value).public
            except LedgerError:
                raise
            except GateError as error:
                yield failed(str(error), fix)
                return
            if listed and public not in listed:
                text = f"{KEY} is none of the keys under `ledger.keys`, so what it signs is not believed."
                yield failed(text, f"List its public half there, or use the right key. {fix}")
            else:
                yield ok(f"The jobs get {KEY}{', and the policy trusts it' if listed else ''}.")

    def _has_signed(self) -> Check:
        """Judge a key that the forge does not show by the ledger's newest record."""
        for store in self._stores()[:1]:
            ledger = self._opened(store)
            newest = Chain(ledger.store, None, listed_keys(self._policy)).latest()[-1:]
            if newest and newest[0].job.forge and newest[0].number == ledger.store.last():
                return ok(f"The jobs get {KEY}, and a key that the policy trusts signed the newest record.")
        because = "the forge shows it to nobody, and the newest record is not one that a job signed with a trusted key"
        return unchecked(f"that {KEY} is the policy's key", because, "Run this again after the gate's next run.")

    @checking("whether a pull request can read the key")
    def _kept_from_pulls(self, job: GateJob) -> Iterator[Check]:
        if self._forge.secret(replace(job, environment=None), KEY):
            yield failed(
                f"{KEY} is also a secret of the repository or the organization, so any pull request can read it.",
                "Delete it there, and keep it only in the gate's environments.",
            )
