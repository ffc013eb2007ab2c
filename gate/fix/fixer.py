"""The way in: from one stack's findings to their fixes."""

import re
from collections import deque
from collections.abc import Container, Sequence
from datetime import date
from functools import cache, cached_property
from typing import Any, NamedTuple

from msgspec.structs import replace

from gate.catalog.knowledge import names_credential
from gate.findings.absorbed.undeclared import Undeclared
from gate.findings.compare.walk import AttributeValues
from gate.findings.drift.differences import Difference, compare
from gate.findings.drift.siblings import Siblings
from gate.findings.drift.suppressions import Suppressor
from gate.findings.masking.secret_fields import secrets_of
from gate.findings.masking.unmarked import unmarked_secrets
from gate.findings.planned import planned_differences
from gate.findings.resource import Resource
from gate.findings.surroundings.rest_of_plan import Surroundings
from gate.fix.adoption import adopt
from gate.fix.draft import Draft, Files, StackCode
from gate.fix.editor import Editor, place_of
from gate.fix.goals import Goal
from gate.fix.ignoring import no_longer_ignored
from gate.fix.patch import Texts, patch
from gate.fix.references import Declared
from gate.fix.refusal import RefusedError
from gate.fix.tasks import Planner, Task, by_attribute
from gate.fix.uses import Uses
from gate.fix.writing import Blocks
from gate.model.fix import Fix, Patch, Refusal
from gate.model.paths import Names, overlap, parse_names
from gate.model.plan import Plan
from gate.model.policy import Policy
from gate.model.report import Finding
from gate.model.source import Source
from gate.model.terms import DRIFT_KINDS
from gate.plan.hcl import UnreadableError
from gate.plan.known_secrets import KnownSecrets
from gate.plan.masking import Secrets

# The kinds of finding that code can settle.
FIXABLE = ("drift", "absorbed", "orphaned", "import_replace", "import_change")

_LITERAL = re.compile(r'([\w-]+)"?\s*[=:]\s*"(?!\$\{)[^"]')


class Fixes(NamedTuple):
    """What became of some findings, and the edits for all of them together."""

    fixes: list[Fix]
    # These hold the code as it is, with any secret in it. Only `Fixer.patch` gives something that may be shown.
    texts: Texts


class Fixer:
    """Fixes the findings of one plan. What it parses and indexes serves all its calls, and no call affects another."""

    def __init__(
        self,
        stack: str,
        plan: Plan,
        policy: Policy,
        siblings: Siblings,
        source: Source,
        today: date,
        files: Files = Files(),  # noqa: B008
        borrowed: KnownSecrets | None = None,
    ) -> None:
        """`borrowed` is what the other plans of the same run mark as secret."""
        self._plan, self._siblings, self._borrowed = plan, siblings, borrowed
        self._hides_all = policy.hide_values or not plan.marks_secrets
        self._around = Surroundings(stack, plan, source, siblings.catalog.with_schemas(plan.schemas), policy.accounts)
        self._suppressor = Suppressor(policy.suppressions, today)
        self._code = StackCode(plan, source, files)
        self._uses = Uses(self._code)
        self._declared = Declared(self._code, self._uses)
        self._drift = {row.address: row for row in plan.drift}
        self._changes = {row.address: row for row in plan.changes if not row.deposed}
        self._resource = cache(self._find_resource)

    def fix(self, findings: Sequence[Finding], *, revert: bool = False, named: Container[str] = ()) -> Fixes:
        """Fix some findings together. `named` has the ids of those that the user asked for one by one."""
        draft, fixes, tasks = Draft(self._code), {}, {}
        # An import has no drift to undo, so it is mended either way.
        reverted = {finding.id for finding in findings if revert and finding.kind in DRIFT_KINDS}
        for finding in findings:
            try:
                tasks[finding.id] = self._task(draft, finding, finding.id in reverted, finding.id in named)
            except RefusedError as error:
                fixes[finding.id] = self._refused(draft, finding, error)
        goals = [goal for task in tasks.values() if task for goal in task.goals]
        editor = Editor(
            self._uses, self._declared, goals, lambda goal, step: self._is_hidden(goal.resource, step.names, step.value)
        )
        lone = [task.goals[0] for task in tasks.values() if task and len(task.goals) == 1 and not task.adoptions]
        draft = draft if revert or not lone[1:] else editor.reach_together(draft, lone)
        # One fix can make way for another, which a second run must not be left to find.
        waiting = deque[tuple[Finding, Draft | None]]((finding, None) for finding in findings if finding.id in tasks)
        while waiting:
            finding, refused_in = waiting.popleft()
            if refused_in is draft:
                continue
            try:
                draft, fixes[finding.id] = self._carry_out(
                    draft, editor, finding, tasks[finding.id], finding.id in reverted
                )
            except (RefusedError, UnreadableError) as error:
                refusal = (
                    error if isinstance(error, RefusedError) else RefusedError(f"Some code cannot be read: {error}.")
                )
                fixes[finding.id] = self._refused(draft, finding, refusal)
                waiting.append((finding, draft))
        return Fixes([fixes[finding.id] for finding in findings], draft.texts())

    def patch(self, texts: Texts) -> Patch:
        """Return the edits as a diff that may be shown."""
        return patch(texts, cache(self._holds_secret))

    def _task(self, draft: Draft, finding: Finding, revert: bool, named: bool) -> Task | None:
        """Return the work for a finding, or None if it needs none."""
        if finding.kind not in FIXABLE or not (finding.address in self._drift or finding.address in self._changes):
            raise RefusedError(f"No edit by the gate settles a finding of the kind {finding.kind} in this plan.")
        resource = self._resource(finding.address)
        if finding.kind == "orphaned":
            if finding.effect == ("recreates" if revert else "codifies"):
                return None
            raise RefusedError("It was deleted by hand. Let the apply create it again, or take it out of the code.")
        if self._plan.refresh_only:
            raise RefusedError("A refresh-only plan does not show what the code asks for. Give a full plan.")
        wanted = ("keeps",) if revert else ("keeps", "reverts", "overwrites", "destroys", None)
        every = self._differences(finding, resource)
        differences = [found for found in every if found.effect in wanted]
        if finding.kind == "absorbed" and not differences:
            raise RefusedError("Only the ledger knows of this change, and the plan does not show it.")
        if finding.kind == "import_replace" and not any(
            resource.forces_replacement(each.attribute) for each in differences
        ):
            raise RefusedError("No attribute in the code is what destroys it. See the plan for the cause.")
        if not differences or resource.action in ("delete", "forget"):
            return None
        if finding.only_listed and not named:
            raise RefusedError("Another stack or a controller may own this. If none does, name it with --only.")
        if (body := draft.definition(resource.row.block)) is None:
            raise RefusedError("Its code was not found, or cannot be read. Run the gate where terraform init ran.")
        in_report = {parse_names(attribute.path)[0] for attribute in finding.attributes if attribute.hidden}
        hidden = {
            name
            for name, found in by_attribute(differences).items()
            if self._hides_all
            or not in_report.isdisjoint((name, found[0].attribute.names[0]))
            or any(secrets_of(resource, each.attribute, self._secrets).hides(each) for each in found)
        }
        return Planner(resource, every, body, draft.inspector, revert, named).task(differences, hidden)

    def _differences(self, finding: Finding, resource: Resource) -> list[Difference]:
        if finding.kind.startswith("import"):
            return [
                found
                for found in planned_differences(resource)
                if resource.forces_replacement(found.attribute) or not resource.only_in_state(found.attribute)
            ]
        found = compare(resource, self._siblings).differences if resource.drift else []
        drift = self._suppressor.visible(resource, found)
        if finding.kind == "drift":
            return drift
        undeclared = Undeclared(self._around, self._siblings)
        undeclared.look_at(resource, undeclared.attributes(resource.block_name) if resource.row.stays else (), drift)
        return [difference for _, differences in undeclared.found for difference in differences]

    def _carry_out(
        self, draft: Draft, editor: Editor, finding: Finding, task: Task | None, revert: bool
    ) -> tuple[Draft, Fix]:
        if task is None:
            return draft, Fix(finding.id, finding.address, "nothing")
        resource, afterwards = task.resource, []
        if revert:
            paths = [path for goal in task.goals for path in goal.paths]
            draft, entries = no_longer_ignored(draft, self._uses, resource, paths)
            afterwards += [f"After the apply, {entry[0]} may go back into ignore_changes." for entry in entries]
        elif ignored := [goal.name for goal in task.goals if _is_ignored(goal)]:
            afterwards.append(f"ignore_changes covers {ignored[0]}, so the gate goes on reporting it until an apply.")
        draft = editor.reach(draft, task.goals)
        for adoption in task.adoptions:
            if self._is_hidden(resource, (adoption.attribute,), list(adoption.entries)):
                raise RefusedError(f"The value of {adoption.attribute} is hidden, and a hidden value is never written.")
            draft, addresses = adopt(draft, self._declared, adoption)
            if adoption.to_delete:
                afterwards += [
                    f"This takes two applies. The first imports {address}. Then delete its resource block and its "
                    "import block, and apply again to remove it."
                    for address in addresses
                ]
        refusals = tuple(Refusal(reason, place_of(draft, resource.row, name)) for name, reason in task.left.items())
        if not (task.goals or task.adoptions):
            fix = Fix(finding.id, finding.address, None if refusals else "nothing", refusals)
            return draft, replace(fix, undeclarable=bool(refusals) and task.undeclarable == set(task.left))
        action: Any = "mends" if resource.row.imported else "codifies" if task.goals else "adopts"
        return draft, Fix(finding.id, finding.address, "reverts" if revert else action, refusals, tuple(afterwards))

    def _refused(self, draft: Draft, finding: Finding, error: RefusedError) -> Fix:
        row = self._changes.get(finding.address) or self._drift.get(finding.address)
        name = next((parse_names(attribute.path)[0] for attribute in finding.attributes), "")
        location = error.refusal.location or (row and place_of(draft, row, name)) or finding.location
        return Fix(finding.id, finding.address, None, (Refusal(error.refusal.reason, location),))

    def _find_resource(self, address: str) -> Resource:
        return Resource(self._around, self._drift.get(address), self._changes.get(address))

    def _is_hidden(self, resource: Resource, names: Names, value: Any) -> bool:
        members = [member for block in value for member in block.items()] if isinstance(value, Blocks) else []
        if members and all(isinstance(item, int) for _, item in members):
            # A block of numbers and switches, such as a password policy, is no secret for its name alone.
            return any(self._is_hidden(resource, (*names, key), item) for key, item in members)
        return secrets_of(resource, AttributeValues("", names, None, value, None), self._secrets).hides_any

    def _holds_secret(self, line: str) -> bool:
        if self._hides_all or self._secrets.within(line) or line.strip() in self._secret_lines:
            return True
        return any(map(names_credential, _LITERAL.findall(line)))

    @cached_property
    def _secrets(self) -> Secrets:
        changing = (address for address, row in self._changes.items() if row.action or row.imported)
        resources = map(self._resource, changing)
        return Secrets(self._plan, (*unmarked_secrets(resources), *self._around.tracer.secrets), self._borrowed)

    @cached_property
    def _secret_lines(self) -> set[str]:
        """The lines of the secrets that have several, such as a key in a heredoc."""
        texts = (text for text in self._secrets.marked.texts if "\n" in text)
        return {line.strip() for text in texts for line in text.split("\n") if len(line.strip()) > 3}


def _is_ignored(goal: Goal) -> bool:
    ignored = goal.resource.block.ignored if goal.resource.block else ()
    return any(overlap(entry, path) for entry in ignored for path in goal.paths)
