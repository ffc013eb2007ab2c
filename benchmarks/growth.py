"""Times `gate check` on inputs that could grow faster than their size. See docs/performance.md."""

import json
import sys
import tempfile
from pathlib import Path

from timing import CHECKOUT, machine, print_table, run

sys.path.insert(0, str(CHECKOUT))
from tests.support.plans import document, plan, resource, rule

# Ten times the input may cost this many times as much, once the start of the process is taken off.
MOST_GROWTH = 15
ROUNDS = 3


def azure_rule(index, priority):
    return {
        "name": f"rule-{index}",
        "priority": priority,
        "direction": "Inbound",
        "access": "Deny" if index % 3 == 0 else "Allow",
        "protocol": "Tcp",
        "source_port_range": "*",
        "destination_port_range": "443" if index % 2 else f"{1000 + index}-{1050 + index}",
        "source_address_prefix": f"10.{index // 256}.{index % 256}.0/24",
        "destination_address_prefix": "*",
    }


def renumbered_inline_rules(count):
    old, new = ({"security_rule": [azure_rule(n, first + 2 * n) for n in range(count)]} for first in (100, 101))
    return plan(resource("azurerm_network_security_group.a", old, new, old))


def renumbered_rule_resources(count):
    group = {"network_security_group_name": "a", "resource_group_name": "a"}
    sides = ([group | azure_rule(n, first + 2 * n) for first in (100, 101)] for n in range(count))
    return plan(
        *(resource(f"azurerm_network_security_rule.r{n}", live=old, planned=new) for n, (old, new) in enumerate(sides))
    )


def overlapping_rules(count):
    old, new = (
        {"ingress": [rule(1000 + n, f"10.{n // 256}.{n % 256}.0/24", to=last + n) for n in range(count)]}
        for last in (20_000, 20_001)
    )
    return plan(resource("aws_security_group.a", old, new, old))


def wildcard_arns(count):
    def policy(folder):
        arns = [f"arn:aws:logs:*:*:log-group:/{folder if n % 2 else 'kept'}/{n}/*" for n in range(count)]
        return {"policy": document({"Action": "logs:GetLogEvents", "Resource": arns})}

    return plan(resource("aws_iam_policy.a", policy("old"), policy("new"), policy("old")))


def wildcard_statements(count):
    def policy(folder):
        arns = (f"arn:aws:s3:::data/*/{folder}/{n}" for n in range(count))
        return {"policy": document(*({"Action": "s3:GetObject", "Resource": arn} for arn in arns))}

    return plan(resource("aws_iam_policy.a", policy("old"), policy("new"), policy("old")))


def one_upstream_value(count):
    upstream = [resource(f"acme_source.a[{n}]", {"value": "old"}, {"value": "new"}) for n in range(count)]
    users = [resource(f"acme_user.a[{n}]", live={"value": "old"}, planned={"value": "new"}) for n in range(count)]
    return plan(*upstream, *users, relevant_attributes=[{"resource": "acme_source.a", "attribute": ["value"]}])


def one_json_file(count):
    """Each resource has drifted, so that its block is looked for."""
    return plan(*(resource(f"acme_thing.r{n}", {"size": 1}, {"size": 2}, {"size": 1}) for n in range(count)))


def json_code(content):
    blocks = {}
    for row in content["resource_changes"]:
        blocks.setdefault(row["type"], {})[row["name"]] = row["change"]["after"]
    return json.dumps({"resource": blocks}, indent=2)


# Each with a real size.
SHAPES = {
    "Renumbered Azure rules in one group": (renumbered_inline_rules, 400),
    "Renumbered Azure rules, each a resource": (renumbered_rule_resources, 400),
    "Changed AWS rules whose ports overlap": (overlapping_rules, 400),
    "Changed wildcard ARNs in one statement": (wildcard_arns, 400),
    "Changed statements, each with a wildcard ARN": (wildcard_statements, 100),
    "Resources behind one upstream value": (one_upstream_value, 1000),
    "Drifted resources in one `.tf.json`": (one_json_file, 1000),
}


def check(shape, count):
    content = shape(count)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "plan.json").write_text(json.dumps(content))
        if shape is one_json_file:
            Path(folder, "main.tf.json").write_text(json_code(content))
        command = [sys.executable, "-m", "gate", "check", "plan.json", "--format=json"]
        runs = (run(command, exits=(0, 3), cwd=folder, PYTHONPATH=str(CHECKOUT)) for _ in range(ROUNDS))
        done = min(runs, key=lambda one: one.seconds)
    if shape is one_json_file and done.output.count('"file": "main.tf.json"') < count:
        sys.exit("Error: the gate did not find the blocks in main.tf.json.")
    return done


def main():
    rows = []
    start = check(overlapping_rules, 1).seconds
    for name, (shape, size) in SHAPES.items():
        real, tenfold = (check(shape, count) for count in (size, 10 * size))
        # A tenth of a second is within the noise of one run.
        growth = max((tenfold.seconds - start) / max(real.seconds - start, 0.1), len(tenfold.output) / len(real.output))
        verdict = "pass" if growth <= MOST_GROWTH else "MISS"
        rows.append((name, f"{size:,}", f"{real.seconds:.1f} s", f"{tenfold.seconds:.1f} s", verdict))
    print_table(("Input", "Real size", "Time", "At ten times the size", ""), *rows)
    print(f"\nOn {machine()}.")
    sys.exit(0 if all(row[-1] == "pass" for row in rows) else 1)


if __name__ == "__main__":
    main()
