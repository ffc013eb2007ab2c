"""Reads one plan from a file or from standard input."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from gate.app.plans.folders import MAX_PLAN_BYTES
from gate.app.plans.locate import STANDARD_INPUT, schema_file
from gate.model.errors import GateError
from gate.model.plan import Plan, TooDeepError
from gate.plan.read import read_plan, read_schemas
from gate.plan.wrong_input import HOW_TO_PLAN

# Python's last collection would free a plan piece by piece, just before the process ends.
atexit.register(gc.freeze)


def _name(file: Path) -> str:
    return "standard input" if file == STANDARD_INPUT else str(file)


def _read(file: Path) -> bytes | None:
    with file.open("rb") as stream:
        if file.is_file():
            return stream.read() if file.stat().st_size <= MAX_PLAN_BYTES else None
        # A pipe, as from `<(terraform show -json tfplan)`, has no size to ask for.
        return stream.read(MAX_PLAN_BYTES + 1)


def read_plan_file(file: Path) -> Plan:
    """Reads a plan, with the providers' schemas if they lie beside it."""
    try:
        data = sys.stdin.buffer.read(MAX_PLAN_BYTES + 1) if file == STANDARD_INPUT else _read(file)
    except OSError as error:
        if isinstance(error, FileNotFoundError) and file.is_symlink():
            raise GateError(f"{file} is a link to nothing. Restore what it points to, or delete it.") from None
        raise GateError(f"{file} cannot be read: {error.strerror}. To make a plan, {HOW_TO_PLAN}") from None
    if data is None or len(data) > MAX_PLAN_BYTES:
        raise GateError(f"{_name(file)} is over the limit of 1 GiB. Split the stack.")
    try:
        plan = read_plan(data)
    except GateError as error:
        raise GateError(f"{_name(file)} cannot be judged: {error}") from None
    schema = schema_file(file)
    return replace(plan, schemas=_read_schemas(schema)) if file != STANDARD_INPUT and schema.exists() else plan


def _read_schemas(file: Path) -> dict[str, Raw]:
    advice = "Write it with `terraform providers schema -json`, or delete it."
    try:
        if (data := _read(file)) is None:
            raise GateError("it is over the limit of 1 GiB.")
        return read_schemas(data)
    except OSError as error:
        raise GateError(f"{file} cannot be read: {error.strerror}. {advice}") from None
    except GateError as error:
        raise GateError(f"{file} cannot be used: {error} {advice}") from None


@contextmanager
def reading(file: Path) -> Iterator[None]:
    """Turns a malformed value into an error that names the file. Values are decoded only when they are needed."""
    # Collecting garbage while millions of values are alive costs more than the search itself.
    gc.disable()
    try:
        yield
    except (RecursionError, TooDeepError):
        raise TooDeepError(_name(file)) from None
    except msgspec.DecodeError as error:
        raise GateError(f"{_name(file)} has a malformed value ({error}). To make a plan, {HOW_TO_PLAN}") from None
    finally:
        # Together these make every object old without looking at it. Otherwise the next collection would scan them all.
        gc.freeze()
        gc.unfreeze()
        gc.enable()
