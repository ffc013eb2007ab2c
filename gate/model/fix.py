"""What `gate fix` makes of findings."""

from typing import Literal

from msgspec import Struct

from gate.model.source import Location


class Refusal(Struct, frozen=True):
    """Why a finding, or a part of one, is left for a person, and where to edit. The reason quotes no value."""

    reason: str
    location: Location | None = None


class Fix(Struct, frozen=True):
    """What became of one finding."""

    finding: str
    address: str
    # What the new code does, or that none is needed. It is None if all of the finding is left for a person.
    action: Literal["codifies", "mends", "adopts", "reverts", "nothing"] | None
    refusals: tuple[Refusal, ...] = ()
    # What a person has to do after the next apply, such as the second step of a revert.
    afterwards: tuple[str, ...] = ()
    # No code could declare any of the drift, so a person could write no more than the gate did.
    undeclarable: bool = False


class Patch(Struct, frozen=True):
    """A unified diff that may be shown anywhere."""

    text: str = ""
    # A changed line holds a secret and is hidden, so the diff can be read and not applied.
    hides_lines: bool = False
    # A secret stands beside a changed line, so some hunk has no context, and `git apply` needs --unidiff-zero.
    lacks_context: bool = False


class FixCommand(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The arguments of `gate fix`. They are kept apart, so that no stored report can put its own words in a shell."""

    # None where the reader does not have the file. `gate plan` then makes it, for the stack that `planned` names.
    plan: str | None = None
    planned: str | None = None
    only: tuple[str, ...]
    revert: bool = False
    source: str | None = None
    stack: str | None = None
    policy: str | None = None
    var_files: tuple[str, ...] = ()


class Offer(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The fix that a check offers for a finding, or for several that are fixed together."""

    stack: str
    findings: tuple[str, ...]
    # None if there is no fix, and the refusals say why. Drift has such an offer only if no code could declare it.
    command: FixCommand | None = None
    # Its text is empty if it is too long to keep.
    patch: Patch = Patch()
    refusals: tuple[Refusal, ...] = ()
    afterwards: tuple[str, ...] = ()
