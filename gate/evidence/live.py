"""Compares a plan with a newer view of its resources, to find out whether the plan is stale."""

from collections.abc import Iterable, Mapping

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from gate.model.errors import GateError
from gate.model.plan import Change, Plan, Row, StateObject

# The values of each resource, by its address. None stands for a resource that is gone.
View = Mapping[str, Raw | None]


def seen_by(plan: Plan) -> dict[str, StateObject]:
    """Return the managed resources as the plan saw them, by address. Deposed ones are left out."""
    return {item.address: item for item in plan.state if item.mode == "managed" and not item.deposed_key}


def view_of(live: Plan, plan: Plan) -> View:
    """Return the view that a refresh-only plan gives. Raise GateError if `live` cannot be a newer view of `plan`."""
    if live.timestamp and plan.timestamp and live.timestamp < plan.timestamp:
        raise GateError("it is older than the plan. Make it afterwards, with `terraform plan -refresh-only`.")
    if not live.refresh_only and (live.changes or not live.state) and seen_by(plan):
        raise GateError("it is not a refresh-only plan, so it may not have read anything. Plan with -refresh-only.")
    view: dict[str, Raw | None] = {row.address: None for row in live.drift if row.action == "delete"}
    view |= {address: item.values for address, item in seen_by(live).items()}
    if unread(plan, view) and seen_by(plan).keys().isdisjoint(view):
        raise GateError("it has none of the plan's resources, so it is of another stack.")
    return view


def unread(plan: Plan, view: View) -> list[str]:
    """Return the addresses of the plan's resources that the view lacks, apart from those being imported."""
    imported = {row.address for row in plan.changes if row.imported}
    return sorted(seen_by(plan).keys() - imported - view.keys())


def staleness(plan: Plan, view: View, others: Iterable[Plan], *, whole: bool) -> Plan:
    """Build a plan whose drift is what changed between `plan` and the newer `view`.

    `others` are plans whose secrets must be masked too. `whole` says that the view is of the whole stack, and not only
    of its targets.
    """
    own, plans = seen_by(plan), (plan, *others)
    rows = {row.address: row for row in (*plan.drift, *plan.changes)}
    drift = []
    for address, values in view.items():
        if (item := own.get(address)) and values != item.values:
            change = Change(
                ("delete",) if values is None else ("update",),
                before=item.values,
                after=Raw(b"null") if values is None else values,
                before_sensitive=item.sensitive_values,
                before_identity=item.identity,
            )
            module = rows[address].module_address if address in rows else ""
            drift.append(Row(item.type, item.name, change, address, module_address=module))
    state = (
        replace(item, values=view.get(address) or item.values)
        for address, item in own.items()
        if view.get(address, True)
    )
    return replace(
        plan,
        drift=tuple(drift),
        changes=(),
        # These rows are read only for their marks.
        data_reads=tuple(row for source in plans for row in (*source.drift, *source.changes, *source.data_reads)),
        state=(*state, *(item for item in plan.state if item.mode != "managed")),
        sensitive_values=tuple(value for source in plans for value in source.sensitive_values),
        relevant=(),
        invocations=(),
        refresh_only=whole,
    )


def laid_over(item: StateObject, read: Mapping[str, object] | None) -> Raw | None:
    """Return the resource's values with those that were `read` in their place, or None if it is gone."""
    return None if read is None else Raw(msgspec.json.encode(item.live() | dict(read)))
