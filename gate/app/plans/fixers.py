"""Prepares the fixers of a run that has several plans, as a check and a scan do."""

import codecs
from collections.abc import Callable, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from gate.app.plans.examine import marked_in
from gate.app.plans.locate import StackPlan
from gate.app.plans.stack_files import StackFiles
from gate.app.workspace import absolute, read_optional
from gate.catalog.catalog import Catalog
from gate.findings.drift.siblings import Siblings
from gate.findings.masking.unmarked import copied_secrets, unmarked_secrets
from gate.findings.resource import Resource
from gate.findings.surroundings.rest_of_plan import Surroundings
from gate.fix.fixer import Fixer
from gate.fix.patch import Texts
from gate.model.plan import Plan
from gate.model.policy import Policy, StackSettings
from gate.plan.known_secrets import KnownSecrets
from gate.plan.masking import Secrets
from gate.plan.source import SourceTree


class StackFixer(NamedTuple):
    """One stack's fixer, with the files that it edits."""

    fixer: Fixer
    on_disk: StackFiles
    var_files: Sequence[Path]
    # Finds all the secrets of the plan, also in what it leaves alone. That is slow.
    secrets: Callable[[], Secrets]
    catalog: Catalog

    def as_saved(self, texts: Texts) -> Texts:
        """Return the texts with the byte order mark that each file has."""
        saved = {}
        for name, (old, new) in texts.items():
            mark = "\ufeff" * (read_optional(self.on_disk.path(name)) or b"").startswith(codecs.BOM_UTF8)
            saved[name] = None if old is None else mark + old, mark + new
        return saved


class Fixers:
    """Makes a fixer for any stack of a run. `listed` says with which files of variables each was planned."""

    def __init__(
        self,
        stack_plans: Sequence[StackPlan],
        plans: dict[str, Plan],
        policy: Policy,
        listed: dict[str, StackSettings],
        today: date,
    ) -> None:
        self.located = {stack_plan.stack: stack_plan for stack_plan in stack_plans if stack_plan.stack in plans}
        self._plans, self._policy, self._listed, self._today = plans, policy, listed, today
        self._siblings = Siblings(plans, Catalog(policy.catalog))

    def of(self, stack: str, why_locked: Callable[[Path], str | None] = lambda file: None) -> StackFixer:
        """Return the fixer of a stack that has its code. `why_locked` may forbid more files than a fixer does."""
        located, plan, policy = self.located[stack], self._plans[stack], self._policy
        assert located.source
        given = self._listed[stack].var_files if stack in self._listed else ()
        var_files = [absolute(located.source / file) for file in given]
        on_disk = StackFiles(located.source, located.root, var_files)
        usual = on_disk.files()
        files = usual._replace(why_locked=lambda name: usual.why_locked(name) or why_locked(on_disk.path(name)))
        source = SourceTree(located.source, located.root, plan.module_sources, tofu=plan.reads_tofu_files)
        catalog = self._siblings.catalog.with_schemas(plan.schemas)

        def secrets() -> Secrets:
            around = Surroundings(stack, plan, source, catalog, ())
            planned = (Resource(around, None, row) for row in plan.changes if row.action)
            unmarked = [*copied_secrets(around, ()), *unmarked_secrets(planned)]
            return Secrets(plan, unmarked, self._borrowed)

        fixer = Fixer(stack, plan, policy, self._siblings, source, self._today, files, self._borrowed)
        return StackFixer(fixer, on_disk, var_files, secrets, catalog)

    @cached_property
    def _borrowed(self) -> KnownSecrets | None:
        return marked_in(list(self.located.values()), self._plans) if len(self.located) > 1 else None
