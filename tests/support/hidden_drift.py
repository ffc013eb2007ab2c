"""Plans whose drift is in a value that the gate may not show."""

import json

from tests.support.plans import ROOT, plan, resource

FIRST, SECOND = (
    json.loads((ROOT / f"tests/inputs/hidden-ingress-{order}.json").read_text()) for order in ("first", "second")
)


def by_hand(name, value, marked=True):
    recorded = {name: "older"}
    return plan(resource("acme_thing.a", recorded, {name: value}, recorded, marks={name: marked}))
