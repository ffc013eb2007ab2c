"""Drift that needs an approval, and a policy that says whose."""

from tests.support.plans import plan, resource, rule


def policy(hub, approvers, require=""):
    hub.base_files[".gate/policy.yml"] = (
        f"version: 1\napprovers: {{them: {approvers}}}\ndefault_approvers: them\n"
        f"rules: [{{name: serious-drift, require: {{from: them, {require}}}}}]"
    )


def opened(*ports, other=()):
    live = {"ingress": [rule(port, "0.0.0.0/0") for port in ports]}
    return plan(resource("aws_security_group.a", {"ingress": []}, live, {"ingress": []}), *other)
