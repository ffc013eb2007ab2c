"""What tells a stack's objects from their namesakes in another workspace, account or cluster.

Only digests leave the plan, and only of values that could be shown.
"""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from gate.model.digest import digest
from gate.model.plan import Plan, Row, Values
from gate.model.record import Record
from gate.plan.masking import Secrets

# By address and then by field.
Identities = dict[str, dict[str, str]]

_LEAVES_NONE = ("delete", "forget")
# Of the objects that the apply changes, and again of those that it leaves alone.
MOST_OBJECTS = 50
_GIVEN_BY_THE_CLOUD = ("id", "arn", "self_link", "metadata")
_GIVEN_BY_THE_CODE = ("name", "bucket", "identifier", "function_name", "region", "project")
# These make their id from their content, which may be a secret that nothing marks.
_DERIVED_ID = ("random_", "tls_", "local_", "null_", "time_", "terraform_")
_GENERATED = re.compile(r"([a-z]+-)+[0-9a-f]{8,}|[0-9a-f-]{36}|arn(:[^:]*){4}")


def is_stand_in(type: str) -> bool:
    """Says whether objects of a type exist only in the state, so that any workspace may have their like."""
    return type.startswith(_DERIVED_ID)


def identities_in(plan: Plan, *, generated_only: bool, most: int = MOST_OBJECTS) -> Identities:
    """Gives what some of a plan's objects will still be known by after the apply.

    Where nothing tells them apart, their addresses stand alone. Where none will be left, those that go are listed.
    """
    secrets = Secrets(plan)
    rows = [row for row in plan.changes if not row.deposed] or [
        state_object.as_row() for state_object in plan.state if state_object.mode == "managed" and plan.refresh_only
    ]
    real = [row for row in rows if not is_stand_in(row.type)]

    def identified(candidates: list[Row]) -> Iterator[tuple[str, dict[str, str]]]:
        for row in candidates:
            fields = {
                name: _digest(text)
                for name, text in _lasting(row).items()
                if (_GENERATED.fullmatch(text) or not generated_only)
                and not (secrets.touches_mark(row.address, [(name,)]) or secrets.within(text))
            }
            if fields:
                yield row.address, fields

    changed, others = [row for row in real if row.action], [row for row in real if not row.action]
    # Spread over the whole stack, since one module's objects may have the same names everywhere.
    step = max(1, len(others) // most)
    groups = changed, [row for start in range(step) for row in others[start::step]]
    if found := {address: fields for group in groups for address, fields in islice(identified(group), most)}:
        return found
    real_left, any_left = ([row for row in group if row.action not in _LEAVES_NONE] for group in (real, rows))
    return {row.address: {} for row in (real_left or any_left or rows)[:most]}


def is_another_state(held: Identities, plan: Plan) -> bool:
    """Says whether a plan's state lacks most of the objects that its stack held, or has them in another account."""
    objects: dict[str, Callable[[], Values | None]] = {
        state_object.address: state_object.live
        for state_object in plan.state
        if state_object.mode == "managed" and not state_object.deposed_key
    }
    # What was moved, or deleted by hand, was in this state too.
    for row in (*plan.changes, *plan.drift):
        if row.previous_address or row.action == "delete":
            objects.setdefault(row.previous_address or row.address, row.before)
    now = {address: _digests(objects[address]()) for address in held if address in objects}
    accounts = [
        now[address]["arn"] == held[address]["arn"] for address in now if "arn" in now[address].keys() & held[address]
    ]
    if accounts and not any(accounts):
        return True
    created = {row.address for row in plan.changes if row.action == "create"}
    expected = [address for address in held if address in now or address in created or not plan.partial]
    lost = [address for address in expected if address not in now or _differ(held[address], now[address])]
    if 2 * len(lost) > len(expected):
        # `state mv` leaves no trace in a plan, so these may have other addresses by now.
        by_id = {fields.get("id"): fields for fields in (_digests(values()) for values in objects.values())}
        moved = {address: by_id.get(held[address].get("id", "")) for address in lost}
        lost = [address for address, fields in moved.items() if not fields or _differ(held[address], fields)]
    return 2 * len(lost) > len(expected)


def strangers(intent: Record, after: Plan) -> list[str]:
    """Lists the addresses at which a later plan has another object than the apply left, or lacks one."""
    state = {
        state_object.address: state_object
        for state_object in after.state
        if state_object.mode == "managed" and not state_object.deposed_key
    }
    planned = {row.address for row in (*after.changes, *after.drift)} | {entry.resource for entry in intent.items}
    replaced = {entry.resource for entry in intent.items if entry.planned == "replace"}
    # A replacement that failed leaves the old object, which the plan is still to replace.
    unfinished = {row.address for row in after.changes if row.action and row.address in replaced}
    found = []
    for address, fields in intent.identities.items():
        if address not in state:
            found += [address] if address not in planned and not after.partial else []
        elif address not in unfinished:
            found += [address] if _differ(fields, _digests(state[address].live())) else []
    removed = {entry.resource for entry in intent.items if entry.planned in _LEAVES_NONE and not entry.deposed}
    # An apply that was to leave nothing has no object to be known by, so any object at all is a stranger.
    if intent.identities and intent.identities.keys() <= removed:
        found += state.keys() - {entry.resource for entry in intent.items}
    # The first release recorded only the ids of what had drifted.
    for entry in intent.items if not intent.identities else ():
        stays = entry.kind in ("drift", "absorbed") and entry.planned in (None, "update") and entry.resource in state
        if stays and entry.cloud_ids and _GENERATED.fullmatch(entry.cloud_ids[0]):
            found += [entry.resource] if entry.cloud_ids[0] not in state[entry.resource].live().values() else []
    return sorted(set(found))


def _lasting(row: Row) -> dict[str, str]:
    before, after = row.before() or {}, row.after() or {}
    if row.action in _LEAVES_NONE:
        return {}
    if row.action in ("create", "replace"):
        return {name: text for name, text in _fields(after).items() if name in _GIVEN_BY_THE_CODE}
    old, new = _fields(before), _fields(after)
    # A provider can give a renamed object another id, and not say so in the plan.
    renamed = any(old.get(name) != new.get(name) for name in _GIVEN_BY_THE_CODE)
    changed = [text for name, text in before.items() if text and isinstance(text, str) and after.get(name) != text]
    return {
        name: text
        for name, text in old.items()
        if name == "arn" or not (renamed or (not _GENERATED.fullmatch(text) and any(part in text for part in changed)))
    }


def _fields(values: Values) -> dict[str, str]:
    found = {name: values.get(name) for name in (*_GIVEN_BY_THE_CLOUD, *_GIVEN_BY_THE_CODE)}
    metadata, arn = found["metadata"], found["arn"]
    block = metadata[0] if isinstance(metadata, list) and metadata else None
    found["metadata"] = block.get("uid") if isinstance(block, dict) else None
    # Only up to the account: the rest can hold a revision.
    found["arn"] = ":".join(arn.split(":")[:5]) if isinstance(arn, str) else None
    return {name: text for name, text in found.items() if text and isinstance(text, str)}


def _digests(values: Values | None) -> dict[str, str]:
    return {name: _digest(text) for name, text in _fields(values or {}).items()}


def _differ(recorded: dict[str, str], now: dict[str, str]) -> bool:
    return any(name in now and now[name] != recorded[name] for name in recorded)


def _digest(text: str) -> str:
    # Some services change the case of a name, or put a dot after it.
    return digest(text.lower().rstrip("."))[:12]
