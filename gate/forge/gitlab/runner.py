"""What the variables of GitLab CI say about the job itself."""

from collections.abc import Mapping

from gate.model.record import Provenance

# These read the CI file of their branch. A child pipeline's can be any artifact.
_RUN_THEIR_BRANCH = {"push", "schedule", "web", "api", "trigger", "pipeline"}


def provenance(environ: Mapping[str, str]) -> Provenance | None:
    """Describe the job, or return None outside GitLab CI."""
    if not environ.get("GITLAB_CI"):
        return None
    source, ref = environ.get("CI_PIPELINE_SOURCE"), _ref(environ)
    return Provenance(
        forge="gitlab",
        workflow=environ.get("CI_CONFIG_PATH") or None,
        name=environ.get("CI_JOB_NAME") or None,
        event=source or None,
        url=environ.get("CI_JOB_URL") or None,
        ref=ref,
        started_by=environ.get("GITLAB_USER_LOGIN") or None,
        default_branch_code=source in _RUN_THEIR_BRANCH and ref == f"refs/heads/{environ.get('CI_DEFAULT_BRANCH', '')}",
    )


def pipeline_commit(environ: Mapping[str, str]) -> tuple[str, str]:
    """Return the project's path and the commit that the job runs on."""
    # CI_PROJECT_PATH can be a fork's.
    name = environ.get("CI_MERGE_REQUEST_PROJECT_PATH") or environ.get("CI_PROJECT_PATH", "")
    return name, environ.get("CI_COMMIT_SHA", "")


def _ref(environ: Mapping[str, str]) -> str | None:
    if number := environ.get("CI_MERGE_REQUEST_IID"):
        return f"refs/merge-requests/{number}/head"
    if tag := environ.get("CI_COMMIT_TAG"):
        return f"refs/tags/{tag}"
    return f"refs/heads/{branch}" if (branch := environ.get("CI_COMMIT_BRANCH")) else None
