"""What the variables of GitHub Actions say about the job itself."""

from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec import Struct

from gate.forge.github.shapes import Settings
from gate.model.record import Provenance

# These run the workflow file of GITHUB_REF. The other pull request events run the pull request's own, whatever the ref.
_RUN_THEIR_REF = {
    "push",
    "schedule",
    "workflow_dispatch",
    "repository_dispatch",
    "workflow_run",
    "issue_comment",
    "pull_request_target",
}


class _Event(Struct):
    repository: Settings


def provenance(environ: Mapping[str, str]) -> Provenance | None:
    """Describe the job, or return None outside GitHub Actions."""
    if environ.get("GITHUB_ACTIONS") != "true":
        return None
    return Provenance(
        forge="github",
        workflow=environ.get("GITHUB_WORKFLOW_REF") or None,
        name=environ.get("GITHUB_JOB") or None,
        event=environ.get("GITHUB_EVENT_NAME") or None,
        url=run_url(environ),
        ref=environ.get("GITHUB_REF") or None,
        started_by=environ.get("GITHUB_TRIGGERING_ACTOR") or environ.get("GITHUB_ACTOR") or None,
        default_branch_code=_runs_default_branch(environ),
    )


def pipeline_commit(environ: Mapping[str, str]) -> tuple[str, str]:
    """Return the repository's name and the commit that the job runs on."""
    return environ.get("GITHUB_REPOSITORY", ""), environ.get("GITHUB_SHA", "")


def run_url(environ: Mapping[str, str]) -> str | None:
    server = environ.get("GITHUB_SERVER_URL") or "https://github.com"
    name, run = environ.get("GITHUB_REPOSITORY"), environ.get("GITHUB_RUN_ID")
    return f"{server}/{name}/actions/runs/{run}" if name and run else None


def _runs_default_branch(environ: Mapping[str, str]) -> bool:
    event, ref, workflow = (environ.get(f"GITHUB_{name}", "") for name in ("EVENT_NAME", "REF", "WORKFLOW_REF"))
    # A ruleset can require a workflow from another repository.
    own = workflow.startswith(f"{environ.get('GITHUB_REPOSITORY')}/") and workflow.endswith(f"@{ref}")
    if event not in _RUN_THEIR_REF or not own:
        return False
    # A schedule runs nowhere else, and its event need not name the repository.
    return ref.startswith("refs/heads/") if event == "schedule" else ref == _default_ref(environ)


def _default_ref(environ: Mapping[str, str]) -> str | None:
    try:
        event = msgspec.json.decode(Path(environ["GITHUB_EVENT_PATH"]).read_bytes(), type=_Event)
    except (OSError, KeyError, ValueError, RecursionError):
        return None
    return f"refs/heads/{event.repository.default_branch}"
