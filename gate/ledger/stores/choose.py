"""Chooses the store that --ledger, or the policy's ledger.store, names."""

import re
from collections.abc import Mapping
from pathlib import Path

from gate.ledger.errors import LedgerError
from gate.ledger.stores.interface import Store
from gate.model.policy import LedgerSettings
from gate.model.urls import may_hold_credential


def is_folder(where: str) -> bool:
    return not where.startswith(("git:", "s3:"))


def is_mistyped_url(where: str) -> bool:
    """Return whether a name that is neither a git nor an S3 ledger looks like a URL or holds a credential.

    If it were taken for a folder, it would be shown in messages and comments.
    """
    url = re.match(r"[\w+:.-]+://|[\w.-]+@[\w.-]+:", where)
    return bool(url) or (not where.startswith("/") and may_hold_credential(where))


def open_store(where: str, settings: LedgerSettings, checkout: Path, environ: Mapping[str, str]) -> Store:
    """Return the store that `where` names. `checkout` is the repository whose remote `git:BRANCH` means."""
    if where.startswith("git:"):
        from gate.ledger.stores.git import GitStore
        from gate.ledger.stores.git_remote import find_remote

        return GitStore(find_remote(where.removeprefix("git:").strip(), checkout, environ), environ)
    if where.startswith("s3:"):
        from gate.ledger.stores.s3 import S3Store

        return S3Store(where.strip(), settings)
    if is_mistyped_url(where) or "\0" in where:
        raise LedgerError("a ledger is a folder, git:BRANCH, git:URL#BRANCH or s3://BUCKET/PREFIX. Name one of these.")
    from gate.ledger.stores.folder import FolderStore

    return FolderStore(Path(where))
