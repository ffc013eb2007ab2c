"""Prints a large plan for benchmarks: recorded cases repeated as instances of a module.

python benchmarks/grow_plan.py RESOURCES [DRIFTED_SHARE [tagged]] > plan.json

The bulk is tests/cases/untouched, with its usual noise. Copies of tests/cases/port-opened-reverted add one real
drift each, until DRIFTED_SHARE (default 0.02, at most 0.5) of the resources have one. With `tagged`, each instance
has a default tag of its own, so that little of the work on one instance serves the next.
"""

import json
import re
import sys
from pathlib import Path

CASES = Path(__file__).resolve().parent.parent / "tests/cases"
NAMES = re.compile(
    r"\b(?:vpc|sg|sgr|rtb|igw|acl)-[0-9a-f]{8,}|acme-data|/acme/audit|(?<=[/\"])(?:app|read|orders)(?=\",)"
)


def instance(plan: dict, module: str, n: int, tagged: bool) -> dict:
    """The plan's resources, moved into one module instance, with cloud ids of their own."""
    rows = {
        "changes": plan["resource_changes"],
        "drift": plan["resource_drift"],
        "planned": plan["planned_values"]["root_module"]["resources"],
        "prior": plan["prior_state"]["values"]["root_module"]["resources"],
    }
    rows = json.loads(json.dumps(rows))
    for kind, listed in rows.items():
        for row in listed:
            row["address"] = f"{module}.{row['address']}"
            holder, keys = (row["change"], ("before", "after")) if "change" in row else (row, ("values",))
            for key in keys:
                holder[key] = json.loads(NAMES.sub(lambda m: f"{m[0]}-{n}", json.dumps(holder[key])))
                if tagged and holder[key] and "tags" in holder[key]:
                    holder[key]["tags_all"] = (holder[key].get("tags_all") or {}) | {"Instance": str(n)}
            if kind in ("changes", "drift"):
                row["module_address"] = module
    return rows


def main(resources: int, share: float, tagged: bool) -> None:
    quiet, loud = (
        json.loads((CASES / name / "plan.json").read_text()) for name in ("untouched", "port-opened-reverted")
    )
    drifted = round(resources * share)
    rest = max(0, resources - drifted * len(loud["resource_changes"]))
    changes, drift, planned, prior, calls = [], [], [], [], {}
    for name, plan, copies in (("quiet", quiet, round(rest / len(quiet["resource_changes"]))), ("loud", loud, drifted)):
        calls[name] = {
            "source": f"./{name}",
            "count_expression": {"constant_value": copies},
            "module": plan["configuration"]["root_module"],
        }
        for n in range(copies):
            module = f"module.{name}[{n}]"
            rows = instance(plan, module, n, tagged)
            changes += rows["changes"]
            drift += rows["drift"]
            planned.append({"address": module, "resources": rows["planned"]})
            prior.append({"address": module, "resources": rows["prior"]})
    quiet.pop("relevant_attributes", None)
    quiet |= {
        "resource_changes": changes,
        "resource_drift": drift,
        "planned_values": {"root_module": {"child_modules": planned}},
    }
    quiet["prior_state"]["values"]["root_module"] = {"child_modules": prior}
    quiet["configuration"]["root_module"] = {
        "module_calls": calls,
        "variables": quiet["configuration"]["root_module"]["variables"],
    }
    sys.stdout.write(json.dumps(quiet, separators=(",", ":")))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(int(sys.argv[1]), float(sys.argv[2]) if sys.argv[2:] else 0.02, sys.argv[3:] == ["tagged"])
