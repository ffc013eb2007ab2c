"""Writers in processes of their own."""

import multiprocessing
import os
import signal
import sys
import tempfile
from pathlib import Path

from gate.ledger.chain import Chain
from gate.ledger.keys import pem_key
from gate.ledger.stores.choose import open_store
from gate.model.policy import LedgerSettings
from tests.ledger.places import Listed

PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["pytest", __name__, "gate.ledger.stores.s3", "tests.ledger.warm"])

_FILE_STEPS = ("open", "os.mkdir", "os.link", "os.rename", "os.remove")
_OTHER_STEPS = ("subprocess.Popen", "http.client.send")


def write(where, environment, pem, record, scratch, known=(), together=None, die_at=None):
    """`die_at` counts each time that the ledger's folder is touched, git is run, or a part of a request is sent.

    `known` is files that the writer has read already.
    """
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = str(scratch)
    chain = Chain(Listed(known), pem_key(pem))
    if known:
        chain.memory()
    chain.store = open_store(where, LedgerSettings(retention_days=1), Path(), os.environ)
    if record.kind != "init":
        # Or each record in the ledger would be one more step.
        chain.memory()
    steps = 0

    def count(event, arguments):
        nonlocal steps
        if event in _OTHER_STEPS or (event in _FILE_STEPS and str(arguments[0]).startswith(where)):
            steps += 1
            if steps == die_at:
                os.kill(os.getpid(), signal.SIGKILL)

    if together:
        together.wait(120)
    sys.addaudithook(count)
    (chain.start if record.kind == "init" else chain.append)(record)
