"""Whether one entry of a grant, such as a role, a member or an origin, is no wider than another."""

import re
from collections.abc import Sequence
from typing import Any

from gate.findings.compare.ip_ranges import contains, span
from gate.findings.compare.values import is_empty
from gate.model.holes import has_hole
from gate.model.paths import matches

# Each of these holds every other entry of its kind, except those before it.
_EVERYTHING = (
    ("allusers", "allauthenticatedusers"),
    ("roles/owner",),
    ("owner",),
    ("cluster-admin",),
    ("root",),
    ("all",),
    ("*auth/cloud-platform",),
    ("cloud-platform",),
    ("*-compute@developer.gserviceaccount.com",),
    ("arn:*:iam::aws:policy/administratoraccess",),
)
# Widest first.
_LADDERS = (
    ("public-read-write", "public-read", "authenticated-read"),
    ("contributor", "reader"),
    ("admin", "edit", "view"),
    ("admin", "maintain", "push", "triage", "pull"),
    ("full_control", "write", "read"),
    ("writer", "reader"),
    ("roles/editor", "roles/viewer", "roles/browser"),
)
_LEVELS = (
    r"(owner|admin|fullaccess|contributor|editor|writer|developer|creator|user|invoker|readonlyaccess|reader|viewer)"
)
_LEVELLED = re.compile(rf"(.+?){_LEVELS}")
_READS = ("readonlyaccess", "reader", "viewer")
_OWNS = ("owner", "admin", "fullaccess")
# These can do, or can act as someone who can do, everything but change who has access and read secrets.
_EDITORS = ("roles/editor", "contributor", "roles/iam.serviceaccountuser", "roles/iam.serviceaccounttokencreator")
_ABOVE_EDITOR = ("*admin*", "*owner*", "*iam*", "*access*", "*/roles/*", "*secret*", "*crypt*", "*key*", "* data *")


_MOST_COMPARED = 200


def is_within(entry: Any, held: Sequence[Any]) -> bool:
    """Whether one of the entries that were already there gives all that this one does."""
    return any(_holds(wide, entry) for wide in held[:_MOST_COMPARED])


def _holds(wide: Any, narrow: Any) -> bool:
    """Return whether the entry `wide` gives all that `narrow` does."""
    if isinstance(wide, dict) and isinstance(narrow, dict):
        return all(_field_holds(wide.get(key), narrow.get(key)) for key in wide.keys() | narrow.keys())
    if not isinstance(wide, str) or not isinstance(narrow, str) or has_hole(narrow):
        return False
    # Text with one entry to a line, such as a list of SSH keys.
    if "\n" in wide and set(narrow.splitlines()) <= set(wide.splitlines()):
        return True
    if "*" in wide and matches(narrow, [wide]):
        return True
    if wide.startswith("/") and narrow.startswith(wide.rstrip("/") + "/") and ".." not in narrow:
        return True
    if (outer := span(wide)) and (inner := span(narrow)):
        return contains([outer], inner)
    return wide != narrow and _outranks(wide.lower(), narrow.lower())


def _field_holds(wide: Any, narrow: Any) -> bool:
    """Return whether one field of an entry gives all that the same field of another does.

    An empty field may be no limit at all, so it is within nothing but another empty one.
    """
    if wide == narrow or (is_empty(wide) and is_empty(narrow)):
        return True
    if isinstance(wide, list) and isinstance(narrow, list):
        return bool(narrow) and all(item in wide or is_within(item, wide) for item in narrow)
    return _holds(wide, narrow)


def _outranks(wide: str, narrow: str) -> bool:
    """Return whether the role or member `wide` is known, by its name, to include `narrow`."""
    for ladder in _EVERYTHING:
        if ranks := [rank for rank, pattern in enumerate(ladder) if matches(wide, [pattern])]:
            return not matches(narrow, ladder[: ranks[0]])
    if any(wide in ladder and narrow in ladder[ladder.index(wide) :] for ladder in _LADDERS):
        return True
    if wide in _EDITORS:
        return not matches(narrow, _ABOVE_EDITOR)
    # Roles of one service, such as roles/storage.admin and roles/storage.objectViewer.
    outer, inner = _LEVELLED.fullmatch(wide), _LEVELLED.fullmatch(narrow)
    if outer and outer[2] in _OWNS and outer[1].endswith(".") and narrow.startswith(outer[1]):
        return True
    if not outer or not inner or outer[1] != inner[1]:
        return False
    return inner[2] not in _OWNS and (
        outer[2] in _OWNS or (inner[2] in _READS and outer[2] not in ("creator", "invoker"))
    )
