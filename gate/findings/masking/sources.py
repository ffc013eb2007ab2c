"""The unmarked secrets that a change may have copied from the rest of the plan."""

from collections.abc import Collection, Iterator
from functools import cache
from typing import Any

from gate.catalog.knowledge import Knowledge, label_of
from gate.findings.masking.secret_fields import secrets_among, value_fields
from gate.findings.masking.telling_names import is_lower_case_name, is_telling, is_worth_reading, named_secrets
from gate.findings.surroundings.rest_of_plan import Surroundings
from gate.model.plan import Values
from gate.plan.secret_words import Announces, announced_by


def copied_secrets(around: Surroundings, already_read: Collection[str]) -> Iterator[str]:
    """Yield the values that only their names give away, in variables, outputs, data sources and other resources."""
    plan = around.plan
    for name, value in plan.variables.items():
        yield from named_secrets(name, value)
    for output in plan.outputs:
        yield from named_secrets(output.name, [output.before, output.after])
    readers: dict[str, _Reader] = {}
    for found in plan.state:
        if found.address not in already_read:
            if found.type not in readers:
                readers[found.type] = _Reader(around.catalog.of(found.type))
            yield from readers[found.type].secrets(found.live())


class _Reader:
    """Finds the secrets in the objects of one type, one object after the other.

    A large plan has thousands of objects. So this skips a text that neither its name nor its words could make a
    secret, and a value that the previous object had too.
    """

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._previous: Values = {}
        self._is_telling = cache(lambda name: is_telling(name) or knowledge.secret((name,)))

    def secrets(self, values: Values) -> list[str]:
        # In a pair of a name and a value, the same value can mean something else under the next name.
        previous = {} if value_fields(tuple(values)) else self._previous
        self._previous = values
        unread = {
            name: value
            for name, value in values.items()
            if value
            and value != previous.get(name)
            and (type(value) is not str or self._is_telling(name) or is_worth_reading(value))
        }
        found = secrets_among(self._knowledge, unread, values)
        # A creation_token or an environment is mostly a name, which would hide half of the plan.
        return [text for text in found if not is_lower_case_name(text) or _is_a_password(text, "", values)]


def _is_a_password(text: str, name: str, value: Any) -> bool:
    """Return whether the text stands somewhere in a value under the name of a password."""
    if isinstance(value, dict):
        label = label_of(value)
        return any(_is_a_password(text, called, item) for key, item in value.items() for called in {key, label or key})
    if isinstance(value, list):
        return any(_is_a_password(text, name, item) for item in value)
    return value == text and announced_by(name) is Announces.PASSWORD
