"""One small change of a value, which a single edit of the code can make."""

import enum
from typing import Any, Literal, NamedTuple

from gate.findings.compare.values import embedded_json
from gate.fix.writing import canonical
from gate.model.paths import Names


class Into(enum.Enum):
    DOCUMENT = "the JSON that a text holds"


# Names, indexes and Into.DOCUMENT.
Path = tuple[Any, ...]


class Step(NamedTuple):
    """One change of a value. To set None is to unset. The path of an add or a drop ends with an index."""

    kind: Literal["set", "add", "drop"]
    path: Path
    value: Any = None
    # The attribute's path as the plan names it.
    names: Names = ()
    ordered: bool = False

    def at(self, *path: Any) -> "Step":
        return self._replace(path=path)

    def applied(self, value: Any) -> Any:
        """Return what this step makes of a value."""
        if not self.path:
            return self.value
        first, inner = self.path[0], self.at(*self.path[1:])
        if first is Into.DOCUMENT:
            return canonical(inner.applied(embedded_json(value)))
        if not isinstance(first, int):
            members = value if isinstance(value, dict) else {}
            return members | {first: inner.applied(members.get(first))}
        items = list(value) if isinstance(value, list) else []
        if inner.path or self.kind == "set":
            items[first : first + 1] = [inner.applied(next(iter(items[first:]), None))]
        else:
            items[first : first + (self.kind == "drop")] = [self.value] * (self.kind == "add")
        return items
