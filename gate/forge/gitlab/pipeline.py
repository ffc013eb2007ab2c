"""Finds the merge request or the merge train from the variables that GitLab CI sets."""

from collections.abc import Mapping

from gate.forge.interface import ForgeError, GitServer, PullJob, QueueJob, Repository

TOKEN, REPOSITORY = "GITLAB_TOKEN", "CI_PROJECT_PATH"
GIT = GitServer("CI_SERVER_URL", "https://gitlab.com", "oauth2")

# A pipeline of another branch or project can be handed a merge request's variables, but checks out its own code.
_CHECK_OUT_THE_MERGE_REQUEST = {"merge_request_event", "parent_pipeline"}


def find_job(environ: Mapping[str, str]) -> PullJob | QueueJob | None:
    """Return the job of a merge request or a merge train, or None in any other pipeline and outside GitLab CI."""
    if not environ.get("GITLAB_CI") or not environ.get("CI_MERGE_REQUEST_IID"):
        return None
    try:
        number, pipeline, job = (int(environ[f"CI_{name}"]) for name in ("MERGE_REQUEST_IID", "PIPELINE_ID", "JOB_ID"))
        # CI_PROJECT_ID can be a fork's.
        project, base = environ["CI_MERGE_REQUEST_PROJECT_ID"], environ["CI_MERGE_REQUEST_TARGET_BRANCH_NAME"]
        commit, url = environ["CI_COMMIT_SHA"], environ.get("CI_JOB_URL", "")
    except (KeyError, ValueError):
        raise ForgeError(
            "some of GitLab's merge request variables are missing. Pass all the CI_ variables on."
        ) from None
    from gate.forge.gitlab.repository import connect, gitlab_repository, train_numbers

    repository = gitlab_repository(environ, environ.get("CI_MERGE_REQUEST_PROJECT_PATH") or project, project)
    if environ.get("CI_MERGE_REQUEST_EVENT_TYPE") == "merge_train":
        api = connect(environ)
        return QueueJob(
            repository=repository,
            head=commit,
            base=base,
            url=url,
            members=lambda: list(map(repository.history.pull, train_numbers(api, project, base, number))),
        )
    # In a merged-result pipeline, CI_COMMIT_SHA is a temporary merge.
    head = environ.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or commit
    has_its_code = environ.get("CI_PIPELINE_SOURCE") in _CHECK_OUT_THE_MERGE_REQUEST
    return PullJob(
        repository=repository,
        head=head,
        base=base,
        url=url,
        number=number,
        workflow="",
        run=pipeline,
        attempt=job,
        has_its_code=has_its_code,
        merged_result=commit if has_its_code else None,
    )


def open_repository(environ: Mapping[str, str], name: str) -> Repository:
    from gate.forge.gitlab.repository import gitlab_repository

    return gitlab_repository(environ, name, name)
