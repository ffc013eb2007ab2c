"""The digest by which the gate identifies findings, plans and rules."""

import hashlib

import msgspec

_ENCODER = msgspec.json.Encoder(order="sorted")


def digest(*parts: object) -> str:
    """Return the SHA-256 of the parts as sorted JSON. Digests are published, so no masked value may go into one."""
    return hashlib.sha256(_ENCODER.encode(parts)).hexdigest()
