"""Decides what the code has to do about one finding: which goals to reach, what to adopt, and what to leave."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from gate.findings.compare.values import is_empty
from gate.findings.compare.walk import RULE, differing_attributes
from gate.findings.drift.differences import Difference
from gate.findings.resource import Resource
from gate.fix.adoption import Adoption, adoptable, undeclared_entries
from gate.fix.refusal import RefusedError
from gate.fix.steps import Goal, is_nothing
from gate.model.plan import UNKNOWN
from gate.model.source import Body
from gate.plan.trace.inspector import Inspector


@dataclass
class Task:
    """The work for one finding."""

    resource: Resource
    goals: list[Goal] = field(default_factory=list)
    adoptions: list[Adoption] = field(default_factory=list)
    # By attribute, why it is left for a person although the rest can be written.
    left: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Planner:
    """Makes the task for one resource. `named` says that the user asked for this finding by its id or address."""

    resource: Resource
    body: Body
    inspector: Inspector
    revert: bool
    named: bool

    def task(self, differences: Sequence[Difference], hidden: set[str]) -> Task:
        """Return the task. `hidden` has the attributes in which some difference may not be shown."""
        task, by_name = Task(self.resource), by_attribute(differences)
        if not (self.revert or self.named) and any(map(self._opens, differences)):
            raise RefusedError(
                "The live value is a critical opening. To put it in the code all the same, name it with --only."
            )
        for name, found in by_name.items():
            if name in hidden:
                task.left[name] = f"The value of {name} is hidden, and a hidden value is never written."
            elif reason := self._add(task, name, found, by_name):
                task.left[name] = reason
        if not (task.goals or task.adoptions or task.left):
            raise RefusedError("The difference is in nothing that the resource's own code can set.")
        return task

    def _opens(self, difference: Difference) -> bool:
        edits = [difference.edit]
        if difference.effect is None:
            edits = self.resource.edits(difference.attribute, "planned", "live")
        return any(edit.severity == "critical" for edit in edits)

    def _add(self, task: Task, name: str, found: list[Difference], every: dict[str, list[Difference]]) -> str | None:
        """Add one attribute's work to the task, or return why it is left for a person."""
        resource, knowledge, row = self.resource, self.resource.knowledge, self.resource.row
        kept = all(difference.effect == "keeps" for difference in found)
        unset = is_nothing(self.inspector.value(row.module_address, self.body, row.index, name))
        if any(knowledge.computed(path) for difference in found for path in difference.attribute.paths[:1]) and kept:
            return f"The provider fills in {name}, so no code can set it."
        if kept and unset:
            if knowledge.read_only((name,)) or knowledge.content((name,)):
                return f"{name} only shows a change to what the resource holds, which no argument can take over."
            if echo := adoptable(resource, name):
                return self._adopt(task, name, found)
            if isinstance(resource.live.get(name), list) and name in knowledge.entry.echoes:
                echo = knowledge.entry.echoes[name][0]
                return f"The gate cannot adopt an entry of {name}. Declare it as {echo.of}, and import it."
            others = [other for other in every if other != name and not knowledge.cosmetic((other,))]
            if others and found[0].attribute.names != (RULE,) and not knowledge.cosmetic((name,)):
                # Providers keep an old name beside a new one, and refuse code that sets both.
                return f"The code does not set {name}, which may only mirror {others[0]}. Set the one that you use."
        live = resource.live.get(name)
        unread = resource.row.imported and live is None and not isinstance(resource.planned.get(name), dict | list)
        if unread and found[0].attribute.names != (RULE,) and not knowledge.cosmetic((name,)):
            return f"The import did not read {name}. Take it out of the code, or list it in ignore_changes."
        # A value that only came or went with a switch is already as the plan wants it.
        changing = [each for each in found if each.effect == "keeps" or each.attribute.planned != each.attribute.live]
        paths = [path for difference in changing for path in difference.attribute.paths]
        if self.revert:
            goal = Goal(resource, name, live, resource.recorded.get(name), paths, kept=True, reverting=True)
        else:
            own_edits = any(difference.effect in ("keeps", "codifies") for difference in found) or self._is_edited(name)
            planned = resource.as_planned().planned.get(name)
            unknown = planned is UNKNOWN and not resource.row.imported
            old = resource.recorded.get(name) if own_edits or unknown else planned
            goal = Goal(resource, name, old, live, paths, kept)
        if goal.has_steps():
            task.goals.append(goal)
        elif name in knowledge.copies:
            return f"The difference in {name} is not in the resource's own {name}. Look at the provider's defaults."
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
        recorded, is_whole = found[0].attribute.recorded, not isinstance(resource.live.get(name), list)
        if echo and self.revert and is_whole and not is_empty(recorded):
            task.adoptions.append(Adoption(resource, name, echo, [recorded]))
            return None
        if echo and entries:
            task.adoptions.append(Adoption(resource, name, echo, entries, self.revert))
        if not entries or (not is_whole and any(is_empty(difference.edit.new) for difference in found)):
            return f"An entry of {name} that no code declares was removed or edited, so there is nothing to import."
        return None


def by_attribute(differences: Sequence[Difference]) -> dict[str, list[Difference]]:
    """Group differences by top-level attribute. Those of a resource that is one rule are under each part."""
    found = defaultdict(list)
    for difference in differences:
        attribute = difference.attribute
        for path in attribute.aliases if attribute.names == (RULE,) and attribute.aliases else [attribute.names]:
            found[path[0]].append(difference)
    return found
