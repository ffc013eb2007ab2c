"""Reads approvals from comments, and creates a comment without doubling it, on any forge."""

import re
from collections.abc import Callable
from datetime import datetime

from msgspec import Struct

from gate.forge.interface import ForgeError, ReadOnlyError
from gate.model.review import Review

_PLAIN = re.compile(r"gate approve(?::(.*))?", re.IGNORECASE | re.DOTALL)
_WITH_CODE = re.compile(r"([`\s]*+)gate\s++approve[`\s]++([0-9a-f]{20})([`\s]*+)(?::(.*))?", re.IGNORECASE | re.DOTALL)


class Stated(Struct, frozen=True):
    """What a `gate approve` comment gives: a reason and a code, either of which may be empty."""

    reason: str
    code: str = ""

    def review(self, login: str, person: bool, time: datetime, name: str = "") -> Review:
        return Review(login, person, "approved", time, self.reason, by_comment=True, name=name, code=self.code)


def approval_in(comment: str) -> Stated | None:
    """Return the approval that a comment gives, or None unless the whole comment is one."""
    if found := _WITH_CODE.fullmatch(comment):
        opening, code, closing, reason = found.groups("")
        # Backticks around the whole line close after the reason.
        ticks = "" if "`" in closing else opening.strip()
        return Stated(reason.strip().removesuffix(ticks).strip(), code.lower())
    found = _PLAIN.fullmatch(comment.strip())
    return Stated((found[1] or "").strip()) if found else None


def create_once(create: Callable[[], str], written: Callable[[], list[int]], edit: Callable[[int], str]) -> str:
    """Create a comment, and return its address.

    If that fails, edit the comment that `written` finds, and create it again only if there is none.
    """
    try:
        return create()
    except ReadOnlyError:
        raise
    except ForgeError:
        # It may have been written all the same, and a blind retry would make a second comment.
        ids = written()
        return edit(ids[0]) if ids else create()
