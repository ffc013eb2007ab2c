"""What tells a stack's objects from their namesakes in another workspace, account or cluster.

Only digests leave the plan, and only of values that could be shown.
"""

import re
from collections.abc import Iterator
from itertools import islice

from gate.model.digest import digest
from gate.model.plan import Plan, Row, Values
from gate.model.record import Record
from gate.plan.masking import Secrets

# Of the objects that the apply changes, and again of those that it leaves alone.
_MOST_OBJECTS = 50
_GIVEN_BY_THE_CLOUD = ("id", "arn", "self_link", "metadata")
_GIVEN_BY_THE_CODE = ("name", "bucket", "identifier", "function_name", "region", "project")
# These make their id from their content, which may be a secret that nothing marks.
_DERIVED_ID = ("random_", "tls_", "local_", "null_", "time_", "terraform_")
_GENERATED = re.compile(r"([a-z]+-)+[0-9a-f]{8,}|[0-9a-f-]{36}|arn(:[^:]*){4}")


def identities_in(plan: Plan, *, generated_only: bool) -> dict[str, dict[str, str]]:
    """By address and field, what each object will still be known by after the apply."""
    secrets = Secrets(plan)
    rows = [row for row in plan.changes if not (row.deposed or row.type.startswith(_DERIVED_ID))]
    rows = rows or [
        state_object.as_row() for state_object in plan.state if state_object.mode == "managed" and plan.refresh_only
    ]

    def identified(some: list[Row]) -> Iterator[tuple[str, dict[str, str]]]:
        for row in some:
            fields = {
                name: _digest(text)
                for name, text in _lasting(row).items()
                if (_GENERATED.fullmatch(text) or not generated_only)
                and not (secrets.touches_mark(row.address, [(name,)]) or secrets.within(text))
            }
            if fields:
                yield row.address, fields

    changed, others = [row for row in rows if row.action], [row for row in rows if not row.action]
    # Spread over the whole stack, since one module's objects may have the same names everywhere.
    step = max(1, len(others) // _MOST_OBJECTS)
    groups = changed, [row for start in range(step) for row in others[start::step]]
    return {address: fields for some in groups for address, fields in islice(identified(some), _MOST_OBJECTS)}


def strangers(intent: Record, after: Plan) -> list[str]:
    """The addresses at which a later plan has another object than the apply had, or none where it left one alone."""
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
            now = _fields(state[address].live())
            found += [address] if any(name in now and _digest(now[name]) != fields[name] for name in fields) else []
    # The first release recorded only the ids of what had drifted.
    for one in intent.items if not intent.identities else ():
        stays = one.kind in ("drift", "absorbed") and one.planned in (None, "update") and one.resource in state
        if stays and one.cloud_ids and _GENERATED.fullmatch(one.cloud_ids[0]):
            found += [one.resource] if one.cloud_ids[0] not in state[one.resource].live().values() else []
    return sorted(set(found))


def _lasting(row: Row) -> dict[str, str]:
    before, after = row.before() or {}, row.after() or {}
    if row.action in ("delete", "forget"):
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
        if name == "arn" or not (renamed or (not _GENERATED.fullmatch(text) and any(one in text for one in changed)))
    }


def _fields(values: Values) -> dict[str, str]:
    found = {name: values.get(name) for name in (*_GIVEN_BY_THE_CLOUD, *_GIVEN_BY_THE_CODE)}
    metadata, arn = found["metadata"], found["arn"]
    block = metadata[0] if isinstance(metadata, list) and metadata else None
    found["metadata"] = block.get("uid") if isinstance(block, dict) else None
    # Only up to the account: the rest can hold a revision.
    found["arn"] = ":".join(arn.split(":")[:5]) if isinstance(arn, str) else None
    return {name: text for name, text in found.items() if text and isinstance(text, str)}


def _digest(text: str) -> str:
    # Some services change the case of a name, or put a dot after it.
    return digest(text.lower().rstrip("."))[:12]
