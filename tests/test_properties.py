"""What holds for any plan."""

import json
import random

from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from gate.render.formats import FORMATS
from tests.support.plans import CASES, plan, recorded_case, resource, rule

# Each example writes its own plan over the last one.
in_one_checkout = settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])

secrets = st.text(st.sampled_from('"\\\n\t\x00 .[]{}|*%&<é😀a0'), max_size=4).map(lambda text: f"CANARY{text}canary")

PLACES = {
    "value": lambda secret, inner: inner,
    "inside text": lambda secret, inner: [f"before {secret} after", inner],
    "list": lambda secret, inner: ["other", inner],
    "map": lambda secret, inner: {"a": inner},
    "key": lambda secret, inner: {secret: inner},
    "block": lambda secret, inner: [{"a": inner}],
    "block's name": lambda secret, inner: [{"name": secret, "a": inner}, {"name": "other", "a": "same"}],
    "embedded JSON": lambda secret, inner: [json.dumps({"a": secret}), inner],
    "rule": lambda secret, inner: [rule(22, "0.0.0.0/0", description=secret, a=inner)],
}
STORIES = {
    "kept": lambda old, new: {"recorded": old, "live": new},
    "reverted": lambda old, new: {"recorded": old, "live": new, "planned": old},
    "overwritten": lambda old, new: {"recorded": {}, "live": old, "planned": new},
    "imported": lambda old, new: {"live": old, "planned": new, "importing": {"id": "a"}},
    "destroyed": lambda old, new: {"recorded": old, "live": new, "planned": None},
}


@in_one_checkout
@given(
    secret=secrets,
    places=st.lists(st.sampled_from(list(PLACES)), min_size=1, max_size=3),
    story=st.sampled_from(list(STORIES)),
    attribute=st.sampled_from(["note", "tags", "ingress"]),
    marked=st.sampled_from(["here", "on another resource", "as a variable"]),
    changes=st.booleans(),
)
@example("CANARY\\canary", ["block's name"], "kept", "note", "as a variable", False)
def test_a_marked_secret_appears_in_no_output(here, secret, places, story, attribute, marked, changes):
    def holding(value):
        for place in [*places, "rule"] if attribute == "ingress" else places:
            value = PLACES[place](secret, value)
        return {"id": "sg-1", attribute: value}

    sides = STORIES[story](holding("old"), holding(secret if changes else "new"))
    made = plan(
        resource("aws_security_group.a", **sides, marks={attribute: marked == "here"}),
        resource("random_password.b", live={"result": secret}, marks={"result": marked == "on another resource"}),
        variables={"key": {"value": secret}},
    )
    made["configuration"]["root_module"]["variables"] = {"key": {"sensitive": marked == "as a variable"}}
    result = here.check(made, "--explain", *(f"--output={format}=out/{format}" for format in FORMATS))
    assert result.findings
    for output in (result.everything, *(file.read_text() for file in (here.root / "out").iterdir())):
        assert "canary" not in output.lower()


# Terraform promises no order for these.
UNORDERED = ("resource_changes", "resource_drift", "relevant_attributes", "resources", "child_modules")
SETS = ("ingress", "egress", "cidr_blocks")


def reordered(value, chance, name=None):
    if isinstance(value, dict):
        return {key: reordered(value[key], chance, key) for key in chance.sample(list(value), len(value))}
    if not isinstance(value, list):
        return value
    items = [reordered(item, chance) for item in value]
    return chance.sample(items, len(items)) if name in UNORDERED + SETS else items


def judged(result):
    report = result.report
    return (
        report["decision"],
        [(need["rule"], need["fingerprint"]) for need in report["requirements"]],
        [(finding["id"], finding["severity"], finding["digest"]) for finding in report["findings"]],
    )


@in_one_checkout
@given(
    st.sampled_from(sorted({file.parent.name for file in CASES.glob("*/plan.json")} - {"plan-errored"})),
    st.integers(0, 1000),
)
def test_reordering_a_plan_changes_neither_decision_nor_fingerprint(here, case, seed):
    recorded = recorded_case(case)
    assert judged(here.check(reordered(recorded, random.Random(seed)))) == judged(here.check(recorded))
