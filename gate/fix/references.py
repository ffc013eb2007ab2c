"""Finds the code's own names for a live text, so that an id is written as a reference to its resource."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from gate.fix.uses import Uses
from gate.fix.writing import Code, References, quoted
from gate.model.paths import module_calls
from gate.model.plan import BlockName, Plan, Row

# An ARN, an Azure or Google path, or an id such as sg-0a1b2c3d. A plain name may be the same by chance.
_IDENTIFIER = re.compile(r"arn:.+|/subscriptions/.+|(https://\S+/)?projects/.+|[a-z-]+-[0-9a-f]{8,}")
_SHORTEST_PART = 4


class Declared:
    """The ids of the resources that the apply leaves in place."""

    def __init__(self, plan: Plan, uses: Uses) -> None:
        self._plan, self._uses = plan, uses

    def references(self, module: str, owner: BlockName | None, known: Mapping[str, str] = {}) -> References:
        """Return the references for one place.

        `owner` is the block that is being edited. `known` has the expressions that stood there, by their values.
        """

        def parts(text: str) -> list[str | Code]:
            if text in known:
                return [Code(known[text])]
            for value in sorted(known, key=len, reverse=True):
                before, found, after = text.partition(value) if len(value) >= _SHORTEST_PART else ("", "", "")
                if found and not re.search(r"[\w$%]$", before) and not after[:1].isalnum():
                    return [before, Code(known[value]), after]
            # An ARN is often followed by a path, such as /*.
            ends = [found.start() for found in re.finditer("[/:]", text)] if text.startswith("arn:") else []
            for end in (len(text), *reversed(ends)):
                if code := next(self._names(module, text[:end], owner), None):
                    return [Code(code), text[end:]] if text[end:] else [Code(code)]
            return [text]

        return parts

    def _names(self, module: str, text: str, owner: BlockName | None) -> Iterator[str]:
        found = self._rows.get((module, text), ())
        # A sibling often has its parent's id as its own, and then also names the parent in another attribute.
        for row, name in sorted(found, key=lambda pair: len(pair[0].type)):
            block = BlockName(module_calls(module), row.type, row.name)
            if owner is None or block not in self._uses.dependents(owner):
                yield f"{own_address(row)}.{name}"

    @cached_property
    def _rows(self) -> dict[tuple[str, str], list[tuple[Row, str]]]:
        found = defaultdict(list)
        for row in self._plan.changes:
            values = row.before() if row.action in (None, "update") and not row.deposed else None
            for name in ("arn", "id", "self_link"):
                if values and isinstance(text := values.get(name), str) and _IDENTIFIER.fullmatch(text):
                    found[row.module_address, text].append((row, name))
        return found


def own_address(row: Row) -> str:
    """Return how the code of its own module refers to a resource."""
    key = "" if row.index is None else f"[{quoted(row.index) if isinstance(row.index, str) else row.index}]"
    return f"{row.type}.{row.name}{key}"
