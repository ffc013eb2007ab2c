"""Reads AWS's errors for the ledger. Their messages can quote a request or a key, so only codes are used."""

import re

from botocore.exceptions import ClientError


def error_code(error: ClientError) -> str:
    """Return the error's code if it is safe to show, and otherwise words that fit after "S3 answered"."""
    code = str(error.response.get("Error", {}).get("Code"))
    return code if re.fullmatch(r"[A-Za-z0-9.]{1,60}", code) else "with an error"


def is_outage(error: ClientError) -> bool:
    """Return whether the error is one that may pass: a server's fault, a time-out or throttling."""
    code, status = error_code(error), error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 500)
    return status >= 500 or status in (408, 429) or code == "RequestTimeout" or "Throttl" in code
