"""What a check is asked to do."""

from pathlib import Path

from msgspec import Struct

from gate.model.report import Report
from gate.render.formats import BUNDLE


class Vouched(Struct, frozen=True):
    """A kept report, and the digest of its file, which the gate's comment has."""

    report: Report
    digest: str


class Request(Struct, frozen=True, kw_only=True):
    """The arguments of `gate check` or `gate decide`."""

    # Plans, or with `stored`, reports.
    inputs: tuple[Path, ...]
    stored: bool = False
    policy: Path | None = None
    source: Path | None = None
    stack: str | None = None
    audit_log: tuple[str, ...] = ()
    live: str | None = None
    key: str = ""
    # None when the caller does not say which stacks there should be.
    expected: tuple[str, ...] | None = None
    publish: bool = True
    # One job of many: it reads no reviews, which saves most of its calls.
    report_only: bool = False
    explain: bool = False
    outputs: tuple[tuple[str, Path], ...] = ()
    ledger: str | None = None
    # Where to keep the report, so that a review can decide on it again.
    keep: Path | None = None
    # With `stored` and no inputs: such a report, already found to be the one that was last published.
    kept: Vouched | None = None

    @property
    def wants_bundle(self) -> bool:
        return any(format == BUNDLE for format, _ in self.outputs)
