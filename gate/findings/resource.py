"""One resource of a plan, with all that is known about it."""

import copy
from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from typing import Any, TypeVar, TypeVarTuple

from msgspec.structs import replace

from gate.catalog.knowledge import Knowledge
from gate.findings.compare.changed import differing_attributes
from gate.findings.compare.edit import Edit
from gate.findings.compare.judges import Among
from gate.findings.compare.network_rules import traffic_of
from gate.findings.compare.walk import RULE, AttributeValues
from gate.findings.surroundings.families import Side
from gate.findings.surroundings.rest_of_plan import Surroundings
from gate.model.paths import Names
from gate.model.plan import UNKNOWN, Row, Values
from gate.model.source import Block, Expression
from gate.model.terms import Action

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")
_MOST_SHARED = 4096


class Resource:
    """A resource's recorded, live and planned values, with its code and what the catalog knows of its type.

    `drift` and `change` are its rows in the plan. At least one of them must be given.
    """

    def __init__(self, around: Surroundings, drift: Row | None, change: Row | None) -> None:
        row = change or drift
        assert row
        self.row: Row = row
        self.around, self.stack = around, around.stack
        self.address, self.type, self.block_name = row.address, row.type, row.block
        self.drift, self.change, self.knowledge = drift, change, around.catalog.of(row.type)
        self.action: Action | None = change.action if change else None
        # The paths that force a replacement, without their list indexes.
        self.replace_paths = _without_indexes(paths) if change and (paths := change.change.replace_paths) else ()
        # `drifted` has the names of the attributes that differ between the recorded and the live values.
        if drift:
            self.recorded, self.live, self.drifted = around.drift_sides.read(drift)
        else:
            self.recorded = self.live = row.before() or {}
            self.drifted = frozenset()
        # It was deleted outside Terraform.
        self.gone = drift is not None and drift.action == "delete"
        # `planned` includes what the code says about the parts that the plan leaves unknown.
        self.planned = self._as_planned = self.live
        self.to_read: dict[str, tuple[Expression, ...]] = {}
        self._is_set: dict[Names, bool] = {}
        self._alone = False
        self._changing: tuple[AttributeValues, ...] | None = None
        if self.action not in (None, "forget"):
            self._as_planned, completion = around.planned(row, self.live)
            self.planned, self._is_set, self.to_read = completion.values, completion.is_set, completion.to_read

    def __copy__(self) -> "Resource":
        other = object.__new__(Resource)
        other.__dict__ = self.__dict__ | {"_changing": None}
        return other

    @property
    def changing(self) -> tuple[AttributeValues, ...]:
        """The attributes whose live and planned values differ."""
        if self._changing is None:
            self._changing = self.changing_to(self.planned)
        return self._changing

    def changing_to(self, planned: Values) -> tuple[AttributeValues, ...]:
        """Return the attributes that differ between the live values and these."""
        if self.action == "create" and not self.live:
            return self.shared(_new_attributes, _Same(planned))
        return differing_attributes(self.knowledge, self.live, self.live, planned)

    def as_planned(self) -> "Resource":
        """Return the resource as the plan alone has it.

        A planned change is built from this, so that it is the same whether or not the code was read.
        """
        if self.planned is self._as_planned and not self._is_set:
            return self
        plain = copy.copy(self)
        plain.planned, plain.to_read, plain._is_set, plain._alone = self._as_planned, {}, {}, True
        return plain

    def as_if_recorded(self, name: str, value: Any) -> "Resource":
        """Return a copy whose only drift is that this attribute was recorded as `value`."""
        other = copy.copy(self)
        other.recorded, other.drifted = self.live | {name: value}, frozenset([name])
        return other

    def shared(self, work: Callable[["Resource", *_Arguments], _Result], *arguments: *_Arguments) -> _Result:
        """Return `work(self, *arguments)`, or what it returned for an earlier instance of the same block.

        The earlier result is used if the arguments and the action are the same. So `work` must get all of the
        resource's values through its arguments, which must be hashable. It may ask the resource about its code and for
        edits. It must not read the address, or the recorded, live or planned values.
        """
        # A rule is weighed with the other rules of its group, which are not the same for any two.
        if self.knowledge.rule_attributes:
            return work(self, *arguments)
        key: Hashable = work, arguments, self.knowledge, self.block_name, self.action, self.replace_paths
        if self._is_set or self.knowledge.excuses:
            sides = self.recorded, self.live, self.planned
            key = key, *self._is_set.items(), *(not side.get(name) for side in sides for name in self.knowledge.excuses)
        done: dict[Hashable, _Result] = self.around.shared
        try:
            return done[key]
        except KeyError:
            if len(done) >= _MOST_SHARED:
                done.clear()
        done[key] = result = work(self, *arguments)
        return result

    def edits(self, attribute: AttributeValues, old: Side, new: Side) -> list[Edit]:
        """What differs between two sides of an attribute, weighed with the rest of the plan."""
        if attribute.aliases and attribute.names == (RULE,):
            sides = getattr(attribute, old), getattr(attribute, new)
            found = attribute.edits(self.knowledge, *sides, self._among(attribute, old, new))
        else:
            found = list(_edits_alone(self.knowledge, attribute, old, new))
        if not found or not attribute.control:
            return found
        if attribute.control.unless and any(map(getattr(self, new).get, attribute.control.unless)):
            found = [replace(edit, severity="high") if edit.severity == "critical" else edit for edit in found]
        return list(map(self.around.attached.weighed, found))

    def _among(self, attribute: AttributeValues, old: Side, new: Side) -> Among:
        """Return all the rules of this rule's group on the old and the new side, if it is in a family."""
        values = getattr(self, new) if getattr(attribute, new) else self.live or self.recorded
        family = None if self._alone else self.around.families.of(self.type, values)
        if family is None or attribute.control is None:
            return None
        fields, direction = self.knowledge.rule_fields, attribute.control.direction
        before, after = (
            family.rules_with(side, self.address, traffic_of(getattr(attribute, side), fields, direction, None))
            for side in (old, new)
        )
        return before, after

    @property
    def block(self) -> Block | None:
        """The resource's block in the code, or None if it was not found."""
        return self.around.source.block(self.block_name)

    @property
    def expressions(self) -> Values | None:
        """The expressions that the plan gives for the resource's block, or None if it has no such block."""
        return self.around.plan.configuration.get(self.block_name)

    def forces_replacement(self, attribute: AttributeValues) -> bool:
        return any(map(attribute.touches, self.replace_paths))

    def expression(self, names: Names) -> Values | None:
        """The expression that sets this path, as far as the plan tells."""
        return _expression(self.expressions, names) if self.expressions else None

    def configured(self, names: Names) -> bool:
        """Return whether the code sets this path, going by the plan and by the values that were traced."""
        if names in self._is_set:
            return self._is_set[names]
        if self.expressions is None:
            return self.action == "update"
        return self.expression(names) is not None

    def declared(self, names: Names) -> bool:
        """Like `configured`, but it reads the code too, because a plan leaves dynamic blocks out."""
        if self.expressions is None or names[0] in self.expressions or names in self._is_set:
            return self.configured(names)
        return self.block is not None and names[0] in self.block.declared

    def only_in_state(self, attribute: AttributeValues) -> bool:
        """Whether an import sets this without changing the live resource."""
        # What the import could not read is the provider's own, if it is a plain switch or the code does not set it.
        unread = (
            attribute.live is None and len(attribute.names) == 1 and isinstance(attribute.planned, bool | int | str)
        )
        defaulted = unread and self.expressions is not None and not self.declared(attribute.names)
        return (
            defaulted
            or (unread and isinstance(attribute.planned, bool) and not attribute.control)
            or self.knowledge.state_only(attribute.names)
        )

    def left_to_provider(self, attribute: AttributeValues) -> bool:
        """Return whether the planned value is unknown only because the provider computes it."""
        if attribute.planned is not UNKNOWN:
            return False
        is_set = self.declared if attribute.control and self.action == "update" else self.configured
        return not is_set(attribute.names)


@lru_cache(maxsize=1024)
def _edits_alone(knowledge: Knowledge, attribute: AttributeValues, old: Side, new: Side) -> tuple[Edit, ...]:
    return tuple(attribute.edits(knowledge, getattr(attribute, old), getattr(attribute, new)))


class _Same:
    """Wraps a resource's values for use in a key. Two of these are equal only if they wrap the very same object."""

    def __init__(self, values: Values) -> None:
        self.values = values

    def __hash__(self) -> int:
        return id(self.values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.values is self.values


def _new_attributes(resource: Resource, planned: _Same) -> tuple[AttributeValues, ...]:
    """Return the attributes of a new resource, without the unknown ones that are plainly left to the provider.

    That is most of the unknown ones, and leaving them out saves a walk.
    """
    knowledge = resource.knowledge
    values = {
        name: value
        for name, value in planned.values.items()
        if value is not UNKNOWN
        or name in knowledge.companions
        or (name,) in knowledge.controls
        or resource.configured((name,))
    }
    nothing: Values = {}
    return differing_attributes(knowledge, nothing, nothing, values)


def _without_indexes(paths: Iterable[tuple[Any, ...]]) -> tuple[Names, ...]:
    return tuple(sorted({tuple(step for step in path if isinstance(step, str)) for path in paths if path}))


def _expression(node: Any, names: Names) -> Values | None:
    if isinstance(node, list):
        return next((found for block in node if (found := _expression(block, names)) is not None), None)
    if not isinstance(node, dict):
        return None
    if "constant_value" in node:
        return None if node["constant_value"] is None else node
    # An expression with neither a constant nor references, such as a function call, is written as {}.
    if not names or not node or isinstance(node.get("references"), list):
        return node
    return _expression(node.get(names[0]), names[1:])
