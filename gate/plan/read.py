"""Reads the output of `terraform show -json` or `tofu show -json`."""

import codecs
import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any, TypeVar

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from gate.model.errors import GateError
from gate.model.paths import Names
from gate.model.plan import (
    ACTIONS,
    BlockName,
    Change,
    OutputChange,
    Plan,
    RelevantAttribute,
    Row,
    StateObject,
    Values,
    is_too_deep,
    with_unknowns,
)
from gate.model.times import read_time
from gate.plan.wrong_input import HOW_TO_PLAN, describe_wrong_input

# setup-terraform before v3 printed its own lines around the JSON. No line of JSON can start like these.
_WRAPPER_LINE = re.compile(rb"^(?:\[command\]|::(?:debug|set-output)\b).*$", re.MULTILINE)
_PIECE = 1 << 16
_Shape = TypeVar("_Shape")


class _StateModule(Struct):
    address: str = ""
    resources: list[StateObject] | None = None
    child_modules: list["_StateModule"] | None = None


class _Output(Struct):
    sensitive: bool = False
    value: Any = None


class _StateValues(Struct):
    root_module: _StateModule | None = None
    outputs: dict[str, _Output] | None = None


class _State(Struct):
    values: _StateValues | None = None


class _PlannedModule(Struct):
    resources: list[Raw] | None = None
    child_modules: list[Raw] | None = None


class _PlannedValues(Struct):
    root_module: _PlannedModule | None = None
    outputs: dict[str, _Output] | None = None


class _Variable(Struct):
    sensitive: bool = False
    default: Any = None
    value: Any = None


class _Resource(Struct):
    type: str
    name: str
    mode: str = "managed"
    expressions: Values | None = None


class _Module(Struct):
    resources: list[_Resource] | None = None
    module_calls: dict[str, "_Call"] | None = None
    variables: dict[str, _Variable] | None = None


class _Call(Struct):
    source: str = ""
    module: _Module | None = None
    expressions: dict[str, Values] | None = None


class _Configuration(Struct):
    root_module: _Module | None = None


class _OutputChange(Struct):
    actions: tuple[str, ...] = ("no-op",)
    after_unknown: Any = False
    before: Any = None
    after: Any = None
    before_sensitive: Any = False
    after_sensitive: Any = False


class _Invocation(Struct):
    address: str
    type: str = "action"
    name: str = ""
    config_values: Raw = Raw(b"{}")
    config_sensitive: Raw = Raw(b"null")
    config_unknown: Raw = Raw(b"null")

    def as_row(self) -> Row:
        """Return the action as a row that creates a resource with the action's arguments."""
        change = Change(
            ("create",),
            after=self.config_values,
            after_unknown=self.config_unknown,
            after_sensitive=self.config_sensitive,
        )
        return Row(self.type, self.name, change, self.address, "action")


class _File(Struct):
    format_version: str
    planned_values: _PlannedValues
    terraform_version: str | None = None
    timestamp: str | None = None
    errored: bool = False
    complete: bool | None = None
    variables: dict[str, _Variable] | None = None
    resource_drift: list[Row] | None = None
    resource_changes: list[Row] | None = None
    output_changes: dict[str, _OutputChange] | None = None
    relevant_attributes: list[RelevantAttribute] | None = None
    deferred_changes: list[Raw] | None = None
    action_invocations: list[_Invocation] | None = None
    prior_state: _State | None = None
    configuration: _Configuration | None = None


def read_plan(data: bytes) -> Plan:
    """Read a plan's JSON. Raise GateError if it is not a plan that the gate can judge."""
    file = _decode(data)
    if file.format_version.partition(".")[0] not in ("0", "1"):
        raise GateError("its format is newer than 1.x, which this gate reads. Upgrade Drift Gate.")
    if file.errored:
        raise GateError(
            "planning stopped with an error, so the plan is incomplete. "
            f"Fix the error that `terraform plan` printed, then {HOW_TO_PLAN}"
        )
    drift, rows = _checked(file.resource_drift), _checked(file.resource_changes)
    changes = tuple(row for row in rows if row.mode == "managed")
    stored = (file.prior_state and file.prior_state.values) or _StateValues()
    state = tuple(chain.from_iterable(_state_objects(stored.root_module)))
    managed = {item.address for item in state if item.mode == "managed"}
    listed = {row.address for row in changes}
    planned = file.planned_values.root_module or _PlannedModule()
    refresh_only = not changes and not planned.resources and not planned.child_modules and bool(managed or drift)
    modules = dict(_modules((file.configuration or _Configuration()).root_module, ()))
    version = _version(file.terraform_version)
    return Plan(
        tool_version=file.terraform_version,
        timestamp=read_time(file.timestamp),
        drift=tuple(row for row in drift if row.mode == "managed" and row.action),
        changes=changes,
        data_reads=tuple(row for row in rows if row.mode != "managed"),
        state=state,
        resources=len(managed | listed),
        configuration={
            BlockName(calls, resource.type, resource.name): resource.expressions or {}
            for calls, module in modules.items()
            for resource in module.resources or ()
            if resource.mode == "managed"
        },
        module_sources={
            (*calls, name): call.source
            for calls, module in modules.items()
            for name, call in (module.module_calls or {}).items()
        },
        variables={name: variable.value for name, variable in (file.variables or {}).items()},
        defaults={name: variable.default for name, variable in (modules.get((), _Module()).variables or {}).items()},
        sensitive_values=(*_sensitive_variables(file, modules), *_sensitive_outputs(file, stored)),
        relevant=tuple(file.relevant_attributes or ()),
        invocations=tuple(invocation.as_row() for invocation in file.action_invocations or ()),
        refresh_only=refresh_only,
        # OpenTofu and Terraform before 1.8 have no `complete`: there, -target shows as resources without a row.
        partial=file.complete is False or bool(file.deferred_changes) or (not refresh_only and not managed <= listed),
        # .tofu files came with OpenTofu 1.8, and since its own 1.8 Terraform says whether a plan is complete.
        reads_tofu_files=file.complete is None and (version is None or version >= (1, 8, 0)),
        lists_drift=version is None or version >= (0, 15, 4),
        marks_secrets=version is None or version >= (0, 15, 2),
        outputs=tuple(_changed_outputs(file, stored)),
    )


class _ProviderSchema(Struct):
    resource_schemas: dict[str, Raw] = {}


class _SchemaFile(Struct):
    format_version: str
    # Terraform leaves this out for a stack without providers.
    provider_schemas: dict[str, _ProviderSchema] = {}


def read_schemas(data: bytes) -> dict[str, Raw]:
    """Each resource type's part of what `terraform providers schema -json` prints."""
    try:
        file = _parse(_as_utf8(data), _SchemaFile)
    except (UnicodeError, msgspec.DecodeError, RecursionError):
        raise GateError("it does not hold the providers' schemas as JSON.") from None
    return {
        type: schema
        for provider in file.provider_schemas.values()
        for type, schema in provider.resource_schemas.items()
    }


def _parse(data: bytes, shape: type[_Shape]) -> _Shape:
    """Decode JSON, which may stand between the lines of setup-terraform's wrapper."""
    try:
        return msgspec.json.decode(data, type=shape)
    except msgspec.DecodeError:
        if (inside := _unwrapped(data)) is data:
            raise
        return msgspec.json.decode(inside, type=shape)


def _unwrapped(data: bytes) -> bytes:
    return _WRAPPER_LINE.sub(b"", data) if data.startswith(b"[command]") or b"\n::" in data else data


def _decode(data: bytes) -> _File:
    try:
        data = _as_utf8(data)
        return _parse(data, _File)
    except (UnicodeError, msgspec.DecodeError) as error:
        raise GateError(describe_wrong_input(_unwrapped(data), error)) from None


def _as_utf8(data: bytes) -> bytes:
    if (encoding := json.detect_encoding(data)) != "utf-8":
        return data.decode(encoding).encode()
    if data.isascii():
        return data
    # msgspec does not check what it skips. In pieces, because one emoji makes text four times the size of the file.
    decoder = codecs.getincrementaldecoder("utf-8")()
    for start in range(0, len(data), _PIECE):
        decoder.decode(data[start : start + _PIECE], final=start + _PIECE >= len(data))
    return data


def _checked(rows: list[Row] | None) -> list[Row]:
    """Give every row an address, and refuse unknown actions and repeated rows."""
    # Terraform 0.15.4 to 1.0.0 wrote drift without addresses.
    checked = [
        row if row.address else replace(row, address=_address(row.module_address, row.type, row.name, row.index))
        for row in rows or ()
    ]
    seen = set()
    for row in checked:
        if row.change.actions not in ACTIONS:
            named = "+".join(row.change.actions)
            action = f"the action {named!r}" if re.fullmatch(r"[A-Za-z+_-]{1,40}", named) else "an action"
            raise GateError(
                f"it has {action} for {row.address}, which is unknown to this gate, so the plan cannot be judged. "
                "Upgrade Drift Gate, or plan with an earlier release of Terraform or OpenTofu."
            )
        if (name := (row.address, row.deposed) if row.deposed else row.address) in seen:
            raise GateError(f"it lists {row.address} twice, so it was merged or edited. To get a plan, {HOW_TO_PLAN}")
        seen.add(name)
    return checked


def _address(module: str, type: str, name: str, index: int | str | None) -> str:
    key = "" if index is None else f"[{json.dumps(index, ensure_ascii=False)}]"
    return f"{module}.{type}.{name}{key}".removeprefix(".")


def _state_objects(module: _StateModule | None) -> Iterator[list[StateObject]]:
    if module:
        yield module.resources or []
        for child in module.child_modules or ():
            yield from _state_objects(child)


def _modules(module: _Module | None, calls: Names) -> Iterator[tuple[Names, _Module]]:
    if module:
        yield calls, module
        for name, call in (module.module_calls or {}).items():
            yield from _modules(call.module, (*calls, name))


def _sensitive_variables(file: _File, modules: dict[Names, _Module]) -> Iterator[Any]:
    given = file.variables or {}
    for calls, module in modules.items():
        arguments = (modules[calls[:-1]].module_calls or {})[calls[-1]].expressions if calls else None
        for name, variable in (module.variables or {}).items():
            if not variable.sensitive:
                continue
            yield variable.default
            argument = (arguments or {}).get(name, {})
            yield argument.get("constant_value")
            sources = argument.get("references", ()) if len(calls) == 1 else ()
            for reference in sources if calls else [f"var.{name}"]:
                if root_variable := given.get(str(reference).removeprefix("var.")):
                    yield root_variable.value


def _sensitive_outputs(file: _File, stored: _StateValues) -> Iterator[Any]:
    for outputs in (stored.outputs, file.planned_values.outputs):
        yield from (output.value for output in (outputs or {}).values() if output.sensitive)
    for change in (file.output_changes or {}).values():
        if change.before_sensitive is True or change.after_sensitive is True:
            yield from (change.before, change.after)


def _changed_outputs(file: _File, stored: _StateValues) -> Iterator[OutputChange]:
    marked = {
        name
        for outputs in (stored.outputs, file.planned_values.outputs)
        for name, output in (outputs or {}).items()
        if output.sensitive
    }
    for name, change in sorted((file.output_changes or {}).items()):
        if not (action := ACTIONS.get(change.actions, "update")):
            continue
        masks = msgspec.json.encode([change.before_sensitive, change.after_sensitive])
        # No decision needs an output, so one that is too deep to compare is only hidden.
        if is_too_deep([change.before, change.after, change.after_unknown]):
            yield OutputChange(name, action, None, None, sensitive=True)
        else:
            after = with_unknowns(change.after, change.after_unknown)
            yield OutputChange(name, action, change.before, after, name in marked or b"true" in masks)


def _version(text: str | None) -> tuple[int, ...] | None:
    found = re.match(r"v?(\d{1,9})\.(\d{1,9})\.(\d{1,9})", text or "")
    return tuple(map(int, found.groups())) if found else None
