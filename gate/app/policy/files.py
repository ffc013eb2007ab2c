"""Reads the policy and the acceptances, from the working copy or from a branch."""

from collections.abc import Callable, Sequence
from pathlib import Path

from gate.app.signing import listed_keys
from gate.app.workspace import absolute, read_optional
from gate.decision.rules import environments
from gate.model.errors import GateError, InvalidFileError
from gate.model.limits import MAX_DOCUMENT_BYTES, OversizedError
from gate.model.policy import ACCEPTED_FILE, POLICY_FILE, Acceptance, Policy
from gate.policy.builtin import default_policy

# Takes a path, and the most bytes that the file may have.
_Read = Callable[[str, int], bytes | None]
MISNAMED = {POLICY_FILE: ".gate/policy.yaml"}


def on_disk(root: Path) -> _Read:
    """Return a reader of the working copy's files."""

    def read(path: str, most: int) -> bytes | None:
        try:
            return read_optional(root / path, most)
        except OversizedError:
            raise OversizedError(path, most) from None

    return read


def policy_path(root: Path, given: Path | None) -> str:
    """Return the policy's path from `root`, or its absolute path if it lies outside."""
    if given is None:
        return POLICY_FILE
    inside = next((path for path in (absolute(given), given.resolve()) if path.is_relative_to(root)), None)
    return inside.relative_to(root).as_posix() if inside else str(absolute(given))


def working_policy(root: Path, given: Path | None, stacks: Sequence[str] = ()) -> Policy:
    """Return the working copy's policy, or the built-in one if it has none."""
    policy = read_policy(on_disk(root), policy_path(root, given), stacks)
    if given and not policy:
        raise GateError(f"the policy {given} does not exist. Check the path.")
    return policy or default_policy()


def read_policy(read: _Read, file: str, stacks: Sequence[str]) -> Policy | None:
    """Load the policy, if there is one. Raise if it puts one of `stacks` in no environment, or lists a bad key."""
    data = read(file, MAX_DOCUMENT_BYTES)
    if data is None:
        if file in MISNAMED and read(MISNAMED[file], MAX_DOCUMENT_BYTES) is not None:
            raise InvalidFileError(f"{MISNAMED[file]} would be ignored. Rename it to {file}.")
        return None
    # Imported here and below, because pydantic is slow to load and the default policy needs none of it.
    from gate.policy.load import load_policy

    policy = load_policy(file, data)
    for stack in (*stacks, *policy.stacks):
        environments(policy, stack)
    try:
        listed_keys(policy)
    except GateError as error:
        raise InvalidFileError(str(error)) from None
    return policy


def read_accepted(read: _Read) -> tuple[Acceptance, ...]:
    data = read(ACCEPTED_FILE, MAX_DOCUMENT_BYTES)
    if data is None:
        return ()
    from gate.policy.accepted import load_acceptances

    return load_acceptances(ACCEPTED_FILE, data)
