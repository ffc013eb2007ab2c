"""Reads and writes the hidden lines in which a comment notes the applies of its pull request.

They follow the comment's first line, one for each stack. Each is signed by itself, so that a job can add its own and
leave the state and the other stacks' lines as they are.
"""

import base64
import binascii
import re
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gate.forge.interface import Comment
from gate.forge.state import Signer
from gate.model.standing import Apply

# Starts a comment that holds nothing but applies, where the job may not edit the gate's own or there is none.
APART = "<!-- drift-gate-applies -->"

_LINE = re.compile(r"<!-- drift-gate-apply ([A-Za-z0-9+/=]+)(?: ([A-Za-z0-9+/=]+))? -->")


class _Note(Struct, frozen=True):
    version: Literal[1]
    repository: str
    number: int
    apply: Apply


def write_note(apply: Apply, repository: str, number: int, signer: Signer | None) -> str:
    data = msgspec.msgpack.encode(_Note(1, repository.lower(), number, apply))
    parts = [data, signer.sign(data)] if signer else [data]
    return f"<!-- drift-gate-apply {' '.join(base64.b64encode(part).decode() for part in parts)} -->"


def read_notes(comment: Comment | None, repository: str, number: int, signer: Signer | None) -> dict[str, Apply]:
    """Return the applies in a comment that no other account has edited, each by the line that holds it.

    With a `signer`, a line without its signature can hold a release, but cannot confirm an apply.
    """
    found = {}
    for line in comment.body.splitlines()[1:] if comment and not comment.edited_by_other else ():
        if not (parts := _LINE.fullmatch(line)):
            break
        try:
            data, signature = (base64.b64decode(part or "") for part in parts.groups())
            note = msgspec.msgpack.decode(data, type=_Note)
        except (binascii.Error, msgspec.DecodeError, UnicodeError, RecursionError):
            continue
        if (note.repository, note.number) == (repository.lower(), number):
            unproven = signer and note.apply.stage == "confirmed" and not signer.verifies(data, signature)
            found[line] = replace(note.apply, stage="applied") if unproven else note.apply
    return found
