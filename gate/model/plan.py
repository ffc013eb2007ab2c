"""A plan. Values stay undecoded until something asks for them, and they are in clear text."""

import enum
import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any

import msgspec
from msgspec import Raw, Struct

from gate.model.errors import GateError
from gate.model.paths import INSTANCE_KEY, Names, module_calls
from gate.model.terms import Action

Values = dict[str, Any]

# How deep one resource's values may nest. Comparing them recurses, and this keeps that well within Python's limit.
MAX_DEPTH = 128

_NULL = Raw(b"null")
_DECODER = msgspec.json.Decoder(Values | None)
_LIST_DECODER = msgspec.json.Decoder(list[Values | None])

# Whether a mask, such as `after_unknown`, marks anything. A pattern can search it where it lies, without a copy.
has_mark = re.compile(b"true").search

ACTIONS: dict[tuple[str, ...], Action | None] = {
    ("no-op",): None,
    ("read",): None,
    ("open",): None,
    ("create",): "create",
    ("update",): "update",
    ("delete",): "delete",
    ("forget",): "forget",
    ("delete", "create"): "replace",
    ("create", "delete"): "replace",
    ("create", "forget"): "replace",
    ("forget", "create"): "replace",
}


class TooDeepError(GateError):
    def __init__(self, plan: str = "the plan") -> None:
        super().__init__(
            f"{plan} is nested too deeply: the limit is {MAX_DEPTH} levels in one resource's values. "
            "Flatten that value, or check that the file is what `terraform show -json` wrote."
        )


class Unknown(enum.Enum):
    UNKNOWN = "(known after apply)"


UNKNOWN = Unknown.UNKNOWN


class Change(Struct, frozen=True, gc=False):
    """The `change` object of a row, with its values still undecoded."""

    actions: tuple[str, ...]
    before: Raw = _NULL
    after: Raw = _NULL
    after_unknown: Raw = _NULL
    before_sensitive: Raw = _NULL
    after_sensitive: Raw = _NULL
    before_identity: Raw = _NULL
    replace_paths: tuple[tuple[Any, ...], ...] | None = None
    importing: Values | None = None


class Row(Struct, frozen=True, gc=False):
    """An entry of `resource_changes` or `resource_drift`."""

    type: str
    name: str
    change: Change
    address: str = ""
    mode: str = "managed"
    module_address: str = ""
    index: int | str | None = None
    deposed: str | None = None
    previous_address: str | None = None
    action_reason: str | None = None

    @property
    def action(self) -> Action | None:
        return ACTIONS[self.change.actions]

    @property
    def imported(self) -> bool:
        # `importing: {}` is an import too.
        return self.change.importing is not None

    @property
    def does_something(self) -> bool:
        """Whether the plan changes, imports or moves the object."""
        return bool(self.action or self.imported or self.previous_address)

    @property
    def stays(self) -> bool:
        """Whether the object is Terraform's already, and the apply leaves it in place."""
        return self.action in (None, "update") and not self.imported and not self.deposed

    @property
    def block(self) -> "BlockName":
        return BlockName(module_calls(self.module_address), self.type, self.name)

    @property
    def previous_block(self) -> "BlockName":
        """The block that held the object before this plan moves it."""
        steps = re.sub(INSTANCE_KEY, "", self.previous_address or "").split(".")
        return BlockName(tuple(steps[1:-2:2]), steps[-2], steps[-1]) if steps[1:] else self.block

    def before(self) -> Values | None:
        return _decode_values(self.change.before)

    def after(self) -> Values | None:
        """The values afterwards, with UNKNOWN where the apply will decide."""
        values = _decode_values(self.change.after)
        if not has_mark(self.change.after_unknown):
            return values
        unknown = msgspec.json.decode(self.change.after_unknown)
        if unknown is True:
            return dict.fromkeys(self.before() or (), UNKNOWN)
        merged: Values = with_unknowns(values, unknown)
        return merged


class BlockName(Struct, frozen=True):
    """A `resource` block, which all its instances share."""

    calls: Names
    type: str
    name: str


class StateObject(Struct, frozen=True, gc=False):
    """An object in the refreshed state."""

    type: str
    name: str
    address: str = ""
    mode: str = "managed"
    index: int | str | None = None
    deposed_key: str | None = None
    values: Raw = _NULL
    sensitive_values: Raw = _NULL
    identity: Raw = _NULL

    def live(self) -> Values:
        return _decode_values(self.values) or {}

    def as_row(self) -> Row:
        """Return a row that changes no value, as a refresh-only plan has none for a resource that did not drift."""
        mode = "" if self.mode == "managed" else rf"{re.escape(self.mode)}\."
        own_name = rf"\.?{mode}{re.escape(self.type)}\.{re.escape(self.name)}(?:{INSTANCE_KEY})?$"
        change, module = Change(("update",), self.values, self.values), re.sub(own_name, "", self.address)
        return Row(self.type, self.name, change, self.address, self.mode, module, self.index)


class RelevantAttribute(Struct, frozen=True):
    """An entry of `relevant_attributes`: a value that may have contributed to the planned changes."""

    resource: str
    attribute: tuple[Any, ...] | None = None


class OutputChange(Struct, frozen=True):
    """A change to an output of the root module. `after` has UNKNOWN where the apply will decide."""

    name: str
    action: Action
    before: Any
    after: Any
    sensitive: bool


class Plan(Struct, frozen=True):
    """The parts of `terraform show -json` that the gate reads."""

    tool_version: str | None
    timestamp: datetime | None
    drift: tuple[Row, ...]
    # Managed resources only, with their deposed objects.
    changes: tuple[Row, ...]
    data_reads: tuple[Row, ...]
    state: tuple[StateObject, ...]
    # How many managed resources the state and the changes have between them.
    resources: int
    # The expressions of each resource block.
    configuration: dict[BlockName, Values]
    module_sources: dict[Names, str]
    # The root module's variables.
    variables: Values
    # The values of sensitive variables and outputs.
    sensitive_values: tuple[Any, ...]
    relevant: tuple[RelevantAttribute, ...]
    invocations: tuple[Row, ...]
    refresh_only: bool
    partial: bool
    lists_drift: bool
    marks_secrets: bool
    # True if OpenTofu made the plan.
    reads_tofu_files: bool = False
    # The providers' schemas that came with the plan, by resource type.
    schemas: dict[str, Raw] = {}
    outputs: tuple[OutputChange, ...] = ()
    # The defaults that the root module's variables had when the plan was made.
    defaults: Values = {}

    @property
    def state_is_empty(self) -> bool:
        """Whether the state held no managed resource before this plan."""
        if self.drift or not all(row.action == "create" or row.imported for row in self.changes):
            return False
        # A plan's state also holds what it imports.
        imported = {row.address for row in self.changes if row.imported}
        return all(state_object.mode != "managed" or state_object.address in imported for state_object in self.state)


def has_unknown(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(has_unknown, value.values()))
    return value is UNKNOWN or (isinstance(value, list) and any(map(has_unknown, value)))


def is_too_deep(value: Any) -> bool:
    """Return whether a map or a list nests beyond MAX_DEPTH."""
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_DEPTH):
        inside = (
            item for container in level for item in (container.values() if isinstance(container, dict) else container)
        )
        if not (level := [item for item in inside if isinstance(item, dict | list)]):
            return False
    return True


def live_values(objects: Iterable[StateObject]) -> list[Values]:
    """Decode many objects at once, for a search. Their depth is not checked, so they must not be compared."""
    found: list[Values | None] = _LIST_DECODER.decode(b"[%b]" % b",".join([each.values for each in objects]))
    return [values or {} for values in found]


def _decode_values(raw: Raw) -> Values | None:
    data = bytes(raw)
    values: Values | None = _DECODER.decode(data)
    # Replacing a rare byte is several times as fast as counting it.
    if len(data) - len(data.replace(b"{", b"").replace(b"[", b"")) > MAX_DEPTH and is_too_deep(values):
        raise TooDeepError
    return values


def with_unknowns(value: Any, unknown: Any) -> Any:
    """Return a value with UNKNOWN wherever its `after_unknown` mask is true."""
    if unknown is True:
        return UNKNOWN
    if isinstance(unknown, dict) and unknown and isinstance(value, dict | None):
        known = value or {}
        return known | {key: with_unknowns(known.get(key), mask) for key, mask in unknown.items() if mask}
    if isinstance(unknown, list) and isinstance(value, list):
        return [with_unknowns(item, mask) for item, mask in zip(value, unknown, strict=False)] + value[len(unknown) :]
    return value
