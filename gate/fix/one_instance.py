"""Gives one instance of a block with `count` or `for_each` an attribute or a map entry that the others do not get."""

import re
from typing import Any

from gate.fix.steps import Step
from gate.fix.syntax import HclNode
from gate.fix.writing import Code, Writer, quoted
from gate.plan.trace.inspector import Key

# An expression with more exceptions than this is better rewritten by a person.
_MOST_EXCEPTIONS = 3
_TEST = re.compile(r"\b(each\.key|count\.index) ==")


def condition(key: Key) -> str | None:
    """Return the test that holds only in the instance with this key."""
    if key is None:
        return None
    return f"each.key == {quoted(key)}" if isinstance(key, str) else f"count.index == {key}"


def only_if(test: str, value: Any, otherwise: Any, writer: Writer) -> Code | None:
    """Return a conditional, or None if Terraform might not find one type for its two results."""
    kinds = {_kind(side) for side in (value, otherwise) if side is not None}
    if len(kinds) != 1 or None in kinds:
        return None
    return Code(f"{test} ? {writer.hcl(value, inline=True)} : {writer.hcl(otherwise, inline=True)}")


def with_exception(node: HclNode, current: Any, test: str, step: Step, writer: Writer) -> str | None:
    """Return the code of an attribute in which one instance takes the step. A value that is shared is not replaced."""
    code = node.piece.text[slice(*node.span or (0, 0))]
    if step.kind != "set" or len(_TEST.findall(code)) >= _MOST_EXCEPTIONS:
        return None
    if not step.path:
        exception = only_if(test, step.value, None, writer) if current is None else None
        if exception and node.tree.data == "conditional" and code.endswith(": null"):
            return code.removesuffix("null") + exception.text
        return exception and (exception.text if code == "null" else None)
    if step.path[1:] or not (current is None or isinstance(current, dict)):
        return None
    entry = only_if(test, {step.path[0]: step.value}, {}, writer)
    return entry and f"merge({code}, {entry.text})"


def _kind(value: Any) -> type | None:
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return type(value) if all(isinstance(item, str) for item in items) else None
    return float if type(value) is int else type(value)
