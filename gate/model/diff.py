"""What a plan changes, attribute by attribute and masked. It is for people to read: no decision or digest uses it."""

from typing import Literal

from msgspec import Struct

from gate.model.terms import Action

# What is done to a resource, or "output" for a change to the root module's outputs.
Doing = Action | Literal["output"]

# The order in which changes are shown, and in which they are given room: the worst first.
WORST_FIRST: tuple[Doing, ...] = (
    "delete",
    "replace",
    "forget",
    "invoke",
    "update",
    "create",
    "import",
    "move",
    "output",
)


class Line(Struct, frozen=True, omit_defaults=True):
    """One value before and after the apply, each as the text that is shown. None stands for no value."""

    path: str
    old: str | None = None
    new: str | None = None
    # The texts are one entry of what is at the path, such as a rule, a statement or a line of a script.
    entry: bool = False
    forces_replacement: bool = False


class Diff(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The lines of one planned change, or of several that have the same lines."""

    stack: str
    action: Doing
    addresses: tuple[str, ...] = ()
    lines: tuple[Line, ...] = ()
    # The paths that the apply fills in.
    unknown: tuple[str, ...] = ()
    # The documents that the apply writes again, with the meaning that they have now.
    rewritten: tuple[str, ...] = ()
    # The attributes that force a replacement.
    forced_by: tuple[str, ...] = ()
    # Why else the resource is deleted or replaced, in the gate's own words.
    reason: str | None = None
    # The new object is made before the old one is deleted.
    creates_first: bool = False
    moved_from: str | None = None
    # What an import names, which is its id or its identity.
    imported_from: str | None = None
