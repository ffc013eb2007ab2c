"""Seals the folder of `gate audit`, and judges one. It does no I/O.

SHA256SUMS lists every other file. The manifest is a signed statement whose subject is that list, so one signature
covers the whole folder, and cosign and sha256sum can check it.
"""

import hashlib
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Literal

import msgspec
from msgspec import Struct, field

from gate.ledger.bundle import Subject, signed_statement, statement_in, unseal
from gate.ledger.keys import SigningKey
from gate.model.audit import FolderCheck, Manifest
from gate.model.phrases import count

MANIFEST, SUMS = "manifest.json", "SHA256SUMS"


class _Statement(Struct, frozen=True, rename="camel"):
    type: Literal["https://in-toto.io/Statement/v1"] = field(name="_type")
    subject: tuple[Subject]
    predicate_type: Literal["urn:drift-gate:audit:v1"]
    predicate: Manifest


def seal_folder(manifest: Manifest, digests: Mapping[str, str], key: SigningKey | None) -> dict[str, bytes]:
    """Return the two files that seal a folder, given the SHA-256 of each of its other files."""
    sums = "".join(f"{digests[path]}  {path}\n" for path in sorted(digests)).encode()
    subject = Subject(SUMS, {"sha256": hashlib.sha256(sums).hexdigest()})
    statement = _Statement("https://in-toto.io/Statement/v1", (subject,), "urn:drift-gate:audit:v1", manifest)
    return {SUMS: sums, MANIFEST: signed_statement(msgspec.json.encode(statement), key)}


def check_folder(digests: Mapping[str, str], read: Callable[[str], bytes], trusted: Collection[str]) -> FolderCheck:
    """Judge a folder by the SHA-256 of each of its files. No key is taken from the folder itself."""
    sums = read(SUMS) if SUMS in digests else b""
    manifest, fault = _manifest(read(MANIFEST) if MANIFEST in digests else None, digests.get(SUMS), trusted)
    listed = {
        path: digest for digest, path in re.findall(r"(?m)^([0-9a-f]{64})  (.+?)\r?$", sums.decode(errors="replace"))
    }
    records = [path for path in digests if path.startswith("records/") and listed.get(path) == digests[path]]
    faults = [*filter(None, [fault]), *(_differences(listed, digests) if sums else ())]
    faults += filter(None, (_record_fault(path, read(path), trusted) for path in records))
    if manifest and manifest.ledger_faults:
        faults.append(
            f"ledger: it had {count(manifest.ledger_faults, 'fault')} when the folder was made, so records may be "
            "missing from the folder. The page lists the faults."
        )
    return FolderCheck(manifest=manifest, faults=tuple(faults), files=len(digests), records=len(records))


def _manifest(data: bytes | None, sums: str | None, trusted: Collection[str]) -> tuple[Manifest | None, str | None]:
    """Return the manifest if a trusted key signed it, and the fault if it does not vouch for the list of files."""
    if data is None:
        return None, f"removed: {MANIFEST}, without which nothing vouches for the files."
    if (found := statement_in(data, trusted)) is None:
        return None, f"edited: {MANIFEST} is not as the gate writes it."
    if not found.signed:
        return None, (
            f"unsigned: {MANIFEST} has no signature, so anyone could have edited the rows and listed the files again. "
            "Ask for a folder that was made with GATE_SIGNING_KEY set."
        )
    if not found.trusted:
        return None, (
            f"not trusted: none of the given keys signed {MANIFEST} as it is now. It was edited or made again, or the "
            "key is the wrong one."
        )
    try:
        statement = msgspec.json.decode(found.payload, type=_Statement)
    except msgspec.DecodeError:
        return None, f"unreadable: {MANIFEST} is no audit's manifest, or is of a later format than this gate reads."
    if statement.subject[0].digest != {"sha256": sums}:
        return statement.predicate, f"edited: {SUMS} is not the list that was signed." if sums else f"removed: {SUMS}"
    return statement.predicate, None


def _differences(listed: Mapping[str, str], digests: Mapping[str, str]) -> Iterator[str]:
    for path in sorted({*listed, *digests} - {MANIFEST, SUMS}):
        if listed.get(path) != digests.get(path):
            yield f"{'added' if path not in listed else 'removed' if path not in digests else 'edited'}: {path}"


def _record_fault(path: str, data: bytes, trusted: Collection[str]) -> str | None:
    sealed = unseal(data)
    if flaw := sealed.flaw() if sealed else "it holds no record that this gate reads.":
        return f"edited: {path}: {flaw}"
    if sealed and sealed.record.public_key not in trusted:
        if not sealed.record.signed:
            return f"unsigned: {path}"
        return f"not trusted: another key signed {path}. If the key was rotated, give each one with --key."
    return None
