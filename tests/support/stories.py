"""The plans that the stories about the ledger share."""

from tests.support.plans import plan, resource, rule

GROUP = "aws_security_group.web"
# A plan against an empty state would need an approval of its own.
ALREADY_THERE = resource("aws_sns_topic.alerts", live={"name": "alerts"})


def group(*ports, **other):
    return {"id": "sg-0a1b", "ingress": [rule(443, "10.0.0.0/8"), *(rule(one, "0.0.0.0/0") for one in ports)], **other}


def opened(*ports, **top):
    """A port opened by hand, which the apply keeps."""
    return plan(resource(GROUP, group(), group(*ports), code={}), **top)


def in_state(*ports, **top):
    return plan(resource(GROUP, live=group(*ports), code={}), **top)


def closing(*ports, **top):
    return plan(resource(GROUP, group(), group(*ports), group()), **top)


def deleted(*names, beside=()):
    """`beside` names topics that stay, as `existing` has them."""
    topics = [resource(f"aws_sns_topic.{name}", live={"name": name}) for name in beside]
    tables = [resource(f"aws_dynamodb_table.{name}", live={"name": name}, planned=None) for name in names]
    return plan(*tables, *([ALREADY_THERE, *topics] if beside else []))


def half_created(done, left):
    made = resource(f"aws_sns_topic.{done}", live={"name": done})
    return plan(ALREADY_THERE, made, resource(f"aws_sns_topic.{left}", planned={"name": left}))


def created(*names):
    return plan(ALREADY_THERE, *(resource(f"aws_sns_topic.{name}", planned={"name": name}) for name in names))


def existing(*names):
    return plan(ALREADY_THERE, *(resource(f"aws_sns_topic.{name}", live={"name": name}) for name in names))
