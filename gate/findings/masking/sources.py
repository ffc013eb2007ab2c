"""The unmarked secrets that a change may have copied from the rest of the plan."""

from collections.abc import Collection, Iterator
from functools import cache
from typing import Any

from gate.catalog.knowledge import Knowledge, is_value_field, label_of
from gate.findings.masking.secret_fields import secrets_among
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
    """Reads the objects of one type. A large plan has thousands, so it skips what is plain or was just read."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._last: Values = {}
        self._is_telling = cache(lambda name: is_telling(name) or knowledge.secret((name,)) or is_value_field(name))

    def secrets(self, values: Values) -> list[str]:
        last, self._last = self._last, values
        unread = {
            name: value
            for name, value in values.items()
            if value
            and value != last.get(name)
            and (type(value) is not str or self._is_telling(name) or _may_be_settings(value))
        }
        found = secrets_among(self._knowledge, unread, values)
        # A creation_token or an environment is mostly a name, which would hide half of the plan.
        return [text for text in found if not is_lower_case_name(text) or _is_a_password(text, "", values)]


def _is_a_password(text: str, name: str, value: Any) -> bool:
    """Return whether the text stands somewhere in a value under the name of a password."""
    if isinstance(value, dict):
        return any(_is_a_password(text, label_of(value) or key, item) for key, item in value.items())
    if isinstance(value, list):
        return any(_is_a_password(text, name, item) for item in value)
    return value == text and announced_by(name) is Announces.PASSWORD


def _may_be_settings(text: str) -> bool:
    """Most texts are ids and names, which have none of the signs that set a value."""
    return ("=" in text or " " in text or "@" in text or '"' in text or "\n" in text) and is_worth_reading(text)
