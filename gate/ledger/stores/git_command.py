"""Runs git with no prompt, for a limited time, and out of reach of whatever repository the caller is in."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress

from gate.ledger.errors import LedgerError

SECONDS = 60
# The other GIT_ variables choose a repository, or write traces that can hold a token.
_KEPT = ("GIT_SSH", "GIT_SSL_", "GIT_PROXY_", "GIT_EXEC_PATH", "GIT_CONFIG_")
_FIXED = {
    "LC_ALL": "C",
    "GIT_ALLOW_PROTOCOL": "https:http:ssh:file",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}

Ran = subprocess.CompletedProcess[bytes]


def run_git(
    arguments: Sequence[str], environ: Mapping[str, str], stdin: bytes = b"", patience: int = 1, **variables: str
) -> Ran:
    """Run git, with `variables` added to its environment, and return the result.

    A time-out, after `patience` times SECONDS, comes back as a failure like any other.
    """
    environment = {
        name: value
        for name, value in {**os.environ, **environ}.items()
        if not name.startswith(("GIT_", "GATE_")) or name.startswith(_KEPT)
    }
    environment |= _FIXED | variables
    pipe = subprocess.PIPE
    try:
        # In a session of its own, ssh has no terminal to ask on, and git's helpers can be stopped with it.
        process = subprocess.Popen(
            ["git", *arguments], env=environment, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
    except OSError as error:
        raise LedgerError(f"cannot run git: {error.strerror}. A git ledger needs git 2.30 or later.") from None
    with process:
        try:
            stdout, stderr = process.communicate(stdin, SECONDS * patience)
        except subprocess.TimeoutExpired:
            return subprocess.CompletedProcess(arguments, 1, b"", b"timed out")
        finally:
            _stop(process)
    return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)


def _stop(process: subprocess.Popen[bytes]) -> None:
    # On SIGTERM, git takes its lock files away.
    for how in (signal.SIGTERM, signal.SIGKILL):
        if process.returncode is None:
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(process.pid, how)
                process.wait(2)
