"""Takes an inventory against small plans."""

import json

import msgspec

from gate.app.scan.inventory import take_inventory
from gate.plan.read import read_plan
from gate.policy.load import load_policy
from tests.support.lab import ACCOUNT, REGION
from tests.support.plans import plan, resource

OTHER = "210987654321"
LATER = "2099-01-01T00:00:00Z"


def held(address, id, *, account=ACCOUNT, region=REGION, change=(), **values):
    """A resource in the state, as version 6 of the provider stores it."""
    values = {"id": id, "arn": f"arn:aws:service:{region}:{account}:{id}", "region": region} | values
    return resource(address, live={name: value for name, value in values.items() if value}, **dict(change))


def stack(*resources, account=ACCOUNT, region=REGION, **top):
    anchor = held("aws_ssm_parameter.anchor", "anchor", account=account, region=region)
    return plan(anchor, *resources, **{"timestamp": LATER} | top)


def take(*resources, plans=None, policy="", missing=()):
    plans = {"app": stack(*resources)} if plans is None else plans
    inventory = take_inventory(
        {name: read_plan(json.dumps(one).encode()) for name, one in plans.items()},
        load_policy("policy.yml", f"version: 1\n{policy}".encode()),
        missing,
    )
    assert b"canary" not in msgspec.json.encode(inventory).lower()
    return inventory


def ids(inventory):
    assert inventory.complete, inventory.unreachable
    return sorted(one.id for one in inventory.unmanaged)
