"""The key that signs, and the keys that are trusted. All are ECDSA P-256."""

import base64
import hashlib
import json
import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from msgspec import Struct

from gate.model.errors import GateError

_ALGORITHM = ec.ECDSA(hashes.SHA256())
_UNREADABLE = (ValueError, TypeError, UnsupportedAlgorithm)
_BLOCK = re.compile(r"-----BEGIN ([A-Z ]+)-----([^-]*)-----END \1-----")
_FILE_NAME = re.compile(r"(?!-----).*(\.pem|\.key|/GATE_SIGNING_KEY)")


class SigningKey(Struct, frozen=True):
    """A public key, and a function that signs with its private key."""

    # Public keys are DER in base64, here and in records.
    public: str
    sign: Callable[[bytes], bytes]


def pem_key(setting: str) -> SigningKey:
    """Read the private key that GATE_SIGNING_KEY holds, as PEM or as PEM in base64."""
    try:
        # GitLab masks no value that has a space or a line break, so there the file is given in base64.
        pem = setting if "-----" in setting else pem_text(base64.b64decode(setting))
        [der] = _blocks(pem, "PRIVATE KEY")
        key = serialization.load_der_private_key(der, password=None)
    except _UNREADABLE:
        key = None
    if not isinstance(key, ec.EllipticCurvePrivateKey) or not isinstance(key.curve, ec.SECP256R1):
        if _FILE_NAME.fullmatch(setting):
            raise GateError(
                "GATE_SIGNING_KEY holds a file's name. Set it to what the file holds. On GitLab, give it the type "
                "Variable, not File."
            )
        raise GateError(
            "GATE_SIGNING_KEY is not an unencrypted P-256 private key in PEM form, nor awskms://KEY. Make one with "
            "`openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256`."
        )
    return SigningKey(_as_text(key.public_key()), lambda data: key.sign(data, _ALGORITHM))


def public_keys(pem: str, origin: str) -> list[str]:
    """Return the P-256 public keys in a PEM text, as DER in base64. `origin` names the text in errors."""
    try:
        keys = [serialization.load_der_public_key(der) for der in _blocks(pem, "PUBLIC KEY")]
    except _UNREADABLE:
        keys = []
    usable = [key for key in keys if isinstance(key, ec.EllipticCurvePublicKey) and key.curve.name == "secp256r1"]
    if not keys or usable != keys:
        raise GateError(f"{origin} is not a P-256 public key in PEM form. Get it with `openssl pkey -pubout`.")
    return [_as_text(key) for key in usable]


def public_key(pem: str, origin: str) -> str:
    """Return the only public key in a PEM text. Raise if it holds several."""
    key, *others = public_keys(pem, origin)
    if others:
        raise GateError(f"{origin} holds several keys. Give each one by itself.")
    return key


def pem_text(data: bytes) -> str:
    """Decode the bytes of a PEM file. They may be UTF-16, which PowerShell's `>` writes."""
    return data.decode(json.detect_encoding(data), errors="replace")


@lru_cache(maxsize=64)
def key_hint(public: str) -> str:
    """Return the name that Sigstore gives a public key: its SHA-256 digest in base64."""
    return base64.b64encode(hashlib.sha256(base64.b64decode(public)).digest()).decode()


def signed_by(keys: Iterable[str], data: bytes, signature: bytes) -> bool:
    """Return whether any of these public keys verifies the signature."""
    return any(_verifies(public, data, signature) for public in keys)


def _blocks(pem: str, label: str) -> list[bytes]:
    """Return the bytes of each PEM block whose label ends like this.

    A pasted key may have been indented, joined into one line, or had its line ends written as \\n.
    """
    blocks = _BLOCK.findall(re.sub(r"\\[rn]", "", pem))
    return [base64.b64decode("".join(body.split()), validate=True) for name, body in blocks if name.endswith(label)]


def _verifies(public: str, data: bytes, signature: bytes) -> bool:
    try:
        _loaded(public).verify(signature, data, _ALGORITHM)
    except (InvalidSignature, *_UNREADABLE):
        return False
    return True


@lru_cache(maxsize=64)
def _loaded(public: str) -> ec.EllipticCurvePublicKey:
    key = serialization.load_der_public_key(base64.b64decode(public))
    if not isinstance(key, ec.EllipticCurvePublicKey):
        raise ValueError
    return key


def _as_text(key: ec.EllipticCurvePublicKey) -> str:
    der = key.public_bytes(serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo)
    return base64.b64encode(der).decode()
