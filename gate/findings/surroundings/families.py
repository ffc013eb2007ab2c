"""A family is the resources that add to one parent: the rules of one group, or the inline policies of one role.

What a family admits or grants matters, and not which member does it. So a grant that moves to another index or
address is no new access.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import cache, cached_property
from typing import Any, Literal

from gate.catalog.catalog import Catalog
from gate.catalog.knowledge import Knowledge
from gate.findings.compare.network_rules import NetworkRule, read_rules, traffic_of
from gate.findings.compare.rule_sets import RuleSet, Traffic
from gate.findings.compare.values import identity
from gate.model.paths import Names
from gate.model.plan import BlockName, Plan, Row, Values, has_unknown
from gate.model.source import Source

Side = Literal["recorded", "live", "planned"]

# Besides its name, these tell one parent from another.
_SCOPES = ("region", "project", "resource_group_name")


class Member:
    """One resource of a family, with its values on each side.

    They are empty on a side where it does not exist, or is not yet Terraform's.
    """

    def __init__(self, row: Row, drift: Row | None, planned: Callable[[Row], Values]) -> None:
        self.row, self._planned = row, planned
        self.live: Values = (drift.after() if drift else row.before()) or {}
        self.recorded: Values = {} if row.imported else (drift.before() or {}) if drift else self.live
        self._changes = row is not drift and row.action not in (None, "forget")

    @cached_property
    def planned(self) -> Values:
        return self._planned(self.row) if self._changes else self.live


class Family:
    """The resources that add to one parent."""

    def __init__(self, members: list[Member], parents: Callable[[], list[Member]], of: "Families") -> None:
        self._members, self._parents, self._of = members, parents, of
        self.rules = cache(self._rules)
        self._value_sets = cache(self._find_value_sets)

    def values(self, side: Side) -> Iterator[Values]:
        """Yield the values of each resource that is in the family on this side."""
        return filter(None, (self._on(member, side) for member in self._members))

    def has(self, side: Side, values: Values, names: Names) -> bool:
        """Whether a member has these same values under these names."""
        own = [values.get(name) for name in names]
        return not has_unknown(own) and tuple(map(identity, own)) in self._value_sets(side, names)

    def rules_with(self, side: Side, address: str, own: list[Traffic]) -> RuleSet:
        """All the rules on one side, where those of one member are `own`."""
        whole, by_address = self.rules(side)
        if by_address.get(address, []) == own:
            return whole
        return RuleSet((rule for rules in (by_address | {address: own}).values() for rule in rules), self._strangers)

    def _on(self, member: Member, side: Side) -> Values:
        """Return a member's values on one side, or none if it is not in the family there. Members join and leave."""
        values: Values = getattr(member, side)
        return values if values and self._of.of(member.row.type, values) is self else {}

    def _find_value_sets(self, side: Side, names: Names) -> set[tuple[str, ...]]:
        return {tuple(identity(values.get(name)) for name in names) for values in self.values(side)}

    def _rules(self, side: Side) -> tuple[RuleSet, dict[str, list[Traffic]]]:
        """Return all the rules on one side, both as a set and by the address that declares them."""
        by_address = {member.row.address: self._traffic(member, self._on(member, side)) for member in self._members}
        for parent, name, declared in self._inline():
            if declared:
                rules = self._inline_rules(parent, name, side)
                by_address[f"{parent.row.address}.{name}"] = [
                    rule.traffic for rule in rules if self._is_own(rule.traffic)
                ]
        return RuleSet((rule for rules in by_address.values() for rule in rules), self._strangers), by_address

    @cached_property
    def _strangers(self) -> list[Traffic]:
        """The parent's live rules that no code here declares. They can stand in a rule's way, but excuse none."""
        undeclared = (self._inline_rules(parent, name, "live") for parent, name, known in self._inline() if not known)
        return [rule.traffic for rules in undeclared for rule in rules if self._is_own(rule.traffic)]

    @cached_property
    def _of_members(self) -> set[Traffic]:
        return {
            rule
            for member in self._members
            for side in (member.recorded, member.live)
            for rule in self._traffic(member, side)
        }

    def _is_own(self, rule: Traffic) -> bool:
        """Whether a rule in the parent's list is more than the copy of a member."""
        return rule not in self._of_members

    def _inline(self) -> Iterator[tuple[Member, str, bool]]:
        """Yield each parent's attributes that list rules, with whether the parent's own code decides them."""
        for parent in self._parents():
            for names, control in self._of.catalog.of(parent.row.type).controls.items():
                if control.judge == "network":
                    yield parent, names[0], self._of.writes_out(parent.row.block, names[0])

    def _inline_rules(self, parent: Member, name: str, side: Side) -> list[NetworkRule]:
        knowledge = self._of.catalog.of(parent.row.type)
        return read_rules(getattr(parent, side).get(name), knowledge.rule_fields, knowledge.controls[name,].direction)

    def _traffic(self, member: Member, values: Values) -> list[Traffic]:
        knowledge = self._of.catalog.of(member.row.type)
        direction = knowledge.entry.rule.direction if knowledge.entry.rule else None
        return traffic_of(values, knowledge.rule_fields, direction, None)


class Families:
    """Sorts the resources of one plan into families, when they are first asked for."""

    def __init__(self, plan: Plan, source: Source, catalog: Catalog, planned: Callable[[Row], Values]) -> None:
        self.catalog = catalog
        self._plan, self._source, self._planned = plan, source, planned
        self._index = cache(self._build_index)
        self._parents = cache(self._find_parents)

    def of(self, type: str, values: Values) -> Family | None:
        """The family that a resource with these values is in."""
        knowledge = self.catalog.of(type)
        key = _key(knowledge, values)
        return self._index(_kind(type, knowledge)).get(key) if key else None

    def writes_out(self, block: BlockName, name: str) -> bool:
        """Whether the block's own code decides all of this attribute."""
        if (expression := self._plan.configuration.get(block, {}).get(name)) is None:
            return False
        unsure = isinstance(expression, dict) and expression.get("constant_value") is None
        return not unsure and not self._source.may_ignore_changes(block)

    @cached_property
    def _rows(self) -> dict[str, list[tuple[Row, Row | None]]]:
        drifted = {row.address: row for row in self._plan.drift}
        rows = {row.address: row for row in (*self._plan.drift, *self._plan.changes) if not row.deposed}
        unread = (
            resource.as_row()
            for resource in self._plan.state
            if resource.mode == "managed" and resource.address not in rows
        )
        found: dict[str, list[tuple[Row, Row | None]]] = defaultdict(list)
        for row in (*rows.values(), *unread):
            found[row.type].append((row, drifted.get(row.address)))
        return found

    def _members(self, type: str) -> Iterator[Member]:
        return (Member(row, drift, self._planned) for row, drift in self._rows[type])

    def _build_index(self, kind: Hashable) -> dict[Hashable, Family]:
        found: dict[tuple[Any, ...], list[Member]] = defaultdict(list)
        for type in [type for type in self._rows if _kind(type, self.catalog.of(type)) == kind]:
            for member in self._members(type):
                sides = {id(side): side for side in (member.recorded, member.live, member.planned)}
                for key in {_key(self.catalog.of(type), side) for side in sides.values()} - {()}:
                    found[key].append(member)
        return {
            key: Family(members, lambda key=key: self._parents(kind).get(key, []), self)  # type: ignore[misc]
            for key, members in found.items()
        }

    def _find_parents(self, kind: Hashable) -> dict[Hashable, list[Member]]:
        """Return the parents that list their members, by each key under which a member can name them."""
        found: dict[Hashable, list[Member]] = defaultdict(list)
        for type in list(self._rows):
            echoed = (echo.of for echoes in self.catalog.of(type).entry.echoes.values() for echo in echoes)
            if any(_kind(other, self.catalog.of(other)) == kind for other in echoed):
                for parent in self._members(type):
                    for name in {_short(parent.live.get(field)) for field in ("id", "name")}:
                        found[name, *_scope(parent.live)].append(parent)
        return found


def _kind(type: str, knowledge: Knowledge) -> Hashable:
    """Return what the types of one family share. Rules of several types can be in one group."""
    return tuple(knowledge.entry.attaches_to.values()) if knowledge.entry.rule else type


def _key(knowledge: Knowledge, values: Values) -> tuple[Any, ...]:
    """Return what identifies a resource's parent, or () if it has none or that is not known."""
    parents = [values.get(field) for field in knowledge.entry.attaches_to]
    if not any(parents) or has_unknown(parents):
        return ()
    return (*map(_short if knowledge.entry.rule else identity, parents), *_scope(values))


def _short(name: Any) -> str:
    """Return the last part of a name, without its letter case.

    Google names a network by its name or by its link, and Azure in any letter case.
    """
    return str(name).rpartition("/")[2].casefold()


def _scope(values: Values) -> Iterator[str]:
    return (text.casefold() if isinstance(text := values.get(name), str) else "" for name in _SCOPES)
