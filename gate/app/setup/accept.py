"""`gate accept`: record that someone has chosen to live with a finding, for a time."""

import fcntl
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import date
from pathlib import Path

from gate.app.workspace import cannot_write, read_optional, write
from gate.model.errors import GateError
from gate.model.limits import MAX_DOCUMENT_BYTES
from gate.model.policy import ACCEPTED_FILE, Acceptance
from gate.policy.accepted import with_acceptance
from gate.policy.dates import read_date
from gate.policy.schema import ACCEPTABLE_ID


def accept(root: Path, id: str, owner: str, reason: str, until: str, today: date) -> Acceptance:
    """Check the options, and add the acceptance to the repository's file of them."""
    if not re.fullmatch(ACCEPTABLE_ID, id):
        raise GateError(
            f"{id!r} is not the id of a finding that can be accepted. Copy the line from the gate's comment, or take "
            "the id of a drift, orphaned or risky_suppression finding from `gate check --format json`."
        )
    for option, text in (("owner", owner), ("reason", reason)):
        if text.strip() in ("", option.upper()):
            raise GateError(f"an acceptance needs a real {option}. Give it with --{option}.")
    try:
        acceptance = Acceptance(id, owner.strip(), reason.strip(), read_date(until))
    except ValueError as error:
        raise GateError(f"--until {error}.") from None
    if acceptance.until < today:
        raise GateError(f"--until {acceptance.until} is in the past. Give a later date.")
    file = root / ACCEPTED_FILE
    with _alone_with(file):
        write(file, with_acceptance(ACCEPTED_FILE, read_optional(file, MAX_DOCUMENT_BYTES), acceptance))
    return acceptance


@contextmanager
def _alone_with(file: Path) -> Iterator[None]:
    """Wait until no other run edits the file. The lock is on the folder, because each write replaces the file."""
    with ExitStack() as held:
        try:
            folder = Path(os.path.realpath(file)).parent
            folder.mkdir(parents=True, exist_ok=True)
            descriptor = os.open(folder, os.O_RDONLY)
            held.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        except OSError as error:
            raise cannot_write(file, error) from None
        yield
