"""Small plans in Terraform's JSON shape, for situations that no recorded case holds."""

import copy
import json
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests/cases"
UNKNOWN = object()
SAME = object()


def recorded_case(name):
    return json.loads((CASES / name / "plan.json").read_text())


def rule(port, *cidrs, to=None, protocol="tcp", **other):
    return {
        "protocol": protocol,
        "from_port": port,
        "to_port": port if to is None else to,
        "cidr_blocks": [cidr for cidr in cidrs if ":" not in cidr],
        "ipv6_cidr_blocks": [cidr for cidr in cidrs if ":" in cidr],
        "description": "",
        "self": False,
        **other,
    }


def document(*statements):
    return json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **one} for one in statements]})


def resource(address, recorded=SAME, live=None, planned=SAME, *, actions=None, code=None, marks=None, row=(), **change):
    """One object. `code` is its expressions, by default a reference for each known planned attribute."""
    planned = live if planned is SAME else planned
    module, type, name = re.fullmatch(r"(?:(module\..*)\.)?([a-z0-9]+_\w+)\.(\w+)(?:\[.*\])?", address).groups()
    head = {"address": address, "mode": "managed", "type": type, "name": name}
    head |= {"module_address": module} if module else {}
    masks = {"before_sensitive": marks or {}, "after_sensitive": marks or {}}
    guessed = (
        "create" if live is None else "delete" if planned is None else "no-op" if same(live, planned) else "update"
    )
    change = {"actions": actions or [guessed], "before": live, "after": _known(planned), **masks, **change}
    drift = {"actions": ["update" if live else "delete"], "before": recorded, "after": live, **masks}
    if code is None:
        code = {
            key: {"references": ["var.x"]} for key, value in (planned or {}).items() if value not in (None, UNKNOWN)
        }
    return {
        "head": head,
        "change": {**head, **dict(row), "change": {"after_unknown": _unknown(planned), **change}},
        "drift": None if recorded is SAME else {**head, "change": drift},
        "code": code,
    }


def same(one, other):
    return json.dumps(one, default=id, sort_keys=True) == json.dumps(other, default=id, sort_keys=True)


def plan(*resources, **top):
    root = {}
    for one in resources:
        module = root
        for call in re.findall(r"module\.(\w+)", one["head"].get("module_address", "")):
            calls = module.setdefault("module_calls", {})
            module = calls.setdefault(call, {"source": f"./{call}", "module": {}})["module"]
        module.setdefault("resources", []).append({**one["head"], "expressions": one["code"]})
    state = [{**one["head"], "values": live} for one in resources if (live := one["change"]["change"]["before"])]
    return copy.deepcopy(
        {
            "format_version": "1.2",
            "terraform_version": "1.15.5",
            "planned_values": {"root_module": {}},
            "resource_drift": [one["drift"] for one in resources if one["drift"]],
            "resource_changes": [one["change"] for one in resources],
            "prior_state": {"values": {"root_module": {"resources": state}}},
            "configuration": {"root_module": root},
            **top,
        }
    )


def _known(value):
    if isinstance(value, dict):
        return {key: _known(item) for key, item in value.items() if item is not UNKNOWN}
    return [_known(item) for item in value] if isinstance(value, list) else None if value is UNKNOWN else value


def _unknown(value):
    if isinstance(value, dict):
        return {key: mask for key, item in value.items() if (mask := _unknown(item)) is not False}
    return [_unknown(item) for item in value] if isinstance(value, list) else value is UNKNOWN
