"""The key and the first record of the ledger that `gate init` starts."""

import base64
import os
import tempfile
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from gate.app.ledger.open import required_ledger
from gate.app.ledger.records import new_record
from gate.app.run_context import RunContext
from gate.app.workspace import cannot_write


class NewKey:
    """A signing key, in the form that the forge can keep secret."""

    def __init__(self, *, on_one_line: bool) -> None:
        key, pem = ec.generate_private_key(ec.SECP256R1()), serialization.Encoding.PEM
        private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        self._private = base64.b64encode(private) if on_one_line else private
        self.public = key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo).decode()

    def save(self, context: RunContext) -> Path:
        """Write the private key to a new file that only its owner can read, away from the checkout."""
        folder = context.state_folder
        try:
            folder.mkdir(parents=True, exist_ok=True)
            handle, name = tempfile.mkstemp(".key", f"{context.root().name}-", folder)
            with os.fdopen(handle, "wb") as file:
                file.write(self._private)
        except OSError as error:
            raise cannot_write(folder, error) from None
        return Path(name)

    def start_ledger(self, context: RunContext) -> None:
        """Write the first record into the store that the working copy's policy names."""
        signing = RunContext({**context.environ, "GATE_SIGNING_KEY": self._private.decode()})
        required_ledger(None, None, signing).chain().start(new_record("init", "started", signing))
