"""Decides what the code has to do about one finding: which goals to reach, what to adopt, and what to leave."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from gate.findings.compare.changed import differing_attributes
from gate.findings.compare.values import is_empty
from gate.findings.compare.walk import RULE, AttributeValues
from gate.findings.drift.differences import Difference
from gate.findings.resource import Resource
from gate.fix.adoption import Adoption, adoptable, is_all_one, undeclared_entries
from gate.fix.goals import Goal
from gate.fix.likeness import is_nothing
from gate.fix.refusal import RefusedError
from gate.model.paths import overlap, values_at
from gate.model.plan import UNKNOWN, has_unknown
from gate.model.source import Body
from gate.plan.trace.inspector import Inspector

# By type, an attribute, its value or None for any, and the attributes that the provider refuses beside it.
_EXCLUDES = {
    "aws_dynamodb_table": ("billing_mode", "PAY_PER_REQUEST", ("read_capacity", "write_capacity")),
    "aws_sqs_queue": ("kms_master_key_id", None, ("sqs_managed_sse_enabled",)),
}


@dataclass
class Task:
    """The work for one finding."""

    resource: Resource
    goals: list[Goal] = field(default_factory=list)
    adoptions: list[Adoption] = field(default_factory=list)
    # By attribute, why it is left for a person although the rest can be written.
    left: dict[str, str] = field(default_factory=dict)
    # Those of them whose live value no code could ask for.
    undeclarable: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Planner:
    """Makes the task for one resource. `named` says that the user asked for this finding by its id or address."""

    resource: Resource
    # All of the finding's differences, with those that need no fix.
    every: Sequence[Difference]
    body: Body
    inspector: Inspector
    revert: bool
    named: bool

    def task(self, differences: Sequence[Difference], hidden: set[str]) -> Task:
        """Return the task. `hidden` has the attributes in which some difference may not be shown."""
        task, by_name = Task(self.resource), by_attribute(differences)
        if not self.named and any(map(self._opens, differences)):
            raise RefusedError(
                "The value to write is a critical opening. To put it in the code all the same, name it with --only."
            )
        for name, found in by_name.items():
            if name in hidden:
                task.left[name] = f"The value of {name} is hidden, and a hidden value is never written."
            elif reason := self._add(task, name, found):
                task.left[name] = reason
        task.goals += self._excluded(task.goals)
        if not (task.goals or task.adoptions or task.left or all(map(self._is_old_switch, differences))):
            raise RefusedError("The difference is in nothing that the resource's own code can set.")
        return task

    def _excluded(self, goals: Sequence[Goal]) -> list[Goal]:
        """Return the goals that unset what the provider would refuse beside these."""
        row, new = self.resource.row, {goal.name: goal.new for goal in goals}
        name, value, others = _EXCLUDES.get(row.type, ("", None, ()))
        if not new.get(name) or value not in (None, new[name]):
            return []
        coded = {other: self.inspector.value(row.module_address, self.body, row.index, other) for other in others}
        return [
            Goal(self.resource, other, old, None, [(other,)])
            for other, old in coded.items()
            if old and other not in new
        ]

    def _opens(self, difference: Difference) -> bool:
        edits = [difference.edit]
        if self.revert:
            edits = self.resource.edits(difference.attribute, "live", "recorded")
        elif difference.effect is None:
            edits = self.resource.edits(difference.attribute, "planned", "live")
        return any(edit.severity == "critical" for edit in edits)

    def _add(self, task: Task, name: str, found: list[Difference]) -> str | None:
        """Add one attribute's work to the task, or return why it is left for a person."""
        resource, knowledge, row = self.resource, self.resource.knowledge, self.resource.row
        kept = all(difference.effect == "keeps" for difference in found)
        coded = self.inspector.value(row.module_address, self.body, row.index, name)
        if any(knowledge.computed(path) for difference in found for path in difference.attribute.paths[:1]) and kept:
            task.undeclarable.add(name)
            return f"The provider fills in {name}, so no code can set it."
        if kept and is_nothing(coded):
            if knowledge.read_only((name,)) or knowledge.content((name,)):
                task.undeclarable.add(name)
                return f"{name} only shows a change to what the resource holds, which no argument can take over."
            if echo := adoptable(resource, name):
                return self._adopt(task, name, found)
            if isinstance(resource.live.get(name), list) and name in knowledge.entry.echoes:
                echo = knowledge.entry.echoes[name][0]
                return f"The gate cannot adopt an entry of {name}. Declare it as {echo.of}, and import it."
        found = [difference for difference in found if not self._is_old_switch(difference)]
        mirrors = [self._mirrored(difference, coded) for difference in found]
        if found and all(mirrors):
            return f"The code does not set {name}, which may only mirror the change to {mirrors[0]}. Set what you use."
        found = [difference for difference, mirror in zip(found, mirrors, strict=True) if not mirror]
        if not found:
            return None
        live = resource.live.get(name)
        unread = resource.row.imported and live is None and not isinstance(resource.planned.get(name), dict | list)
        if unread and found[0].attribute.names != (RULE,) and not knowledge.cosmetic((name,)):
            return f"The import did not read {name}. Take it out of the code, or list it in ignore_changes."
        # A value that only came or went with a switch is already as the plan wants it. But a provider may refuse the
        # switch without the text that came with it, such as the view type of a stream.
        came = [each for each in found if each.attribute.planned == each.attribute.live and _is_new_text(each)]
        changing = [each for each in found if each.effect == "keeps" or each.attribute.planned != each.attribute.live]
        changing += came
        paths = [path for difference in changing for path in difference.attribute.paths]
        if self.revert:
            goal = Goal(resource, name, live, resource.recorded.get(name), paths, kept=True, reverting=True)
        else:
            own_edits = any(difference.effect in ("keeps", "codifies") for difference in found) or self._is_edited(name)
            planned = resource.as_planned().planned.get(name)
            unknown = has_unknown(planned) and not resource.row.imported
            old = resource.recorded.get(name) if own_edits or unknown or came else planned
            goal = Goal(resource, name, old, live, paths, kept)
        goal = replace(goal, as_attribute=name in self.body.attributes)
        if kept and self._is_newer(name, coded):
            goal = replace(goal, kept=False)
        if kept and not self.revert and goal.has_steps() and is_nothing(coded) and not any(goal.steps(coded)):
            task.undeclarable.add(name)
            return (
                f"{name} was emptied, and the code does not set it. Accept that, or write the old value with --revert."
            )
        if goal.has_steps():
            task.goals.append(goal)
        elif resource.row.imported and any(resource.forces_replacement(each.attribute) for each in found):
            return f"{name} forces the replacement, and the gate found nothing in it that the code could set."
        elif name in knowledge.copies:
            return f"The difference in {name} is not in the resource's own {name}. Look at the provider's defaults."
        return None

    def _is_newer(self, name: str, coded: Any) -> bool:
        """Return whether the code has come to set an attribute since the plan was made."""
        resource = self.resource
        ignored = any(overlap(entry, (name,)) for entry in resource.block.ignored) if resource.block else False
        in_plan = resource.expressions is None or name in resource.expressions
        return name in self.body.attributes and coded is not None and not in_plan and not ignored

    def _is_old_switch(self, difference: Difference) -> bool:
        """Return whether this is a switch that only repeats a status, as `is_enabled` does `state`."""
        attribute = difference.attribute
        if difference.effect != "keeps" or not isinstance(attribute.live, bool) or "enable" not in attribute.names[-1]:
            return False
        status = "enabled" if attribute.live else "disabled"
        beside = (other.attribute for other in self.every if other.attribute.names[:-1] == attribute.names[:-1])
        return any(str(other.live).lower() == status and other.names[-1] in ("state", "status") for other in beside)

    def _mirrored(self, difference: Difference, coded: Any) -> str | None:
        """Return the name of another attribute that changed, if this one is unset and may be its other spelling.

        A provider often has two attributes for one thing, such as an id and a name, and refuses code that sets both.
        """
        names, cosmetic = difference.attribute.names, self.resource.knowledge.cosmetic
        if difference.attribute.planned != difference.attribute.live or cosmetic(names) or names == (RULE,):
            return None
        unset = (end for end in range(len(names)) if all(map(is_nothing, values_at(coded, names[1 : end + 1]))))
        if (depth := next(unset, None)) is None:
            return None
        for other in (other.attribute for other in self.every if not self._is_old_switch(other)):
            path = other.names
            beside = path[:depth] == names[:depth] and path[depth:] and path[depth] != names[depth]
            if beside and not cosmetic(path) and not _is_setting_of(names[depth], other):
                return path[0]
        return None

    def _is_edited(self, name: str) -> bool:
        """Return whether the code has an edit of its own in this attribute, which the fix must keep."""
        resource = self.resource
        if resource.row.imported or (self.named and not isinstance(resource.live.get(name), dict | list)):
            return False
        sides = ({name: side.get(name)} for side in (resource.recorded, resource.recorded, resource.planned))
        return any(
            attribute.planned is not UNKNOWN and resource.edits(attribute, "recorded", "planned")
            for attribute in differing_attributes(resource.knowledge, *sides)
        )

    def _adopt(self, task: Task, name: str, found: list[Difference]) -> str | None:
        resource = self.resource
        echo, entries = adoptable(resource, name), undeclared_entries(resource, name, found)
        recorded, is_whole = resource.recorded.get(name), is_all_one(resource, name)
        if echo and self.revert and is_whole and name in resource.drifted and not is_empty(recorded):
            task.adoptions.append(Adoption(resource, name, echo, [recorded]))
            return None
        if echo and entries:
            task.adoptions.append(Adoption(resource, name, echo, entries, self.revert))
        if not entries or (not is_whole and any(is_empty(difference.edit.new) for difference in found)):
            return f"Something in {name} that no code declares was removed or edited, so there is nothing to import."
        return None


def _is_new_text(difference: Difference) -> bool:
    attribute = difference.attribute
    return isinstance(attribute.live, str) and is_empty(attribute.recorded) and not is_empty(attribute.live)


def _is_setting_of(name: str, switch: AttributeValues) -> bool:
    """Return whether an attribute is named after a switch that is on, as `stream_view_type` is."""
    return switch.live is True and name.partition("_")[0] == switch.names[-1].partition("_")[0]


def by_attribute(differences: Sequence[Difference]) -> dict[str, list[Difference]]:
    """Group differences by top-level attribute. Those of a resource that is one rule are under each part."""
    found = defaultdict(list)
    for difference in differences:
        attribute = difference.attribute
        for path in attribute.aliases if attribute.names == (RULE,) and attribute.aliases else [attribute.names]:
            found[path[0]].append(difference)
    return found
