"""`gate fix`: from one plan to a diff, or to edited files."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from gate.app.fix.write import with_mark, write_all
from gate.app.plans.examine import Sources, examine_plans, read_plans
from gate.app.plans.locate import locate_plans
from gate.app.plans.read import reading
from gate.app.plans.stack_files import StackFiles
from gate.app.policy.in_force import read_policy_in_force
from gate.app.run_context import RunContext
from gate.catalog.catalog import Catalog
from gate.findings.drift.siblings import Siblings
from gate.fix.fixer import FIXABLE, Fixer
from gate.model.errors import GateError
from gate.model.fix import Fix, Patch
from gate.model.report import Finding
from gate.plan.source import SourceTree


class FixRequest(NamedTuple):
    """The command's options."""

    plan: Path
    only: Sequence[str]
    revert: bool
    write: bool
    source: Path | None
    var_files: Sequence[Path]
    stack: str | None
    policy: Path | None


def fix(request: FixRequest, context: RunContext, now: datetime) -> tuple[list[Fix], list[str], Patch]:
    """Fix the plan's findings. Return what became of each, the files that differ, and the diff."""
    located, *others = locate_plans([request.plan], request.source, request.stack, context)
    if others:
        raise GateError(f"{request.plan} holds several plans, and gate fix takes one. Run it once for each.")
    if located.source is None:
        raise GateError("there is no code beside the plan. Give the folder in which terraform plan ran with --source.")
    policy = read_policy_in_force(
        context.root(located.root), request.policy, None, "", [located.stack], now.date()
    ).policy
    plans = read_plans([located])
    plan, on_disk = plans[located.stack], StackFiles(located.source, located.root, request.var_files)
    findings = _chosen(examine_plans([located], plans, policy, None, Sources(), now, None).findings, request.only)
    source = SourceTree(located.source, located.root, plan.module_sources, tofu=plan.reads_tofu_files)
    with reading(located.plan):
        siblings = Siblings(plans, Catalog(policy.catalog))
        fixer = Fixer(located.stack, plan, policy, siblings, source, now.date(), on_disk.files())
        named = {finding.id for finding in findings if request.only}
        fixes, texts = fixer.fix(findings, revert=request.revert, named=named)
        texts = {name: with_mark(on_disk.path(name), *sides) for name, sides in texts.items()}
        patch = fixer.patch(texts)
    if request.write:
        write_all({on_disk.path(name): sides for name, sides in texts.items()})
    return fixes, list(texts), patch


def _chosen(findings: Sequence[Finding], only: Sequence[str]) -> list[Finding]:
    fixable = [finding for finding in findings if finding.kind in FIXABLE]
    chosen: dict[str, Finding] = {}
    for name in only:
        by_id = [finding for finding in findings if name in (*finding.ids, finding.id.partition("-")[0])]
        by_address = [[finding for finding in among if finding.address == name] for among in (fixable, findings)]
        if not (found := by_id or by_address[0] or by_address[1]):
            raise GateError(f"no finding of this plan has the id or the address {name!r}. Copy one from `gate check`.")
        chosen |= {finding.id: finding for finding in found}
    return [finding for finding in findings if finding.id in chosen] if only else fixable
