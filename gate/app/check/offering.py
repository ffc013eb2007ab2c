"""Makes one stack's offers: each patch as a comment may show it, and the command that writes it."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path

from msgspec.structs import replace

from gate.app.check.shown_patch import shown_patch
from gate.app.plans.fixers import Fixers
from gate.app.plans.locate import PLANNED_LIST, locate_plans
from gate.app.plans.read import reading
from gate.app.policy.in_force import PolicyInForce
from gate.app.run_context import RunContext
from gate.app.workspace import absolute
from gate.findings.masking.secret_fields import holds_named_secret
from gate.model.fix import FixCommand, Offer, Patch, Refusal
from gate.model.plan import Plan
from gate.model.report import Finding, Report
from gate.model.terms import DRIFT_KINDS

_LONGEST_PATCH = 50_000
_FAILED = Refusal("The gate could not work one out. Run gate fix on the plan to see why.")


class Offering:
    """The offers for one stack. Making them writes nothing."""

    def __init__(
        self,
        fixers: Fixers,
        stack: str,
        plan: Plan,
        report: Report,
        in_force: PolicyInForce,
        policy_file: Path | None,
        context: RunContext,
    ) -> None:
        self._located, self._plan, self._in_force = fixers.located[stack], plan, in_force
        self._policy_file, self._context = policy_file, context
        self._fixer = fixers.of(stack)
        self._secrets = cache(self._fixer.secrets)
        self._findings_on = Counter(finding.address for finding in report.findings if finding.stack == stack)
        self._in_pipeline = context.provenance.forge is not None
        self._undeclarable: set[Offer] = set()

    def offers(self, groups: Sequence[Sequence[Finding]]) -> Iterator[Offer]:
        """Yield the offers for groups of alike findings. Drift that the apply keeps can be codified or undone."""
        with reading(self._located.plan):
            undoing = [self._offer(group, revert=True) if _is_kept(group) else None for group in groups]
            made = [
                (group, self._offer(group))
                for group, undo in zip(groups, undoing, strict=True)
                # Where one patch closes a critical opening, no other offers to keep it.
                if not (undo and undo.command and group[0].opens_critically)
            ]
            # A value that feeds resources of several types can only be edited for all of them at once.
            patchless = [(group, offer) for group, offer in made if offer and offer.refusals and not offer.command]
            refused = [group for group, offer in patchless if offer not in self._undeclarable]
            if (drift := [group for group in refused if _is_plain_drift(group)])[1:]:
                together = [finding for group in drift for finding in group]
                made.append((together, self._offer(together)))
            made += zip(groups, undoing, strict=True)
        # Why drift has no patch is a long story for a comment. A blocked author needs to know it, and so does one who
        # would try in vain to declare the drift.
        for group, offer in made:
            if offer and (offer.command or group[0].kind not in DRIFT_KINDS or offer in self._undeclarable):
                yield offer

    def _offer(self, findings: Sequence[Finding], *, revert: bool = False) -> Offer | None:
        # One finding's fault must not cost the others their patches.
        try:
            return self._work_out(findings, revert)
        except Exception:
            return Offer(stack=self._located.stack, findings=(findings[0].id,), refusals=(_FAILED,))

    def _work_out(self, findings: Sequence[Finding], revert: bool) -> Offer | None:
        fixer, ids = self._fixer.fixer, [finding.id for finding in findings]
        # The command names the findings with --only, so the patch must be made in the same way.
        fixes, texts = fixer.fix(findings, revert=revert, named=set(ids))
        fixed = [finding for finding, fix in zip(findings, fixes, strict=True) if fix.action not in (None, "nothing")]
        refusals = dict.fromkeys(refusal for fix in fixes if fix.action or not texts for refusal in fix.refusals)
        afterwards = dict.fromkeys(text for fix in fixes for text in fix.afterwards)
        if not (texts or refusals) or any(name.startswith("../") for name in texts):
            return None
        is_secret = self._secrets().within
        offer = Offer(
            stack=self._located.stack,
            findings=tuple(finding.id for finding in fixed) if texts else tuple(ids),
            refusals=tuple(refusal for refusal in refusals if not is_secret(refusal.reason)),
            afterwards=tuple(text for text in afterwards if not is_secret(text)),
        )
        if not (texts or revert) and all(fix.undeclarable for fix in fixes):
            # There is no place to edit.
            offer = replace(offer, refusals=tuple(Refusal(refusal.reason) for refusal in offer.refusals))
            self._undeclarable.add(offer)
        if not texts:
            return offer
        texts = self._fixer.as_saved(texts)
        patch = shown_patch(texts, fixer.patch(texts), is_secret, *self._values_of(fixed))
        command = replace(self._command, only=tuple(map(self._name, fixed)), revert=revert)
        return replace(offer, command=command, patch=patch if len(patch.text) <= _LONGEST_PATCH else Patch())

    def _values_of(self, findings: Sequence[Finding]) -> tuple[list[object], list[object]]:
        """Return the values that the lines around an edit may show if they are not secret, and the hidden values."""
        addresses, secrets = {finding.address for finding in findings}, self._secrets()
        shown: list[object] = list(self._plan.module_sources.values())
        hidden: list[object] = []
        for row in (row for row in self._plan.changes if row.address in addresses):
            knowledge = self._fixer.catalog.of(row.type)
            places = [((name,), value) for side in (row.before(), row.after()) for name, value in (side or {}).items()]
            for names, value in places:
                is_hidden = secrets.touches_mark(row.address, [names]) or holds_named_secret(knowledge, names, value)
                (hidden if is_hidden else shown).append(value)
        return [] if self._in_force.policy.hide_plan_values else shown, hidden

    def _name(self, finding: Finding) -> str:
        # The id of absorbed drift can rest on the ledger, which `gate fix` does not read.
        by_address = finding.kind == "absorbed" and self._findings_on[finding.address] == 1
        return finding.address if by_address else finding.id

    @cached_property
    def _command(self) -> FixCommand:
        """The arguments that lead `gate fix` to the same plan, code, stack and policy as this check."""
        located = self._located
        assert located.source
        command = FixCommand(
            only=(),
            policy=self._path(self._policy_file) if self._policy_file else None,
            var_files=tuple(map(self._path, self._fixer.var_files)),
        )
        plan, folder = absolute(located.plan), Path(os.path.relpath(located.source, located.root)).as_posix()
        of_gate_plan = any((above / PLANNED_LIST).exists() for above in plan.parents)
        stays_in_job = self._in_pipeline and (of_gate_plan or not plan.is_relative_to(located.root))
        if stays_in_job or not plan.is_file() or plan.is_relative_to("/dev"):
            planned = located.stack if located.stack in self._in_force.listed else folder
            return replace(command, planned=planned, stack=None if planned == located.stack else located.stack)
        [alone] = locate_plans([located.plan], None, None, self._context)
        source = None if alone.source == located.source else located.source
        [alone] = locate_plans([located.plan], source, None, self._context)
        return replace(
            command,
            plan=self._path(plan),
            source=source and self._path(source),
            stack=None if alone.stack == located.stack else located.stack,
        )

    def _path(self, path: Path) -> str:
        """Return a path for whoever runs the command: from here, or after a pipeline, from the repository's root."""
        start = self._located.root if self._in_pipeline else Path.cwd()
        inside = absolute(path).is_relative_to(self._located.root)
        return Path(os.path.relpath(path, start) if inside else absolute(path)).as_posix()


def _is_plain_drift(group: Sequence[Finding]) -> bool:
    return group[0].kind in DRIFT_KINDS and not group[0].opens_critically


def _is_kept(group: Sequence[Finding]) -> bool:
    return any(attribute.effect == "keeps" for finding in group for attribute in finding.attributes)
