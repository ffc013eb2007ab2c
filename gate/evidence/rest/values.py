"""Compares a field of a request with an attribute, once the API's spelling is taken out of it. It does no I/O."""

import re
from collections.abc import Sequence
from typing import Any

from gate.evidence.agreement import Spellings, effects_of_one_among, effects_of_value, has_other_block, is_redacted
from gate.evidence.audit_log import INCLUDES, MAKES, MAY, EventEffect
from gate.evidence.fields import as_switch, leaves
from gate.evidence.rest.vocabulary import Field
from gate.evidence.rest.writes import objects
from gate.findings.compare.values import elements
from gate.findings.compare.walk import AttributeValues
from gate.findings.drift.differences import Difference
from gate.findings.resource import Resource

_PATH = re.compile(
    r"(?:https://[\w.]+\.googleapis\.com/.*?|/)?((?:projects|zones|regions|global|subscriptions)/.+)", re.IGNORECASE
)
_SECONDS = re.compile(r"(\d+)(?:\.0+)?s")


def is_telling(value: Any) -> bool:
    """Return whether a value is one with which another field would not agree by chance."""
    return any(len(text) > 3 and text != "true" for text in Spellings(value).texts)


def plain_values(field: Field, attribute: AttributeValues, *, in_parts: bool = False) -> list[Any]:
    """Return a field's values as the plan would spell them. With `in_parts`, `Standard_GRS` can stand for `GRS`."""
    known = [item for _, item in leaves([attribute.live, attribute.recorded])]
    values = [_respelled(value, known, in_parts) for value in field.values]
    if field.negated:
        values = [value if as_switch(value) is None else not as_switch(value) for value in values]
    if not any(map(objects, (attribute.live, attribute.recorded))):
        values = [_column(value, Spellings(known)) if isinstance(value, list) else value for value in values]
    return values


def effects_of_values(
    values: list[Any], body: Any, resource: Resource, differences: Sequence[Difference]
) -> list[EventEffect]:
    """Return what setting the attribute to these values does to each of its differences."""
    attribute = differences[0].attribute
    if values[1:] and not any(map(objects, (attribute.recorded, attribute.live))):
        effects = effects_of_one_among(values, resource, differences)
    else:
        effects = effects_of_value(values if values[1:] else values[0], resource, differences)
    if has_other_block(body, resource, attribute):
        effects = [INCLUDES if effect == MAKES else effect for effect in effects]
    # The third value is dropped, because it comes from a request's body, which must reach no output.
    return [MAY if _resembles(effect.third_value, attribute.live) else EventEffect(effect.kind) for effect in effects]


def _respelled(value: Any, known: list[Any], in_parts: bool) -> Any:
    if isinstance(value, dict):
        return {key: _respelled(item, known, in_parts) for key, item in value.items()}
    if isinstance(value, list):
        return [_respelled(item, known, in_parts) for item in value]
    if not isinstance(value, str) or value in known or is_redacted(value):
        return value
    return next((own for own in known if _stands_for(value, str(own), in_parts)), value)


def _stands_for(logged: str, own: str, in_parts: bool) -> bool:
    if _PATH.fullmatch(logged) or _PATH.fullmatch(own):
        paths = ((found[1] if (found := _PATH.fullmatch(text)) else text).lower() for text in (logged, own))
        short, long = sorted(paths, key=len)
        return f"/{long}".endswith(f"/{short}")
    if seconds := _SECONDS.fullmatch(logged):
        return own.removesuffix("s") == seconds[1]
    # Azure has both "West Europe" and "westeurope".
    return logged.replace(" ", "").lower() == own or (in_parts and own in logged.split("_"))


def _column(items: list[Any], known: Spellings) -> list[Any]:
    """Return the plain list for which an API has a list of objects, such as {value: ADDRESS, action: Allow}."""
    blocks = objects(items)
    keys = [key for block in blocks for key, item in block.items() if any(each in known for each in elements(item))]
    keys += (key for key in ("value", "id") if any(key in block for block in blocks))
    return [block.get(keys[0]) for block in blocks] if keys else items


def _resembles(logged: Any, live: Any) -> bool:
    """Return whether a value may be another notation for the live one, as `TLS12` is for `1.2` and `P7D` for 7."""
    if logged is None or live in (None, "", ()):
        return False
    texts = [str(each).lower() for each in (logged, live)]
    digits = {re.sub(r"\D", "", text) for text in texts}
    one_is_a_number = sum(re.fullmatch(r"[\d.]+", text) is not None for text in texts) == 1
    first, second = (set(re.findall(r"[a-z\d]+", text)) for text in texts)
    return (one_is_a_number and len(digits) == 1) or first < second or second < first
