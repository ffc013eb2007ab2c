"""The names in a plan: its addresses, and the attributes of its types."""

from gate.model.known import Known
from gate.model.plan import Plan


def known_in(plan: Plan) -> Known:
    """Return the addresses in a plan, and the top-level attributes of each type in its state."""
    state = [resource for resource in plan.state if resource.mode == "managed"]
    addresses = {resource.address for resource in state} | {row.address for row in (*plan.changes, *plan.drift)}
    # Every resource of a type has the same top-level attributes, so one of each will do.
    samples = {resource.type: resource for resource in state}
    attributes = {type: tuple(sample.live()) for type, sample in samples.items()}
    return Known(tuple(sorted(addresses)), attributes)
