"""The keys of a job and of its policy. cryptography is slow to load, so it is imported only where there is a key."""

from functools import cache
from typing import TYPE_CHECKING

from gate.model.policy import Policy

if TYPE_CHECKING:
    from gate.ledger.keys import SigningKey

# So that a signature on comment state can never pass for one on anything else.
_PURPOSE = b"drift-gate comment state\n"


def seal_key(setting: str) -> bytes | None:
    """Derive the key for digests of hidden values from a value of GATE_SIGNING_KEY.

    A key in KMS gives none: it can only sign, and a signature lets anyone test a guess.
    """
    setting = "".join(setting.split())
    return b"drift-gate seal " + setting.encode(errors="replace") if setting and "awskms:" not in setting else None


def listed_keys(policy: Policy) -> list[str]:
    """Return the public keys that the policy trusts."""
    if not policy.ledger.keys:
        return []
    from gate.ledger.keys import public_key

    return [public_key(pem, f"an entry of ledger.keys in {policy.origin}") for pem in policy.ledger.keys]


@cache
def signing_key(setting: str) -> "SigningKey":
    """Return the key that a value of GATE_SIGNING_KEY holds, or names in AWS KMS."""
    setting = setting.lstrip("\ufeff").strip()
    if setting.startswith("awskms:"):
        from gate.ledger.kms import kms_key

        return kms_key(setting)
    from gate.ledger.keys import pem_key

    return pem_key(setting)


class StateSigner:
    """Signs the comment's state with the job's key, and trusts that key and the listed ones."""

    def __init__(self, key: "SigningKey | None", listed: list[str]) -> None:
        self._key, self._trusted = key, [key.public, *listed] if key else listed

    def sign(self, data: bytes) -> bytes:
        assert self._key, "only a job with a key of its own writes state"
        return self._key.sign(_PURPOSE + data)

    def verifies(self, data: bytes, signature: bytes) -> bool:
        from gate.ledger.keys import signed_by

        return signed_by(self._trusted, _PURPOSE + data, signature)
