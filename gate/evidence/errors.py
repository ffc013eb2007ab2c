"""The error that tells a source which could not be read from one in which nothing was found."""

from typing import Literal

Refusal = Literal["denied", "throttled"]


class UnreachableError(Exception):
    """A source of evidence could not be read.

    The message says what was tried and what that needs. `permission` is the one that the failed call needs.
    """

    def __init__(self, message: str, refusal: Refusal | None = None, permission: str | None = None) -> None:
        super().__init__(message)
        self.refusal, self.permission = refusal, permission
