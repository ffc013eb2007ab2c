"""The listings of what can be added to a managed resource without changing any of its attributes.

No plan shows a new listener, listener rule, subscription or function permission as drift. They are looked for only on
parents that a plan manages, because an unmanaged parent is reported itself.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from gate.evidence.aws.inventory.calls import Call, Caller, GoneError
from gate.evidence.aws.inventory.listing import ApiObject, Estate, Listing, because, needs
from gate.evidence.aws.inventory.network import BALANCER_TAGS, BALANCERS
from gate.findings.compare.exposure import callers, is_public
from gate.findings.compare.iam_policies import read_statements
from gate.findings.compare.ip_ranges import is_world, span
from gate.model.inventory import LiveObject

# Stands for a function URL that needs no signature. The provider adds permissions for it, and keeps none in the state.
PUBLIC_URL = "aws_lambda_function_url"

_LISTENERS = Call("elbv2", "DescribeListeners", "Listeners", 400)
_RULES = Call("elbv2", "DescribeRules", "Rules", 400)
_SUBSCRIPTIONS = Call("sns", "ListSubscriptionsByTopic", "Subscriptions")
_ALIASES = Call("lambda", "ListAliases", "Aliases")
_POLICY = Call("lambda", "GetPolicy", "Policy")
_ACCOUNT = re.compile(r"(?:arn:[^:]*:[^:]*:[^:]*:)?(\d{12})(?::.*)?")
_ANY_TEXT = re.compile(r"/?\*+|\*\.\*|\^?/?\(?\.[*+]\)?\$?")
_CHATBOT = re.compile(r"https://[a-z0-9-]+\.sns-api\.chatbot\.amazonaws\.com/?")
_URL_STATEMENTS = ("FunctionURLAllowPublicAccess", "FunctionURLAllowInvokeAction")
_EDGE_REPLICATOR = {"Service": "replicator.lambda.amazonaws.com"}


def permission_id(function: str, qualifier: str | None, statement: str) -> str:
    """Return the import id of a permission. The function is given by its name or its ARN."""
    return f"{qualified_name(function, qualifier)}/{statement}"


def qualified_name(function: str, qualifier: str | None) -> str:
    """Return `NAME` or `NAME:QUALIFIER` for a function that is given by its name or its ARN."""
    name, _, own_qualifier = function.rpartition(":function:")[2].partition(":")
    return f"{name}:{qualifier or own_qualifier}".removesuffix(":")


def _of_parent(caller: Caller, call: Call, **parent: str) -> Any:
    """Return the call's answer, or nothing if the parent was deleted after the plan."""
    with suppress(GoneError):
        return caller.about(call, **parent)
    return ()


def _stranger(names: list[str], caller: Caller, estate: Estate) -> str | None:
    """Return the first account in these ARNs and ids that is not one of the estate's own."""
    accounts = {found[1] for name in names if (found := _ACCOUNT.fullmatch(name))}
    return min(accounts - estate.accounts - {caller.account}, default=None)


def _balancer_name(arn: str) -> str:
    return arn.rsplit(":", 1)[1].split("/")[2]


def _listeners(caller: Caller, estate: Estate) -> Iterator[LiveObject]:
    for balancer in estate.managed("aws_lb", caller):
        for item in _of_parent(caller, _LISTENERS, LoadBalancerArn=balancer):
            yield LiveObject(
                id=item["ListenerArn"],
                arn=item["ListenerArn"],
                name=f"{_balancer_name(balancer)} {item.get('Port', '')}".strip(),
                needs=needs(lb=balancer),
                exposure="facing the internet" if balancer in _facing_the_internet(caller) else None,
            )


def _facing_the_internet(caller: Caller) -> set[str]:
    return {item["LoadBalancerArn"] for item in caller.every(BALANCERS) if item.get("Scheme") == "internet-facing"}


def _rules(caller: Caller, estate: Estate) -> Iterator[LiveObject]:
    on_managed = (listener.id for listener in _listeners(caller, estate))
    for listener in sorted({*estate.managed("aws_lb_listener", caller), *on_managed}):
        for item in _of_parent(caller, _RULES, ListenerArn=listener):
            if not item["IsDefault"]:
                yield LiveObject(
                    id=item["RuleArn"],
                    arn=item["RuleArn"],
                    name=f"{_balancer_name(listener)} rule {item['Priority']}",
                    needs=needs(lb_listener=listener),
                    exposure=_rule_exposure(item),
                )


def _rule_exposure(rule: ApiObject) -> str | None:
    if not all(map(_matches_everything, rule.get("Conditions", ()))):
        return None
    redirects = any(action["Type"] == "redirect" for action in rule.get("Actions", ()))
    return "redirecting every request" if redirects else "taking every request"


def _matches_everything(condition: ApiObject) -> bool:
    forms = [condition, *(part for part in condition.values() if isinstance(part, dict))]
    values = [value for form in forms for value in (*form.get("Values", ()), *form.get("RegexValues", ()))]
    if condition["Field"] == "source-ip":
        return any(is_world(span(value)) for value in values)
    return condition["Field"] in ("path-pattern", "host-header") and any(map(_ANY_TEXT.fullmatch, values))


def _subscriptions(caller: Caller, estate: Estate) -> Iterator[LiveObject]:
    for topic in estate.managed("aws_sns_topic", caller):
        for item in _of_parent(caller, _SUBSCRIPTIONS, TopicArn=topic):
            # One that is unconfirmed or deleted has a word in place of its ARN, and receives nothing.
            if item["SubscriptionArn"].startswith("arn:"):
                yield LiveObject(
                    id=item["SubscriptionArn"],
                    arn=item["SubscriptionArn"],
                    name=f"{topic.rpartition(':')[2]} {item['Protocol']}",
                    needs=needs(sns_topic=topic),
                    left_out=because(aws=_CHATBOT.fullmatch(item["Endpoint"])),
                    exposure=_subscription_exposure(item, caller, estate),
                )


def _subscription_exposure(item: ApiObject, caller: Caller, estate: Estate) -> str | None:
    """Say where the messages go, if they leave. The endpoint is never named, because a webhook's URL is a secret."""
    if not item["Endpoint"].startswith("arn:"):
        return f"sending outside AWS by {item['Protocol']}"
    account = _stranger([item["Endpoint"]], caller, estate)
    return f"sending to the outside account {account}" if account else None


def _permissions(caller: Caller, estate: Estate) -> Iterator[LiveObject]:
    public_urls = set(estate.managed(PUBLIC_URL, caller))
    for function in estate.managed("aws_lambda_function", caller):
        aliases = [{"Qualifier": alias["Name"]} for alias in _of_parent(caller, _ALIASES, FunctionName=function)]
        for qualifier in ({}, *aliases):
            policy = _of_parent(caller, _POLICY, FunctionName=function, **qualifier)
            for statement in json.loads(policy)["Statement"] if policy else ():
                permission = _permission(statement, function, caller, estate)
                is_for_url = permission.id.partition("/")[0] in public_urls and _only_opens_the_url(statement)
                yield replace(permission, left_out="parent") if is_for_url else permission


def _permission(statement: ApiObject, function: str, caller: Caller, estate: Estate) -> LiveObject:
    [grant] = read_statements(json.dumps({"Statement": [statement]})) or []
    account = _stranger(list(callers(grant)), caller, estate)
    exposure = "open to anyone" if is_public(grant) else account and f"open to the outside account {account}"
    return LiveObject(
        id=permission_id(statement["Resource"], None, statement["Sid"]),
        # CloudFormation knows a permission by this alone.
        name=statement["Sid"],
        needs=needs(lambda_function=function),
        left_out=because(aws=statement.get("Principal") == _EDGE_REPLICATOR),
        exposure=exposure if grant.allow else None,
    )


def _only_opens_the_url(statement: ApiObject) -> bool:
    through_url = statement["Action"] == "lambda:InvokeFunctionUrl" or "InvokedViaFunctionUrl" in json.dumps(statement)
    return through_url and statement["Sid"] in _URL_STATEMENTS


LISTINGS = (
    Listing(
        "aws_lb_listener",
        ("ElasticLoadBalancingV2::Listener",),
        _LISTENERS,
        lambda live_object: live_object,
        ("elbv2 describe-listeners --listener-arns={}",),
        details=(BALANCER_TAGS,),
        aliases=("aws_alb_listener",),
        children=_listeners,
    ),
    Listing(
        "aws_lb_listener_rule",
        ("ElasticLoadBalancingV2::ListenerRule",),
        _RULES,
        lambda live_object: live_object,
        ("elbv2 describe-rules --rule-arns={}",),
        details=(BALANCER_TAGS,),
        aliases=("aws_alb_listener_rule",),
        children=_rules,
    ),
    Listing(
        "aws_sns_topic_subscription",
        ("SNS::Subscription",),
        _SUBSCRIPTIONS,
        lambda live_object: live_object,
        ("sns get-subscription-attributes --subscription-arn={}",),
        children=_subscriptions,
    ),
    Listing(
        "aws_lambda_permission",
        ("Lambda::Permission",),
        _POLICY,
        lambda live_object: live_object,
        ("lambda get-policy --function-name={start}",),
        children=_permissions,
        other_calls=(_ALIASES,),
    ),
)
