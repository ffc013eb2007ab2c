"""A signing key that never leaves AWS KMS."""

import base64
import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager

import boto3
from botocore.config import Config
from botocore.exceptions import (
    BotoCoreError,
    ClientError,
    NoCredentialsError,
    NoRegionError,
    PartialCredentialsError,
    ProfileNotFound,
)

from gate.ledger.aws import error_code, is_outage
from gate.ledger.errors import LedgerError, UnreachableLedgerError
from gate.ledger.keys import SigningKey, signed_by
from gate.model.certificates import distrust, refused_certificate

CONFIG = Config(connect_timeout=10, read_timeout=15, retries={"mode": "standard", "total_max_attempts": 3})
_KEY = re.compile(
    r"awskms:///?(?P<key>(?:mrk-)?[0-9a-f-]{32,36}|alias/[\w/-]+"
    r"|arn:aws[a-z-]*:kms:(?P<region>[a-z0-9-]+):\d{12}:(?:key|alias)/[\w/-]+)"
)
_NOT_SET_UP = (NoCredentialsError, NoRegionError, PartialCredentialsError, ProfileNotFound)


def kms_key(setting: str) -> SigningKey:
    """Return the signing key that an awskms:// setting names. Raise unless it is a P-256 key for signing."""
    named = _KEY.fullmatch(setting)
    if not named:
        raise LedgerError(
            "GATE_SIGNING_KEY names no KMS key. After awskms:// give a key's id, its ARN or alias/NAME. "
            "For another endpoint, set AWS_ENDPOINT_URL_KMS."
        )
    with _calling("GetPublicKey"):
        client = boto3.Session().client("kms", region_name=named["region"], config=CONFIG)
        found = client.get_public_key(KeyId=named["key"])
        public, sort = base64.b64encode(found["PublicKey"]).decode(), (found["KeySpec"], found["KeyUsage"])
    if sort != ("ECC_NIST_P256", "SIGN_VERIFY"):
        raise LedgerError(
            "the KMS key in GATE_SIGNING_KEY is of the wrong sort. Make one with `aws kms create-key --key-spec "
            "ECC_NIST_P256 --key-usage SIGN_VERIFY`."
        )

    def sign(data: bytes) -> bytes:
        with _calling("Sign"):
            # KMS takes a whole message only up to 4,096 bytes.
            signature: bytes = client.sign(
                KeyId=named["key"],
                Message=hashlib.sha256(data).digest(),
                MessageType="DIGEST",
                SigningAlgorithm="ECDSA_SHA_256",
            )["Signature"]
        if not signed_by([public], data, signature):
            raise LedgerError(
                "KMS returned a signature that its own public key does not verify. If an alias was moved to another "
                "key just now, run the job again."
            )
        return signature

    return SigningKey(public, sign)


@contextmanager
def _calling(action: str) -> Iterator[None]:
    tried = f"kms:{action} on the key in GATE_SIGNING_KEY"
    try:
        yield
    except ClientError as error:
        code = error_code(error)
        if is_outage(error):
            raise UnreachableLedgerError(f"{tried} failed ({code}). Run the job again.") from None
        raise LedgerError(
            f"{tried} was refused ({code}). Check that the key exists and is enabled, and that the job's role has "
            "kms:GetPublicKey and kms:Sign."
        ) from None
    except _NOT_SET_UP as error:
        raise LedgerError(
            f"{tried} needs AWS credentials and a region ({type(error).__name__}). Sign in to AWS first, and set "
            "AWS_DEFAULT_REGION or give the key's ARN."
        ) from None
    except (BotoCoreError, KeyError, ValueError, TypeError, AttributeError) as error:
        if refused := refused_certificate(error):
            raise LedgerError(f"{tried} failed: {distrust('KMS', refused, 'AWS_CA_BUNDLE')}") from None
        cause = type(error).__name__
        raise UnreachableLedgerError(f"{tried} got no usable answer ({cause}). Run the job again.") from None
