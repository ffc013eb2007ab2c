"""Resources that drift and come back, and the events that made them."""

from tests.support.plans import plan, resource, rule
from tests.support.trail import ACCOUNT, event

LOGS_ARN = f"arn:aws:logs:us-east-1:{ACCOUNT}:log-group:/app"
QUEUE_URL = f"https://sqs.us-east-1.amazonaws.com/{ACCOUNT}/jobs"
PATCHER = {"type": "AssumedRole", "arn": f"arn:aws:sts::{ACCOUNT}:assumed-role/patcher/nightly"}
AUTOMATION = "evidence: {automation: [patcher, deployer]}\n"


def trail(events):
    return {"Records": events}


def changed(address, own, recorded, live=None, planned=None, **options):
    """By default the apply puts the recorded values back. Without `live`, nothing drifted."""
    if live is None:
        return resource(address, live=own | recorded, **options)
    return resource(address, own | recorded, own | live, own | (planned or recorded), **options)


def logs(days=None, planned=None, **options):
    own, values = (
        {"name": "/app", "arn": LOGS_ARN},
        [one and {"retention_in_days": one} for one in (365, days, planned)],
    )
    return changed("aws_cloudwatch_log_group.app", own, *values, **options)


def queue(timeout=None, planned=None, **options):
    own = {"id": QUEUE_URL, "url": QUEUE_URL, "name": "jobs", "arn": f"arn:aws:sqs:us-east-1:{ACCOUNT}:jobs"}
    values = [one and {"visibility_timeout_seconds": one} for one in (30, timeout, planned)]
    return changed("aws_sqs_queue.jobs", own, *values, **options)


def server(patched=None, key="PatchedAt", address="aws_instance.web"):
    own = {"id": "i-1", "arn": f"arn:aws:ec2:us-east-1:{ACCOUNT}:instance/i-1"}
    return changed(address, own, {"tags": {key: "never"}}, patched and {"tags": {key: patched}})


def group(*ports):
    """Ports opened by hand, which the apply keeps."""
    own = {"id": "sg-1", "arn": f"arn:aws:ec2:us-east-1:{ACCOUNT}:security-group/sg-1"}
    live = {"ingress": [rule(port, "0.0.0.0/0") for port in ports]} if ports else None
    return changed("aws_security_group.web", own, {"ingress": []}, live, live, code={})


def patching(value, key="PatchedAt", by=PATCHER):
    tags = {"items": [{"key": key, "value": value}]}
    return event("ec2", "CreateTags", 3, by, resourcesSet={"items": [{"resourceId": "i-1"}]}, tagSet=tags)


def calm():
    return plan(logs(), queue(), server())


def opening(port, by="operator", hour=2):
    ranges = {"items": [{"cidrIp": "0.0.0.0/0"}]}
    items = [{"ipProtocol": "tcp", "fromPort": port, "toPort": port, "ipRanges": ranges}]
    return event("ec2", "AuthorizeSecurityGroupIngress", hour, by, groupId="sg-1", ipPermissions={"items": items})
