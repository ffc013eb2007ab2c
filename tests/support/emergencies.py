"""A policy that says who may authorize a change by hand."""

from tests.support.plans import plan, resource, rule
from tests.support.stories import GROUP, group

POLICY = """
approvers: {oncall: {users: [reviewer]}, network: {users: [second-reviewer]}}
emergency: {from: oncall, max_window: 12h}
"""
VPN, OFFICE, WORLD = rule(5432, "10.8.0.0/16"), rule(3306, "10.9.0.0/16"), rule(22, "0.0.0.0/0")


def added(*rules):
    return plan(resource(GROUP, group(), group() | {"ingress": [*group()["ingress"], *rules]}, code={}))
