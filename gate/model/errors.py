"""The errors that users see."""

import traceback

from gate.model.urls import without_url_secrets


class GateError(Exception):
    """The gate could not evaluate. The message names the cause and the next step, and never quotes a plan."""

    def __str__(self) -> str:
        return without_url_secrets(super().__str__())


class InvalidFileError(GateError):
    """A policy or acceptance file has mistakes."""


def as_gate_error(fault: Exception) -> GateError:
    """Turn any exception into an error that is safe to show.

    Left alone, it would end Python with exit code 1, which reads as a block, and its text could quote a secret.
    """
    if isinstance(fault, GateError):
        return fault
    if isinstance(fault, UnicodeEncodeError):
        return GateError(
            "an option, a variable or a file's name holds bytes that are not UTF-8. Write it again in UTF-8."
        )
    frame = traceback.extract_tb(fault.__traceback__)[-1]
    place = f"{frame.filename.rpartition('/')[2]}:{frame.lineno}"
    return GateError(f"the gate failed with {type(fault).__name__} at {place}. This is a bug: please report it.")
