"""Listeners, listener rules, subscriptions and permissions that were added to managed parents."""

import json

import pytest

from tests.support.by_hand import TRUST, function
from tests.support.lab import ACCOUNT, REGION
from tests.support.plans import resource
from tests.support.taking_inventory import OTHER, held, ids, stack, take

ANSWER = [{"Type": "fixed-response", "FixedResponseConfig": {"StatusCode": "404", "ContentType": "text/plain"}}]
REDIRECT = [{"Type": "redirect", "RedirectConfig": {"Host": "example.net", "StatusCode": "HTTP_302"}}]


def judged(inventory):
    assert inventory.complete, inventory.unreachable
    return {each.id: (each.severity, each.exposure) for each in inventory.unmanaged}


@pytest.fixture
def listener(aws, faults, only):
    """A new internal load balancer's ARN, and that of its listener."""
    only("aws_lb_listener", "aws_lb_listener_rule")
    subnets = [subnet["SubnetId"] for subnet in aws("ec2").describe_subnets()["Subnets"][:2]]
    name = f"lb{len(aws('elbv2').describe_load_balancers()['LoadBalancers'])}"
    [balancer] = aws("elbv2").create_load_balancer(Name=name, Subnets=subnets, Scheme="internal")["LoadBalancers"]
    arn = balancer["LoadBalancerArn"]
    made = aws("elbv2").create_listener(LoadBalancerArn=arn, Protocol="HTTP", Port=80, DefaultActions=ANSWER)
    return arn, made["Listeners"][0]["ListenerArn"]


def add_rule(aws, listener, priority, path, actions=ANSWER, **more):
    conditions = [{"Field": "path-pattern", "PathPatternConfig": {"Values": [path]}}]
    made = aws("elbv2").create_rule(
        ListenerArn=listener, Priority=priority, Conditions=conditions, Actions=actions, **more
    )
    return made["Rules"][0]["RuleArn"]


def test_a_catch_all_rule_is_high_and_goes_to_the_stack_of_its_listener(aws, listener):
    _, arn = listener
    everything, narrow = add_rule(aws, arn, 1, "/*", REDIRECT), add_rule(aws, arn, 2, "/old/*", REDIRECT)
    declared = add_rule(aws, arn, 3, "*")
    add_rule(aws, arn, 4, "/shop", Tags=[{"Key": "elbv2.k8s.aws/cluster", "Value": "main"}])
    plans = {"app": stack(held("aws_alb_listener_rule.a", declared)), "edge": stack(held("aws_lb_listener.a", arn))}
    inventory = take(plans=plans)
    assert judged(inventory) == {everything: ("high", "redirecting every request"), narrow: ("medium", None)}
    assert {(each.stack, each.import_id) for each in inventory.adoptions} == {("edge", everything), ("edge", narrow)}
    assert (inventory.under_code, inventory.left_out) == (1, {"parent": 1})
    assert ids(take()) == []


def test_a_new_listener_is_adopted_before_its_rules(aws, listener):
    balancer, arn = listener
    rule = add_rule(aws, arn, 1, "/admin")
    assert [each.import_id for each in take(held("aws_lb.a", balancer)).adoptions] == [arn, rule]


def test_a_subscriber_outside_is_high_and_its_address_is_not_shown(aws, faults, only):
    only("aws_sns_topic_subscription")
    topic = aws("sns").create_topic(Name="orders")["TopicArn"]

    def subscribe(protocol, endpoint):
        return aws("sns").subscribe(TopicArn=topic, Protocol=protocol, Endpoint=endpoint)["SubscriptionArn"]

    hook = subscribe("https", "https://example.net/CANARY")
    own, foreign = (subscribe("sqs", f"arn:aws:sqs:{REGION}:{account}:copy") for account in (ACCOUNT, OTHER))
    subscribe("https", "https://global.sns-api.chatbot.amazonaws.com")
    ours = held("aws_sns_topic.a", topic)
    assert judged(take(ours)) == {
        hook: ("high", "sending outside AWS by https"),
        own: ("medium", None),
        foreign: ("high", f"sending to the outside account {OTHER}"),
    }
    assert judged(take(ours, policy=f"accounts: ['{OTHER}']"))[foreign] == ("medium", None)
    theirs = stack(held("aws_sns_topic_subscription.a", foreign), account=OTHER)
    both = take(plans={"app": stack(ours), "theirs": theirs}, policy=f"inventory: {{accounts: {ACCOUNT}}}")
    assert ids(both) == sorted([hook, own])


def test_an_unconfirmed_subscription_and_a_deleted_topic_give_nothing(faults, only):
    only("aws_sns_topic_subscription")
    ours = held("aws_sns_topic.a", f"arn:aws:sns:{REGION}:{ACCOUNT}:gone")
    member = "<Subscriptions><member><SubscriptionArn>PendingConfirmation</SubscriptionArn></member></Subscriptions>"
    pending = "<{0}Response><{0}Result>{1}</{0}Result></{0}Response>".format("ListSubscriptionsByTopic", member)
    for reply in (200, pending), (404, "<ErrorResponse><Error><Code>NotFound</Code></Error></ErrorResponse>"):
        faults.replies["sns:ListSubscriptionsByTopic"] = [reply]
        assert ids(take(ours)) == []


def test_a_subscription_to_a_foreign_topic_does_not_add_that_account(faults, only):
    only("aws_sns_topic_subscription", "aws_sqs_queue")
    inventory = take(held("aws_sqs_queue.a", "a"), held("aws_sns_topic_subscription.a", "b", account=OTHER))
    assert {each.account for each in inventory.coverage} == {ACCOUNT}


@pytest.fixture
def permit(aws, lab, faults, only):
    only("aws_lambda_permission")
    role = aws("iam").create_role(RoleName="job", AssumeRolePolicyDocument=TRUST)["Role"]["Arn"]
    for name in ("api", "worker"):
        function(aws, name, role)

    def permit(name, statement, principal, action="lambda:InvokeFunction", **more):
        aws("lambda").add_permission(
            FunctionName=name, StatementId=statement, Principal=principal, Action=action, **more
        )

    yield permit
    lab.reset()


API, WORKER = held("aws_lambda_function.api", "api"), held("aws_lambda_function.worker", "worker")


def test_a_permission_is_judged_by_whom_it_lets_in(permit):
    permit("api", "all", "*")
    permit("api", "partner", OTHER)
    permit("api", "their-topic", "sns.amazonaws.com", SourceArn=f"arn:aws:sns:{REGION}:{OTHER}:a")
    permit("api", "our-topic", "sns.amazonaws.com", SourceArn=f"arn:aws:sns:{REGION}:{ACCOUNT}:a")
    permit("api", "edge", "replicator.lambda.amazonaws.com", "lambda:GetFunction")
    permit("worker", "on-an-unmanaged-function", "*")
    inventory = take(API)
    assert judged(inventory) == {
        "api/all": ("high", "open to anyone"),
        "api/partner": ("high", f"open to the outside account {OTHER}"),
        "api/their-topic": ("high", f"open to the outside account {OTHER}"),
        "api/our-topic": ("medium", None),
    }
    first = inventory.adoptions[0]
    assert first.block == 'import {\n  to = aws_lambda_permission.all\n  id = "api/all"\n}\n'
    assert first.steps[0].commands == (f"aws lambda get-policy --function-name=api --region={REGION}",)


def test_a_declared_permission_covers_only_its_own_function_and_alias(aws, permit):
    version = aws("lambda").publish_version(FunctionName="api")["Version"]
    aws("lambda").create_alias(FunctionName="api", Name="live", FunctionVersion=version)
    for name, more in ("api", {}), ("worker", {}), ("api", {"Qualifier": "live"}):
        permit(name, "events", "events.amazonaws.com", **more)

    def left(**values):
        permission = resource("aws_lambda_permission.a", live={"id": "events", "statement_id": "events"} | values)
        return ids(take(plans={"app": stack(API, WORKER), "events": stack(permission)}))

    arn = f"arn:aws:lambda:{REGION}:{ACCOUNT}:function:api"
    assert left(function_name="api", qualifier="") == left(function_name=arn) == ["api:live/events", "worker/events"]
    assert left(function_name="api", qualifier="live") == ["api/events", "worker/events"]


def test_what_the_provider_adds_for_a_public_url_is_left_out(permit):
    permit("api", "FunctionURLAllowPublicAccess", "*", "lambda:InvokeFunctionUrl", FunctionUrlAuthType="NONE")
    permit("api", "FunctionURLAllowInvokeAction", "*", InvokedViaFunctionUrl=True)
    url = held("aws_lambda_function_url.a", "api", function_name="api", authorization_type="NONE")
    assert (ids(take(API, url)), len(ids(take(API)))) == ([], 2)
    permit("worker", "FunctionURLAllowInvokeAction", "*")
    url = held("aws_lambda_function_url.a", "worker", function_name="worker", authorization_type="NONE")
    assert ids(take(WORKER, url)) == ["worker/FunctionURLAllowInvokeAction"]


@pytest.mark.parametrize(
    "reply",
    [(403, json.dumps({"__type": "AccessDeniedException"})), (200, "CANARY"), (200, json.dumps({"Policy": "CANARY"}))],
)
def test_a_policy_that_cannot_be_read_makes_the_type_unreachable(faults, only, reply):
    only("aws_lambda_permission")
    faults.replies |= {"lambda:ListAliases": [(200, '{"Aliases": []}')], "lambda:GetPolicy": [reply]}
    assert [each.permissions for each in take(API).unreachable] == [("lambda:GetPolicy",)]
