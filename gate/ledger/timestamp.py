"""Gets and checks RFC 3161 timestamps, in which an authority attests when a record's signature existed."""

import hashlib
import re
import time
from collections.abc import Callable

from cryptography import x509
from rfc3161_client import (
    TimestampRequestBuilder,
    TimeStampResponse,
    VerificationError,
    VerifierBuilder,
    decode_timestamp_response,
)

from gate.ledger.errors import LedgerError, UnreachableLedgerError
from gate.model.certificates import distrust, refused_certificate
from gate.model.errors import GateError
from gate.model.urls import without_url_secrets

# Takes an authority's reply and the signature that it should be for, and says what is wrong.
TimestampCheck = Callable[[bytes, bytes], str | None]
TIMEOUT_SECONDS = 15
_ATTEMPTS = 3
_LARGEST_REPLY = 100_000


def timestamp(url: str, signature: bytes) -> bytes:
    """Ask the authority at `url` to timestamp a signature, and return its whole reply.

    Whether to trust the authority is for the reader of the ledger to say.
    """
    request = TimestampRequestBuilder().data(signature).build()
    # The rest of the address may hold a password or a token.
    authority = "the timestamp authority " + re.split("[/?#]", without_url_secrets(url).partition("//")[2])[0]
    reply = _ask(url, request.as_bytes(), authority)
    response = _granted(reply)
    if not response or not _is_for(response, signature) or response.tst_info.nonce != request.nonce:
        raise UnreachableLedgerError(
            f"{authority} did not answer with a timestamp for this request. Check ledger.timestamp_url, and run the "
            "job again."
        )
    return reply


def timestamp_check(roots: bytes | None) -> TimestampCheck:
    """Return a check that accepts timestamps from authorities under `roots`, or without them from any."""
    try:
        verifier = None if roots is None else VerifierBuilder(roots=x509.load_pem_x509_certificates(roots)).build()
    except ValueError:
        raise GateError("--timestamp-root holds no certificate in PEM form. Give the authority's root.") from None

    def check(reply: bytes, signature: bytes) -> str | None:
        response = _granted(reply)
        if not response or not _is_for(response, signature):
            return "its timestamp is damaged, or is for another signature."
        try:
            if verifier:
                verifier.verify_message(response, signature)
        except (VerificationError, ValueError):
            return "its timestamp is not signed by an authority under --timestamp-root."
        return None

    return check


def _ask(url: str, query: bytes, authority: str) -> bytes:
    import requests
    from urllib3.exceptions import HTTPError

    for attempt in range(_ATTEMPTS):
        time.sleep(attempt)
        try:
            headers = {"Content-Type": "application/timestamp-query", "Accept-Encoding": "identity"}
            with requests.post(
                url, query, headers=headers, timeout=TIMEOUT_SECONDS, stream=True, allow_redirects=False
            ) as reply:
                if reply.status_code == 200:
                    return _body(reply.raw.read1)
        except (OSError, HTTPError) as error:
            if refused := refused_certificate(error):
                raise LedgerError(distrust(authority, refused, "REQUESTS_CA_BUNDLE")) from None
            if isinstance(error, ValueError):
                raise LedgerError(f"{authority} has no valid address. Correct ledger.timestamp_url.") from None
            cause = type(error).__name__
            continue
        cause = f"HTTP {reply.status_code}"
        if reply.status_code < 500 and reply.status_code not in (408, 429):
            raise LedgerError(f"{authority} refused the request ({cause}). Check ledger.timestamp_url.")
    raise UnreachableLedgerError(f"{authority} gave no answer in {_ATTEMPTS} tries ({cause}). Run the job again.")


def _body(read: Callable[[int], bytes]) -> bytes:
    body, deadline = b"", time.monotonic() + TIMEOUT_SECONDS
    while len(body) < _LARGEST_REPLY and (more := read(_LARGEST_REPLY)):
        if time.monotonic() > deadline:
            raise TimeoutError
        body += more
    return body


def _granted(reply: bytes) -> TimeStampResponse | None:
    try:
        response = decode_timestamp_response(_with_sorted_certificates(reply))
        return response if response.status == 0 and response.tst_info else None
    except (ValueError, IndexError):
        return None


def _is_for(response: TimeStampResponse, signature: bytes) -> bool:
    return response.tst_info.message_imprint.message == hashlib.sha512(signature).digest()


def _with_sorted_certificates(reply: bytes) -> bytes:
    """Return the reply with its certificates in DER's order, the only one that rfc3161-client reads.

    Authorities, OpenSSL among them, send them in any order.
    """
    signed_data = _parts(_parts(_parts(reply)[1])[1])[0]
    certificates = next((_parts(part) for part in _parts(signed_data) if part[0] == 0xA0), [])
    return reply.replace(b"".join(certificates), b"".join(sorted(certificates)), 1)


def _parts(element: bytes) -> list[bytes]:
    """Return the DER elements inside this one."""
    parts, (at, end) = [], _contents(element, 0)
    while at < end:
        after = _contents(element, at)[1]
        parts.append(element[at:after])
        at = after
    return parts


def _contents(data: bytes, at: int) -> tuple[int, int]:
    size, start = data[at + 1], at + 2
    if size > 0x80:
        start += size - 0x80
        size = int.from_bytes(data[at + 2 : start])
    return start, start + size
