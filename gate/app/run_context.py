"""Where a command runs: its pipeline job, its checkout and its keys."""

import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from gate.app import signing
from gate.app.workspace import repository_root
from gate.forge import detect
from gate.forge.interface import PullJob, QueueJob, Repository
from gate.forge.state import Signer
from gate.model.errors import GateError
from gate.model.policy import Policy
from gate.model.record import Provenance

if TYPE_CHECKING:
    from gate.ledger.keys import SigningKey


class RunContext:
    """What the environment says about one run of a command. The command line builds it, and hands it down.

    Each part is worked out when it is first needed, so a command never fails over a setting that it does not use.
    """

    def __init__(self, environ: Mapping[str, str]) -> None:
        self.environ = environ

    @cached_property
    def job(self) -> PullJob | QueueJob | None:
        """The job, where it runs for a pull request, a merge queue or a merge train."""
        return detect.find_job(self.environ)

    @cached_property
    def provenance(self) -> Provenance:
        """What the runner says about any pipeline job. Its `forge` is None when the command runs locally."""
        return detect.provenance(self.environ)

    @property
    def repository_name(self) -> str | None:
        """The repository whose pipeline this is."""
        return self._pipeline_commit[0]

    @property
    def commit(self) -> str | None:
        """The commit that the pipeline runs on. For a pull request, that can be a test merge."""
        return self._pipeline_commit[1]

    @cached_property
    def _pipeline_commit(self) -> tuple[str | None, str | None]:
        return detect.pipeline_commit(self.environ) or (None, None)

    @property
    def on_github_actions(self) -> bool:
        return self.environ.get("GITHUB_ACTIONS") == "true"

    def open_repository(self, name: str | None = None, forge: str | None = None) -> Repository:
        """Connect to a repository on its forge. What is not given comes from the environment."""
        return detect.find_repository(self.environ, name, forge)

    def checkout_of(self, folder: Path) -> Path | None:
        """Return the root of the checkout that holds `folder`, if there is one."""
        return repository_root(folder, self.environ.get("GITHUB_WORKSPACE"))

    def root(self, otherwise: Path | None = None) -> Path:
        """Return the root of the working directory's checkout. Without one, `otherwise` or the working directory."""
        return self.checkout_of(Path.cwd()) or otherwise or Path.cwd()

    @property
    def cache_folder(self) -> Path:
        return Path(self.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "drift-gate"

    @property
    def state_folder(self) -> Path:
        return Path(self.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "drift-gate"

    @property
    def signing_key(self) -> "SigningKey | None":
        return signing.signing_key(self._key_setting) if self._key_setting else None

    @property
    def seal_key(self) -> bytes | None:
        """The key for digests of hidden values."""
        return signing.seal_key(self._key_setting)

    def signer(self, policy: Policy | None = None) -> Signer | None:
        """Return what signs and verifies the comment's state. With a policy, the keys that it lists are trusted too."""
        key, listed = self.signing_key, signing.listed_keys(policy) if policy else []
        return signing.StateSigner(key, listed) if key or listed else None

    @property
    def _key_setting(self) -> str:
        return self.environ.get("GATE_SIGNING_KEY", "").strip()

    def without_credentials(self, text: str) -> str:
        """Return text that a person typed for a record, or raise if it holds one of this job's credentials.

        GitLab puts a variable's value in place of its name in what people type, and a record is for ever.
        """
        secrets = (
            value.strip() for name, value in self.environ.items() if re.search("TOKEN|SECRET|PASSWORD|_KEY$", name)
        )
        if any(len(secret) >= 16 and secret in text for secret in secrets):
            raise GateError("what was typed holds one of this job's credentials. Write it again, without a $.")
        return text
