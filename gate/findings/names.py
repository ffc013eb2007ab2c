"""The names in a plan: its addresses, and the attributes of its types."""

from gate.model.known import Known
from gate.model.plan import Plan


def known_in(plan: Plan) -> Known:
    state = [state_object for state_object in plan.state if state_object.mode == "managed"]
    addresses = {state_object.address for state_object in state} | {row.address for row in (*plan.changes, *plan.drift)}
    # Every object of a type has the same top-level attributes, so one of each will do.
    attributes = {
        type: tuple(one.live()) for type, one in {state_object.type: state_object for state_object in state}.items()
    }
    return Known(tuple(sorted(addresses)), attributes)
