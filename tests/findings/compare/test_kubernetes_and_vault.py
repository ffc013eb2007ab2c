"""Roles, network policies, manifests and Vault policies are judged by what they permit."""

import pytest
import yaml

from tests.support.plans import plan, resource


def weakening(here, type, old, new):
    found = [
        one
        for one in here.check(plan(resource(f"{type}.a", live=old, planned=new))).findings
        if one["kind"] == "weakens"
    ]
    return (found[0]["severity"], found[0]["summary"]) if found else None


def role(*rules):
    return {"rule": [{"api_groups": [""], "verbs": verbs.split(), "resources": on.split()} for verbs, on in rules]}


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        (role(("get", "pods")), role(("get", "pods secrets")), ("high", "get on secrets added")),
        (role(("get list", "pods")), role(("list", "pods"), ("get", "pods")), None),
        (role(("*", "pods")), role(("delete", "pods")), None),
        (None, role(("get", "pods")), None),
        (None, role(("*", "*")), ("critical", "* on * added")),
        (None, role(("impersonate", "users")), ("critical", "impersonate on users added")),
    ],
)
def test_a_role(here, old, new, found):
    assert weakening(here, "kubernetes_cluster_role_v1", old, new) == found


def ingress(*rules):
    return {"spec": [{"policy_types": ["Ingress"], "ingress": list(rules)}]}


def from_(cidr, *ports):
    return {"from": [{"ip_block": [{"cidr": cidr}]}], "ports": [{"port": port, "protocol": "TCP"} for port in ports]}


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        (ingress(), ingress({"from": [], "ports": []}), "spec.ingress: all traffic with anywhere added"),
        (
            ingress(from_("10.0.0.0/8", "80")),
            ingress(from_("10.0.0.0/8")),
            "spec.ingress: all traffic with 10.0.0.0/8 added",
        ),
        (ingress(from_("10.0.0.0/8")), ingress(from_("10.1.0.0/16", "80")), None),
        (ingress({}), ingress(from_("10.0.0.0/8")), None),
        (ingress(), None, "this protection is removed"),
    ],
)
def test_a_network_policy(here, old, new, found):
    assert weakening(here, "kubernetes_network_policy_v1", old, new) == (found and ("high", found))


@pytest.mark.parametrize(
    ("manifest", "severity"),
    [
        ({"subjects": [{"kind": "Group", "name": "system:anonymous"}], "roleRef": {"name": "view"}}, "critical"),
        ({"subjects": [{"kind": "ServiceAccount", "name": "web"}], "roleRef": {"name": "view"}}, None),
        ({"rules": [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}]}, "critical"),
        ({"spec": {"template": {"spec": {"hostPID": True}}}}, "critical"),
        ({"spec": {"containers": [{"name": "a", "securityContext": {"privileged": True}}]}}, "critical"),
        ({"spec": {"rules": [{"host": "*.example.com"}]}}, None),
    ],
)
def test_a_new_manifest(here, manifest, severity):
    text = yaml.safe_dump({"kind": "Thing", **manifest})
    for type, values in {
        "kubernetes_manifest": {"manifest": manifest},
        "kubectl_manifest": {"yaml_body_parsed": text},
    }.items():
        assert (weakening(here, type, None, values) or [None])[0] == severity


def vault(*rules):
    return {
        "policy": "\n".join(
            f'path "{path}" {{\n  capabilities = {str(may.split()).replace(chr(39), chr(34))}\n}}'
            for path, may in rules
        )
    }


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        (vault(("kv/a/*", "read")), vault(("kv/a/*", "read update")), ("high", "policy: update on kv/a/* added")),
        (vault(("kv/*", "read")), vault(("kv/a/*", "read")), None),
        (vault(("kv/*", "read")), {"policy": '{"path": {"kv/+/b": {"capabilities": ["read"]}}}'}, None),
        (
            vault(("kv/*", "read"), ("kv/root", "deny")),
            vault(("kv/*", "read")),
            ("high", "policy: read on kv/root added"),
        ),
        (
            vault(("kv/*", "read update"), ("kv/a", "read")),
            vault(("kv/*", "read update")),
            ("high", "policy: update on kv/a added"),
        ),
        (None, vault(("kv/a/*", "read")), None),
        (None, vault(("sys/policies/*", "update")), ("critical", "policy: update on sys/policies/* added")),
    ],
)
def test_a_vault_policy(here, old, new, found):
    assert weakening(here, "vault_policy", old, new) == found


def test_a_vault_policy_that_cannot_be_read_needs_a_person(here):
    assert weakening(here, "vault_policy", None, {"policy": 'path "*" { capabilities = ["sudo"'})[0] == "high"
