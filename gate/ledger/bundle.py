"""Turns a record into a file, and back.

The file is an in-toto statement, in a DSSE envelope, in a Sigstore bundle, on one line.
"""

import hashlib
from collections.abc import Callable, Collection
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from gate.ledger.errors import LedgerError
from gate.ledger.keys import SigningKey, key_hint, signed_by
from gate.model.record import Head, Link, Record

# Takes a signature, and returns the authority's whole reply.
Timestamper = Callable[[bytes], bytes]

# cosign refuses a statement with more.
MOST_SUBJECTS = 1024


class Subject(Struct, frozen=True):
    """Something that a record is about, with its digest: the record's own id, a commit, a stack's plan or a file."""

    name: str
    digest: dict[str, str]


class Statement(Struct, frozen=True, rename="camel"):
    """The in-toto statement that holds a record as its predicate."""

    type: Literal["https://in-toto.io/Statement/v1"] = field(name="_type")
    subject: tuple[Subject, ...]
    predicate_type: Literal["urn:drift-gate:record:v1"]
    predicate: Record


class _Signature(Struct):
    # With a keyid, cosign refuses the bundle.
    sig: bytes


class _Envelope(Struct, rename="camel"):
    payload: bytes
    payload_type: Literal["application/vnd.in-toto+json"]
    signatures: tuple[_Signature, ...]

    def signed_bytes(self) -> bytes:
        type = self.payload_type.encode()
        return b"DSSEv1 %d %b %d %b" % (len(type), type, len(self.payload), self.payload)


class _Key(Struct):
    hint: str


class _Timestamp(Struct, rename="camel"):
    signed_timestamp: bytes


class _Timestamps(Struct):
    listed: tuple[_Timestamp, ...] = field(name="rfc3161Timestamps")


class _Material(Struct, rename="camel", omit_defaults=True):
    public_key: _Key | None = None
    timestamp_verification_data: _Timestamps | None = None


class _Bundle(Struct, rename="camel"):
    media_type: Literal["application/vnd.dev.sigstore.bundle.v0.3+json"]
    verification_material: _Material
    dsse_envelope: _Envelope


class Sealed(Struct, frozen=True):
    """A record, and the file that holds it."""

    record: Record
    data: bytes
    bundle: _Bundle

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    @property
    def head(self) -> Head:
        return Head(self.record.number, self.digest)

    @property
    def link(self) -> Link:
        return Link(self.record.id, self.digest)

    @property
    def signature(self) -> bytes:
        return self.bundle.dsse_envelope.signatures[0].sig

    @property
    def timestamps(self) -> list[bytes]:
        stamps = self.bundle.verification_material.timestamp_verification_data
        return [timestamp.signed_timestamp for timestamp in stamps.listed] if stamps else []

    def flaw(self) -> str | None:
        """Return the sign, in this file alone, that it is not as `seal` made it, or None if there is none."""
        record, material = self.record, self.bundle.verification_material
        if record.signed or record.public_key or self.bundle.dsse_envelope.signatures or material != _Material():
            if not (record.signed and record.public_key and self.has_valid_signature()):
                return "its signature does not match what it says."
            if material.public_key != _Key(key_hint(record.public_key)):
                return "its key hint is not that of the key that signed it."
        if self.data != _as_file(self.bundle):
            return "its bytes are not as the gate writes them."
        return None

    def has_valid_signature(self) -> bool:
        """Return whether the key that the record itself names has signed it.

        That says nothing about whose key it is.
        """
        envelope, public = self.bundle.dsse_envelope, self.record.public_key
        if not public or len(envelope.signatures) != 1:
            return False
        return signed_by([public], envelope.signed_bytes(), self.signature)


def seal(record: Record, key: SigningKey | None, timestamper: Timestamper | None = None) -> Sealed:
    """Make the record's file. It is signed if there is a key, and timestamped if there is a timestamper too."""
    if timestamper and not key:
        raise LedgerError(
            "the policy sets ledger.timestamp_url, but there is no signature to timestamp. Set GATE_SIGNING_KEY, or "
            "take the address out of the policy."
        )
    record = replace(record, signed=key is not None, public_key=key.public if key else None)
    statement = Statement("https://in-toto.io/Statement/v1", _subjects(record), "urn:drift-gate:record:v1", record)
    bundle = _bundled(msgspec.json.encode(statement), key, timestamper)
    return Sealed(record, _as_file(bundle), bundle)


class Unwrapped(NamedTuple):
    """The statement in a file, whether it has a signature at all, and whether that is a trusted key's."""

    payload: bytes
    signed: bool
    trusted: bool


def signed_statement(payload: bytes, key: SigningKey | None) -> bytes:
    """Make the file for a statement that is no record."""
    return _as_file(_bundled(payload, key, None))


def statement_in(data: bytes, trusted: Collection[str]) -> Unwrapped | None:
    """Read a file that `signed_statement` made, or return None if its form is any other."""
    try:
        bundle = msgspec.json.decode(data, type=_Bundle)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None
    envelope = bundle.dsse_envelope
    if data != _as_file(bundle) or len(envelope.signatures) > 1:
        return None
    named = [key for key in trusted if bundle.verification_material == _Material(_Key(key_hint(key)))]
    holds = any(signed_by(named, envelope.signed_bytes(), signature.sig) for signature in envelope.signatures)
    return Unwrapped(envelope.payload, bool(envelope.signatures), holds)


def _bundled(payload: bytes, key: SigningKey | None, timestamper: Timestamper | None) -> _Bundle:
    envelope, material = _Envelope(payload, "application/vnd.in-toto+json", ()), _Material()
    if key:
        signature = key.sign(envelope.signed_bytes())
        envelope.signatures, material.public_key = (_Signature(signature),), _Key(key_hint(key.public))
        if timestamper:
            material.timestamp_verification_data = _Timestamps((_Timestamp(timestamper(signature)),))
    return _Bundle("application/vnd.dev.sigstore.bundle.v0.3+json", material, envelope)


def unseal(data: bytes) -> Sealed | None:
    """Read the record in a file, or return None if it holds none. No signature is checked."""
    try:
        bundle = msgspec.json.decode(data, type=_Bundle)
        return Sealed(msgspec.json.decode(bundle.dsse_envelope.payload, type=Statement).predicate, data, bundle)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None


def statement_schema() -> dict[str, Any]:
    """Return the JSON Schema of a record's statement, as `gate ledger schema` prints it."""
    # msgspec cannot write a Raw default into a schema.
    record = msgspec.defstruct("Record", [("memory", Any, None)], bases=(Record,), kw_only=True)
    statement = msgspec.defstruct("Statement", [("predicate", record)], bases=(Statement,))
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "A Drift Gate record"}
    return head | msgspec.json.schema(statement)


def _as_file(bundle: _Bundle) -> bytes:
    return msgspec.json.encode(bundle) + b"\n"


def _subjects(record: Record) -> tuple[Subject, ...]:
    subjects = [Subject(f"record {record.id}", {"sha256": hashlib.sha256(record.id.encode()).hexdigest()})]
    if record.commit:
        subjects.append(Subject(record.repository or "commit", {"gitCommit": record.commit}))
    subjects += [Subject(f"stack {planned.name}", {"sha256": planned.plan_digest}) for planned in record.stacks]
    subjects += [Subject(name, {"sha256": digest}) for name, digest in record.files.items()]
    return tuple(subjects[:MOST_SUBJECTS])
