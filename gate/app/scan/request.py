"""What a scan is asked to do."""

from datetime import timedelta
from pathlib import Path

from msgspec import Struct


class ScanRequest(Struct, frozen=True, kw_only=True):
    """The arguments of `gate scan`."""

    inputs: tuple[Path, ...]
    out: Path
    policy: Path | None = None
    source: Path | None = None
    stack: str | None = None
    audit_log: tuple[str, ...] = ()
    live: str | None = None
    ledger: str | None = None
    inventory: str | None = None
    expected: tuple[str, ...] | None = None
    every: timedelta | None = None
    pipeline_roles: tuple[str, ...] = ()
    publish: bool = True
    pull_requests: bool = False
