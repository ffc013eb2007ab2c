"""The names in a plan: its addresses, and the attributes of its types."""

from gate.model.known import Known
from gate.model.plan import Plan


def known_in(plan: Plan) -> Known:
    state = [one for one in plan.state if one.mode == "managed"]
    addresses = {one.address for one in state} | {row.address for row in (*plan.changes, *plan.drift)}
    # Every object of a type has the same top-level attributes, so one of each will do.
    attributes = {type: tuple(one.live()) for type, one in {one.type: one for one in state}.items()}
    return Known(tuple(sorted(addresses)), attributes)
