"""Turns a step in a policy into the same step in the `aws_iam_policy_document` that builds the policy."""

from collections.abc import Iterator
from typing import Any

from gate.findings.compare.values import elements, embedded_json
from gate.fix.steps import Step
from gate.fix.writing import Blocks
from gate.plan.trace.data_sources import STATEMENT_FIELDS

_ATTRIBUTES = {"Sid": "sid", "Effect": "effect"} | {field: name for name, field in STATEMENT_FIELDS.items()}
_PRINCIPALS = {"Principal": "principals", "NotPrincipal": "not_principals"}


def statement_steps(blocks: list[Any], policy: Any, step: Step) -> Iterator[Step]:
    """Yield the steps in the data source that may come to this step in its policy.

    `blocks` are the data source's own statements. The policy may have more, from the documents that it merges.
    """
    document = embedded_json(policy)
    if not isinstance(document, dict) or step.path[:1] != ("Statement",) or not step.path[1:]:
        return
    if step.kind == "add" and not step.path[2:]:
        added = _block(step.value)
        yield Step("add", ("statement", len(blocks)), added) if blocks else Step("set", ("statement",), Blocks([added]))
        return
    wanted = _block(step.applied(document)["Statement"][step.path[1]]) if step.path[2:] else {}
    for index, block in enumerate(blocks):
        if not step.path[2:]:
            yield step.at("statement", index)
        elif isinstance(block, dict):
            inner = _in_statement(block, wanted, step.at(*step.path[2:]))
            yield from (found.at("statement", index, *found.path) for found in inner)


def _in_statement(block: dict[str, Any], wanted: dict[str, Any], step: Step) -> Iterator[Step]:
    field, *rest = step.path
    if name := _ATTRIBUTES.get(field):
        yield (
            step._replace(path=(name, *rest), value=_spelled(step.value))
            if rest
            else Step("set", (name,), wanted.get(name))
        )
        return
    type, values = (_PRINCIPALS[field], "identifiers") if field in _PRINCIPALS else ("condition", "values")
    old, new = block.get(type) or [], wanted.get(type, [])
    if rest and isinstance(rest[-1], int):
        for index in range(len(old)):
            yield step._replace(path=(type, index, values, rest[-1]), value=_spelled(step.value))
    for index in range(len(old)):
        yield Step("drop", (type, index))
        yield from (Step("set", (type, index, values), inner[values]) for inner in new)
    for inner in new:
        yield Step("add", (type, len(old)), inner) if old else Step("set", (type,), new)


def _block(statement: dict[str, Any]) -> dict[str, Any]:
    block = {
        name: _spelled(statement[field] if field in ("Sid", "Effect") else elements(statement[field]))
        for field, name in _ATTRIBUTES.items()
        if statement.get(field)
    }
    for field, name in _PRINCIPALS.items():
        if principals := statement.get(field):
            kinds = principals if isinstance(principals, dict) else {"*": principals}
            block[name] = Blocks({"type": kind, "identifiers": elements(names)} for kind, names in kinds.items())
    if conditions := statement.get("Condition"):
        block["condition"] = Blocks(
            {"test": test, "variable": key, "values": _spelled(values if isinstance(values, list) else [values])}
            for test, keys in conditions.items()
            for key, values in keys.items()
        )
    return block


def _spelled(value: Any) -> Any:
    """The data source has its own spelling of a policy variable."""
    if isinstance(value, list):
        return list(map(_spelled, value))
    return value.replace("${", "&{") if isinstance(value, str) else value
