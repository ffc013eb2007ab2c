"""The job's keys. cryptography is slow to load, so it is imported only where there is one."""

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING

from gate.forge.state import Signer
from gate.model.policy import Policy

if TYPE_CHECKING:
    from gate.ledger.keys import SigningKey

# So that a signature on comment state can never pass for one on anything else.
_PURPOSE = b"drift-gate comment state\n"


def own_key(environ: Mapping[str, str]) -> "SigningKey | None":
    setting = environ.get("GATE_SIGNING_KEY", "").strip()
    return signing_key(setting) if setting else None


def seal_key(environ: Mapping[str, str]) -> bytes | None:
    """The key for digests of hidden values. One in KMS can only sign, and a signature lets anyone test a guess."""
    setting = "".join(environ.get("GATE_SIGNING_KEY", "").split())
    return b"drift-gate seal " + setting.encode(errors="replace") if setting and "awskms:" not in setting else None


def listed_keys(policy: Policy) -> list[str]:
    if not policy.ledger.keys:
        return []
    from gate.ledger.keys import public_key

    return [public_key(pem, f"an entry of ledger.keys in {policy.origin}") for pem in policy.ledger.keys]


def signer_from(environ: Mapping[str, str], policy: Policy | None = None) -> Signer | None:
    """With a policy, what its listed keys have signed is trusted too."""
    key, listed = own_key(environ), listed_keys(policy) if policy else []
    return _StateSigner(key, listed) if key or listed else None


@cache
def signing_key(setting: str) -> "SigningKey":
    """Return the key that a value of GATE_SIGNING_KEY holds, or names in AWS KMS."""
    setting = setting.lstrip("\ufeff").strip()
    if setting.startswith("awskms:"):
        from gate.ledger.kms import kms_key

        return kms_key(setting)
    from gate.ledger.keys import pem_key

    return pem_key(setting)


class _StateSigner:
    def __init__(self, key: "SigningKey | None", listed: list[str]) -> None:
        self._key, self._trusted = key, [key.public, *listed] if key else listed

    def sign(self, data: bytes) -> bytes:
        assert self._key, "only a job with a key of its own writes state"
        return self._key.sign(_PURPOSE + data)

    def verifies(self, data: bytes, signature: bytes) -> bool:
        from gate.ledger.keys import signed_by

        return signed_by(self._trusted, _PURPOSE + data, signature)
