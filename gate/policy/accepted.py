"""Reads the acceptance file, and adds entries to it."""

import json
import re

from gate.model.errors import GateError, InvalidFileError
from gate.model.limits import OversizedError
from gate.model.policy import Acceptance
from gate.policy.document import Document
from gate.policy.schema import AcceptedFile


def load_acceptances(file: str, data: bytes) -> tuple[Acceptance, ...]:
    entries = Document(file, data).validate(AcceptedFile).accepted
    return tuple(Acceptance(entry.id, entry.owner, entry.reason, entry.until) for entry in entries)


def with_acceptance(file: str, data: bytes | None, new: Acceptance) -> bytes:
    """Return the file's content with an entry appended. Its comments and layout stay as they are."""
    data = data or b"version: 1\n"
    before = load_acceptances(file, data)
    # A JSON string is a YAML string.
    owner, reason = (json.dumps(text, ensure_ascii=False) for text in (new.owner, new.reason))
    lines = [f"- id: {new.id}", f"  owner: {owner}", f"  reason: {reason}", f"  until: {new.until}"]
    listed = re.search(rb"^( *)- ", data, re.MULTILINE)
    added = [(listed[1].decode() if listed else "  ") + line for line in lines]
    if not before:
        data = re.sub(rb"^accepted: *(\[ *\])? *\r?$\n?", b"", data, flags=re.MULTILINE)
        added.insert(0, "accepted:")
    newline = "\r\n" if b"\r\n" in data else "\n"
    result = data.rstrip(b"\r\n") + "".join(newline + line for line in [*added, ""]).encode()
    try:
        if load_acceptances(file, result) == (*before, new):
            return result
    except OversizedError:
        raise GateError(f"{file} has no room for another entry. Remove those that have run out.") from None
    except InvalidFileError:
        pass
    entry = f"{{id: {new.id}, owner: {owner}, reason: {reason}, until: {new.until}}}"
    raise GateError(f"{file} does not end with a plain `accepted` list, so it was left alone. Add this to it: {entry}")
