"""Drift that an apply keeps, and the means to accept it."""

from tests.support.plans import plan, resource, rule

ACCEPTED = ".gate/accepted.yml"
SECURITY = """version: 1
approvers: {security: {users: admin}}
rules: [{name: security-drift, when: {kind: drift, min_severity: high}, require: {from: security}}]
"""


def kept(*ports, planned=None):
    live = {"ingress": [rule(port, "0.0.0.0/0") for port in ports]}
    return plan(resource("aws_security_group.a", {"ingress": []}, live, planned or live))


def accept(here, id, until="2026-02-01"):
    return here.gate("accept", id, "--owner", "platform", "--reason", 'Vendor: "fix" #1 is due', "--until", until)


ID = "0" * 12 + "-" + "1" * 16
ENTRY = f"id: {ID}, owner: a, reason: b, until: 2026-03-01"
