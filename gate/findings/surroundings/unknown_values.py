"""A resource's planned values, with the unknown parts of its controls worked out from the code."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from gate.catalog.knowledge import Knowledge
from gate.findings.compare.values import embedded_json
from gate.model.holes import HOLE, has_gap, stand_in
from gate.model.paths import Names
from gate.model.patterns import lazy_pattern
from gate.model.plan import UNKNOWN, Row, Values, has_unknown
from gate.model.source import Expression
from gate.plan.trace.tracer import Tracer, Unset

# Whatever stands before a claim in a condition's key, the condition can only narrow its statement.
_ISSUER_IN_A_KEY = re.compile(rf'(?<="){HOLE.pattern}(?=:(sub|aud)"\s*:)')
_HALF_A_PAIR = lazy_pattern(r"[\ud800-\udfff]")


class Completion(Struct, frozen=True):
    """A resource's planned values, with what the code adds to them."""

    values: Values
    # For paths that the plan leaves unknown: whether the code sets them, where the code tells.
    is_set: dict[Names, bool] = {}
    # By attribute, the expressions that could not be worked out.
    to_read: dict[str, tuple[Expression, ...]] = {}


def complete(row: Row, planned: Values, live: Values, knowledge: Knowledge, tracer: Tracer) -> Completion:
    """Work out from the code the unknown planned values that bear on access.

    Where the code adds nothing, the result holds `planned` itself and not a copy.
    """
    worked_out: Values = {}
    is_set: dict[Names, bool] = {}
    to_read: dict[str, tuple[Expression, ...]] = {}
    written = tracer.may_set(row)
    for name in filter(written.__contains__, planned):
        value = planned[name]
        if not (has_unknown(value) and knowledge.bears_on_access(name, value, live.get(name))):
            continue
        traced = tracer.trace(row, name, value)
        if traced is None:
            if not knowledge.is_document((name,)) and (named := tracer.by_references(row, name, value)) is not None:
                worked_out[name] = named
            continue
        # A dynamic block that yields nothing leaves the attribute to the provider.
        found = Unset if value is UNKNOWN and traced.value == [] else traced.value
        is_set |= {(name,): True} | dict.fromkeys(_unset(found, (name,)), False)
        if (settled := _settled(found)) != value:
            worked_out[name] = settled
        if traced.unknown:
            to_read[name] = traced.unknown
    return Completion(planned | worked_out if worked_out else planned, is_set, to_read)


def _unset(value: Any, names: Names) -> Iterator[Names]:
    """Yield the paths in a traced value that the code leaves unset."""
    if value is Unset:
        yield names
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _unset(item, (*names, key))
    elif isinstance(value, list):
        # Paths have no indexes, so one block that sets an unknown value speaks for all.
        yield from (path for item in value if not has_unknown(value) for path in _unset(item, names))


def _settled(value: Any) -> Any:
    """Turn a traced value into a planned one.

    A document keeps its gaps. Any other text with a gap is simply unknown.
    """
    if isinstance(value, dict):
        return {_whole_characters(key): _settled(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_settled, value))
    if not isinstance(value, str):
        return UNKNOWN if value is Unset else value
    value = _whole_characters(value)
    if has_gap(value):
        value = _ISSUER_IN_A_KEY.sub(stand_in("the issuer"), value)
    return UNKNOWN if has_gap(value) and embedded_json(value) is None else value


def _whole_characters(text: str) -> str:
    """Put the replacement character for each half of a surrogate pair, as Terraform does when it decodes JSON."""
    return _HALF_A_PAIR.sub("\ufffd", text)
