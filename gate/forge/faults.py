"""Sorts a failed call into an outage, which may pass and which an override lifts, and a fault that will stay."""

import msgspec
import requests

from gate.forge.calls import quoted
from gate.forge.interface import ForgeError, OutageError
from gate.model.certificates import distrust, refused_certificate

# What the client libraries raise on a reply that is not the API's.
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, AssertionError, RuntimeError)
_MISDIRECTED = (
    requests.exceptions.InvalidURL,
    requests.exceptions.InvalidSchema,
    requests.exceptions.MissingSchema,
    requests.TooManyRedirects,
)


class BadTokenError(ForgeError):
    """The forge does not know the token."""


class Faults:
    """The wording of one forge's failures. None of it shows the token."""

    def __init__(self, forge: str, again: str, token: str) -> None:
        """`again` is how to say "try again" on this forge."""
        self._forge, self._again, self._token = forge, again, token

    def unanswered(self, call: str, fault: Exception) -> ForgeError:
        """Explain a call that got no usable reply. The exception's own text can hold headers, and so the token."""
        forge, kind = self._forge, type(fault).__name__
        if isinstance(fault, msgspec.ValidationError):
            return ForgeError(
                f"the gate cannot read {forge}'s answer to {call}: {quoted(fault, self._token)}. The server may be too "
                "old, or a proxy may have changed the answer. If neither is so, please report this."
            )
        if refused := refused_certificate(fault):
            return ForgeError(distrust(forge, refused, "REQUESTS_CA_BUNDLE"))
        if isinstance(fault, _MISDIRECTED):
            return ForgeError(f"{call} did not reach {forge} ({kind}). Check the server's address, and any proxy's.")
        if isinstance(fault, requests.exceptions.InvalidHeader | UnicodeEncodeError):
            return ForgeError(f"the token for {forge} holds a character that no token has. Set it again.")
        if isinstance(fault, requests.RequestException | TimeoutError):
            return OutageError(f"{forge} gave no usable answer to {call} ({kind}). {self._again}.")
        return OutageError(f"{forge}'s answer to {call} was malformed. {self._again}.")

    def rejected(self, answer: str, status: int) -> ForgeError:
        """Add the next step to an `answer` with a status that is neither a refusal nor a rate limit."""
        if status >= 500:
            return OutageError(f"{answer} {self._again}.")
        # A GraphQL query that ran out of time comes with 200.
        if status in (200, 408, 409):
            return ForgeError(f"{answer} {self._again}.")
        return ForgeError(f"{answer} Mend what that names. If it names nothing of yours, please report this.")
