"""The smallest unit of difference."""

from collections.abc import Hashable
from typing import Any

from msgspec import Struct

from gate.model.paths import Names
from gate.model.terms import Severity, at_least


class Part(Struct, frozen=True):
    """A difference at one path inside the JSON or YAML that a string holds."""

    # The path starts at the top of the document.
    path: str
    names: Names
    edit: "Edit"
    # All that is at the path, before and after. The edit of a list has only one entry.
    sides: tuple[Any, Any]
    is_control: bool = False
    # It is in a block such as {name = "password", value = ...}.
    named_secret: bool = False
    # It is not known until the apply, and could be critical.
    unsure: bool = False


class Edit(Struct, frozen=True, eq=False):
    """A value replaced, or one entry of a collection added (no `old`) or removed (no `new`).

    It is equal only to itself, so that it can be part of a key. To compare two edits, use their `key`.
    """

    old: Any
    new: Any
    phrase: str
    # What the old and the new are, whatever their spelling.
    key: tuple[Hashable, Hashable]
    severity: Severity = "medium"
    entry: bool = False
    parts: tuple[Part, ...] = ()

    @property
    def weakens(self) -> bool:
        return at_least(self.severity, "high")

    @property
    def only_describes(self) -> bool:
        """Whether only the description of an entry, such as a network rule, has changed."""
        return self.entry and self.severity == "low" and None not in (self.old, self.new)


def added(text: str, key: Hashable, severity: Severity) -> Edit:
    """Return the edit for an entry that a collection gained."""
    return Edit(None, text, f"{text} added", (None, key), severity, entry=True)


def removed(text: str, key: Hashable, severity: Severity) -> Edit:
    """Return the edit for an entry that a collection lost."""
    return Edit(text, None, f"{text} removed", (key, None), severity, entry=True)
