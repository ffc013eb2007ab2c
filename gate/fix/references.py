"""Finds the code's own names for a live text, so that an id is written as a reference to its resource."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from gate.fix.draft import StackCode
from gate.fix.uses import Uses
from gate.fix.writing import Code, References, quoted
from gate.model.paths import INSTANCE_KEY, module_calls
from gate.model.plan import BlockName, Row
from gate.plan.hcl import read_definitions

# An ARN, an Azure or Google path, an id such as sg-0a1b2c3d, or a UUID. A plain name may be the same by chance.
_IDENTIFIER = re.compile(r"arn:.+|/subscriptions/.+|(https://\S+/)?projects/.+|[a-z-]+-[0-9a-f]{8,}|[0-9a-f-]{36}")
_FIRST_CALL = re.compile(rf"module\.[\w-]+({INSTANCE_KEY})?")


class Declared:
    """The ids of the resources that the apply leaves in place."""

    def __init__(self, code: StackCode, uses: Uses) -> None:
        self._code, self._uses = code, uses

    def references(self, module: str, owner: BlockName | None, known: Mapping[str, str] = {}) -> References:
        """Return the references for one place.

        `owner` is the block that is being edited. `known` has the expressions that stood there, by their values.
        """

        def parts(text: str) -> list[str | Code]:
            if text in known:
                return [Code(known[text])]
            for value in sorted(known, key=len, reverse=True):
                if found := re.search(rf"(?<![^\W_]|[$%]){re.escape(value)}(?![^\W_])", text):
                    before, after = text[: found.start()], text[found.end() :]
                    return [*(parts(before) if before else ()), Code(known[value]), *(parts(after) if after else ())]
            # An ARN is often followed by a path, such as /*.
            ends = [found.start() for found in re.finditer("[/:]", text)] if text.startswith("arn:") else []
            for end in (len(text), *reversed(ends)):
                if code := next(self._names(module, text[:end], owner), None):
                    return [Code(code), text[end:]] if text[end:] else [Code(code)]
            return [text]

        return parts

    def name_of(self, module: str, row: Row, attribute: str) -> str | None:
        """Return how a module's code names an attribute of a resource: directly, or through an output of a module."""
        if row.module_address == module:
            return f"{_own_address(row)}.{attribute}"
        inside = row.module_address.removeprefix(f"{module}.") if module else row.module_address
        call = _FIRST_CALL.match(inside) if not module or inside != row.module_address else None
        if call is None:
            return None
        child, value = f"{module}.{call[0]}".removeprefix("."), (row.before() or {}).get(attribute)
        own = row.module_address == child
        for file, text in self._code.module_files(module_calls(child)).items():
            for (type, name), body in read_definitions(file, text).items() if "output" in text else ():
                written = body.attributes["value"].text if type == "output" and "value" in body.attributes else ""
                names_it = (f"{row.type}.{row.name}" if own else "module.") in written
                if names_it and self._code.first.value(child, body, None, "value") == value:
                    return f"{call[0]}.{name}"
        return None

    def _names(self, module: str, text: str, owner: BlockName | None) -> Iterator[str]:
        # A sibling often has its parent's id as its own, and a longer type.
        for row, attribute in sorted(self._rows.get(text, ()), key=lambda pair: len(pair[0].type)):
            if code := self.name_of(module, row, attribute):
                type, name = re.split(r"[.\[]", code)[:2]
                if owner is None or BlockName(module_calls(module), type, name) not in self._uses.dependents(owner):
                    yield code

    @cached_property
    def _rows(self) -> dict[str, list[tuple[Row, str]]]:
        found = defaultdict(list)
        for row in self._code.plan.changes:
            values = row.before() if row.action in (None, "update") and not row.deposed else None
            for name in ("arn", "id", "self_link"):
                if values and isinstance(text := values.get(name), str) and _IDENTIFIER.fullmatch(text):
                    found[text].append((row, name))
        return found


def _own_address(row: Row) -> str:
    """Return how the code of its own module refers to a resource."""
    key = "" if row.index is None else f"[{quoted(row.index) if isinstance(row.index, str) else row.index}]"
    return f"{row.type}.{row.name}{key}"
