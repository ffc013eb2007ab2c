"""A policy with a safe list, and a plan that one of its entries can let pass."""

from tests.support.plans import plan, resource

POLICY = """
environments: {production: [envs/prod], other: ["**"]}
evidence: {automation: [patcher]}
rules: [{name: changes, when: {action: [create, update, delete, replace]}, require: {from: writers}}]
safe:
  - {name: automation, allow: revert, per_day: 2}
  - {name: replicas, allow: increase, type: aws_ecs_service, attribute: desired_count, up_to: 6}
  - {name: readers, allow: increase, type: aws_rds_cluster_instance, attribute: count, up_to: 3}
"""


def service(live, planned, recorded=None, **other):
    sides = [{"desired_count": one, "name": "a"} for one in (recorded or live, live, planned)]
    return plan(resource("aws_ecs_service.a", sides[0], sides[1], sides[2] | other))
