"""Made-up CloudTrail records, in AWS's documented shape, and plans for them to explain."""

from itertools import count

from tests.support.plans import plan, resource

ACCOUNT = "123456789012"
PLANNED_AT = "2026-01-05T10:00:00Z"
_ids = count(1)


def user(name):
    return {"type": "IAMUser", "arn": f"arn:aws:iam::{ACCOUNT}:user/{name}", "accessKeyId": "AKIACANARY"}


def event(source, name, hour, by="operator", /, **request):
    return {
        "eventSource": f"{source}.amazonaws.com",
        "eventName": name,
        "eventTime": f"2026-01-05T{hour:02}:00:00Z",
        "eventID": f"event-{next(_ids)}",
        "awsRegion": "us-east-1",
        "recipientAccountId": ACCOUNT,
        "userIdentity": user(by) if isinstance(by, str) else by,
        "userAgent": "aws-cli/2.17.0 CANARY",
        "readOnly": False,
        "requestParameters": request,
        "responseElements": {"credentials": {"sessionToken": "CANARY"}},
    }


def retention(hour, by="operator", days=7, group="/app"):
    return event("logs", "PutRetentionPolicy", hour, by, logGroupName=group, retentionInDays=days)


def drifted(address, identifying, recorded, live, region="us-east-1"):
    own = {"arn": f"arn:aws:service:{region}:{ACCOUNT}:thing", **identifying}
    return resource(address, own | recorded, live and own | live, own | recorded)


def timed(*resources):
    return plan(*resources, timestamp=PLANNED_AT)


def shortened(**options):
    sides = {"retention_in_days": 365}, {"retention_in_days": 7}
    return timed(drifted("aws_cloudwatch_log_group.a", {"name": "/app"}, *sides, **options))
