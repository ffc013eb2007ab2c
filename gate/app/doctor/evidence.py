"""The checks of the sources of evidence that the jobs name and that the policy requires."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import timedelta
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from gate.app import clock
from gate.app.doctor.checks import checking
from gate.app.doctor.jobs import GateJob
from gate.app.plans.audit_logs import require_libraries
from gate.app.run_context import RunContext
from gate.evidence.audit_log import Query
from gate.evidence.budget import Budget
from gate.evidence.errors import UnreachableError
from gate.model.checkup import Check, failed, ok, unchecked
from gate.model.policy import Policy

if TYPE_CHECKING:
    from gate.evidence.aws.session import Aws

_OPTIONS = ("audit-log", "live", "inventory")
_SOME_EVENT = {"AttributeKey": "EventName", "AttributeValue": "CreateBucket"}
# For each other cloud: what holds a log, the variable that names one, and how its API writes that.
_SCOPES = {
    "azure": ("subscription", "ARM_SUBSCRIPTION_ID", ""),
    "google": ("project", "GOOGLE_CLOUD_PROJECT", "projects/"),
}
_NO_NAME, _SECONDS = "drift-gate-doctor", 30
_AS_THE_JOB = "Run this with the credentials of the role that plans, or in a job that has them."


def evidence(policy: Policy, jobs: Sequence[GateJob], context: RunContext) -> Iterator[Check]:
    """Check that required sources are given, and try one small read of each source that is."""
    in_pipeline = bool(context.provenance.forge)
    for source in policy.evidence.require:
        option = source.replace("_", "-")
        for job in jobs:
            if job.commands & {"check", "verify", "scan"} and option not in job.options:
                yield failed(
                    f"The policy requires the source {source}, and {job} is not given it, so it ends with an error.",
                    f"Give that job --{option}: on GitHub as the input {option}, and on GitLab in GATE_ARGS.",
                )
    for job in jobs:
        clouds = (cloud for cloud in job.options.get("audit-log", "").split() if cloud in _SCOPES)
        for cloud in (cloud for cloud in clouds if job.extras is not None and cloud not in job.extras):
            yield failed(
                f"The library for --audit-log {cloud} is not installed in {job}.",
                f"In the pipeline's file, set the variable GATE_EXTRAS to {cloud} for that job.",
            )
    given = ((name, job.options[name]) for job in jobs for name in _OPTIONS if name in job.options)
    sources = dict.fromkeys(
        (name, value) for name, text in given for value in ([text] if "$" in text else text.split())
    )
    if not (sources or policy.evidence.require):
        yield ok("No job names a source of evidence, which is optional. The gate cannot say who made a change.")
    for option, value in sources:
        if value in ("cloudtrail", "aws") or (value.startswith("s3://") and "$" not in value):
            yield from _in_aws(policy, option, value, in_pipeline)
        elif option == "audit-log" and value in _SCOPES:
            yield from _in_other_cloud(value, context.environ, in_pipeline)
        else:
            because = "only the job itself can read that source"
            yield unchecked(
                f"--{option} {value}", because, "Look for \"Not seen\" in the gate's comment or the job's log."
            )


def _in_aws(policy: Policy, option: str, value: str, in_pipeline: bool) -> Iterator[Check]:
    # Imported here, because boto3 is slow to load.
    from gate.evidence.aws.session import Aws

    aws = Aws(policy.evidence.roles)
    accounts = [None] if value.startswith("s3://") else [None, *policy.evidence.roles]
    for account in accounts:
        name = f"--{option} {value}" + (f" in the account {account}" if account else "")
        yield _tried(name, partial(_read, aws, account, value), in_pipeline)


@checking("--audit-log {cloud}")
def _in_other_cloud(cloud: str, environ: Mapping[str, str], in_pipeline: bool) -> Iterator[Check]:
    what, variable, prefix = _SCOPES[cloud]
    if not (scope := environ.get(variable, "").strip().lower()):
        yield unchecked(f"--audit-log {cloud}", f"no {what} is named", f"Set {variable} to one that you plan.")
        return
    require_libraries([cloud])

    def read() -> str:
        # A name that nothing has keeps the answer empty.
        query, now = Query(prefix + scope, _NO_NAME, _NO_NAME), clock.now()
        read_api = import_module(f"gate.evidence.{cloud}.api").read_api
        search = read_api([query], now - timedelta(hours=1), now, Budget(_SECONDS), lambda _: None, lambda _: None)
        if failure := search.failures.get(query):
            raise UnreachableError(failure, "denied" if "was denied" in failure else None)
        return f"the log of the {what} {scope} can be read"

    yield _tried(f"--audit-log {cloud}", read, in_pipeline)


def _tried(name: str, read: Callable[[], str], in_pipeline: bool) -> Check:
    try:
        return ok(f"{name}: {read()}, with the credentials of this {'job' if in_pipeline else 'terminal'}.")
    except UnreachableError as error:
        # Outside the pipeline, a refusal is about other credentials than the job's.
        if "NoSuchBucket" in str(error) or "is empty" in str(error) or (in_pipeline and error.refusal == "denied"):
            return failed(f"{name} cannot be read. {error}", "Correct the address, or give the job's role that right.")
        return unchecked(name, f"the read failed. {error}", _AS_THE_JOB)


def _read(aws: "Aws", account: str | None, value: str) -> str:
    """Make one call that the source needs, and say what that showed."""
    from gate.evidence.aws.session import reaching

    region = aws.client("sts", None, None).meta.region_name
    region = "us-east-1" if region == "aws-global" else region
    if value == "cloudtrail":
        with reaching("look up an event", "cloudtrail:LookupEvents"):
            aws.client("cloudtrail", account, region).lookup_events(
                LookupAttributes=[_SOME_EVENT], StartTime=clock.now() - timedelta(days=1), MaxResults=1
            )
        return "the event history can be read"
    if value == "aws":
        with reaching("list the security groups", "ec2:DescribeSecurityGroups"):
            aws.client("ec2", account, region).describe_security_groups(MaxResults=5)
        return "a first read, of security groups, works"
    bucket, _, prefix = value.removeprefix("s3://").partition("/")
    client = aws.client("s3", None, None)
    with reaching(f"list {value}", "s3:ListBucket"):
        keys = [entry["Key"] for entry in client.list_objects_v2(Bucket=bucket, Prefix=prefix).get("Contents", ())]
    if not (key := next((key for key in keys if not key.endswith("/")), None)):
        raise UnreachableError(f"{value} is empty.")
    with reaching(f"read a file of {value}", "s3:GetObject, and kms:Decrypt if the trail is encrypted"):
        client.get_object(Bucket=bucket, Key=key)["Body"].close()
    return "its files can be listed and read"
