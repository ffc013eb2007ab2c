"""Finds the forge from the environment. Client libraries are slow to load, so each is imported once it is needed."""

import re
from collections.abc import Mapping

from gate.forge import github, gitlab
from gate.forge.interface import ForgeError, PullJob, QueueJob, Repository
from gate.model.record import Provenance

FORGES = {"github": github, "gitlab": gitlab}


def provenance(environ: Mapping[str, str]) -> Provenance:
    """Describe the pipeline job as its runner's variables do. Outside a pipeline, return the defaults."""
    return next(filter(None, (forge.provenance(_as_text(environ)) for forge in FORGES.values())), Provenance())


def pipeline_commit(environ: Mapping[str, str]) -> tuple[str, str] | None:
    """Return the repository's name and the commit that the job runs on, or None if they are not known.

    For a pull request, the commit can be a test merge.
    """
    running = [forge for forge in FORGES.values() if forge.provenance(environ)]
    name, commit = running[0].pipeline_commit(_as_text(environ)) if running else ("", "")
    return (name, commit) if name and re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", commit) else None


def find_job(environ: Mapping[str, str]) -> PullJob | QueueJob | None:
    """Return the job that the gate runs in, or None outside a pull request, merge queue or merge train."""
    job: PullJob | QueueJob | None = next(filter(None, (forge.find_job(environ) for forge in FORGES.values())), None)
    return job


def find_repository(environ: Mapping[str, str], name: str | None, forge: str | None) -> Repository:
    """Open a repository on the forge whose token is set. `name` and `forge` are --repo and --forge."""
    usable = [module for key, module in FORGES.items() if forge in (None, key) and environ.get(module.TOKEN)]
    usable = [module for module in usable if environ.get(module.REPOSITORY)] or usable
    if len(usable) != 1:
        tokens = " or ".join(module.TOKEN for module in FORGES.values())
        raise ForgeError(f"it is not clear which forge to ask. Set {tokens}, and with both, --forge.")
    if not (name := name or environ.get(usable[0].REPOSITORY)):
        raise ForgeError("it is not clear which repository to ask about. Give --repo OWNER/NAME.")
    repository: Repository = usable[0].open_repository(environ, name)
    return repository


def _as_text(environ: Mapping[str, str]) -> dict[str, str]:
    """Return the variables as valid UTF-8. A variable can hold other bytes, but a record cannot."""
    return {name: value.encode(errors="replace").decode() for name, value in environ.items()}
