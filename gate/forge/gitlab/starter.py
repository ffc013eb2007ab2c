"""Asks GitLab who started the job."""

from urllib.parse import urlsplit

from msgspec import Struct

from gate.forge.gitlab.api import GitLabApi
from gate.forge.interface import ForgeError, Starter


class _User(Struct):
    username: str
    bot: bool


class _Pipeline(Struct):
    source: str


class _Job(Struct):
    id: int
    status: str
    ref: str
    tag: bool
    web_url: str
    # Whoever started the pipeline, or played or retried this job. A trigger token or a schedule acts as its owner.
    user: _User
    pipeline: _Pipeline


def started_by(server: str, job_token: str, project: str) -> Starter:
    if not job_token:
        raise ForgeError("CI_JOB_TOKEN is not set, so nobody can be proven. Run this in a pipeline.")
    job = GitLabApi(server, job_token, job_token=True).get("/job", _Job)
    if urlsplit(job.web_url).path.lower() != f"{urlsplit(server).path}/{project}/-/jobs/{job.id}".lower():
        raise ForgeError(f"CI_JOB_TOKEN is not that of a job in {project}. Run this in that project's own pipeline.")
    return Starter(
        login=job.user.username,
        person=not job.user.bot,
        by_hand=job.pipeline.source == "web",
        branch=None if job.tag or job.pipeline.source == "merge_request_event" else job.ref,
        running=job.status == "running",
    )
