"""`gate scan`: read every stack, decide as a check does, record, write the files, and keep the tracking issue."""

from pathlib import Path

from msgspec.structs import replace

from gate.app.run_context import RunContext
from gate.app.scan.context import scan_context
from gate.app.scan.evaluate import NEEDS_A_TOKEN, Evaluation
from gate.app.scan.issue import publish
from gate.app.scan.plans import Plans
from gate.app.scan.request import ScanRequest
from gate.app.workspace import write
from gate.decision.scan.conclude import incomplete
from gate.forge.interface import ForgeError, ReadOnlyError
from gate.model.errors import GateError
from gate.model.scan import Scan, Unread
from gate.render.scan import issue
from gate.render.scan.documents import DOCUMENTS

_SUMMARY_BYTES = 200_000


def scan(request: ScanRequest, context: RunContext) -> tuple[Scan, list[str]]:
    """Scan the stacks. Return the result, and what the log should say about the issue and pull requests."""
    where, plans = scan_context(context), Plans(request.inputs, request.source, request.stack, context)
    if {(request.out / name).resolve() for name in DOCUMENTS} & {plan.plan.resolve() for plan in plans.stack_plans}:
        raise GateError("--out would overwrite a plan. Choose another folder.")
    try:
        # Before anything is recorded.
        request.out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise GateError(f"--out {request.out} cannot be written: {error.strerror}. Choose another folder.") from None
    evaluation = Evaluation(request, context, where, plans)
    result = evaluation.run()
    _write_files(result, request.out)
    notes = []
    if request.pull_requests and result.setup.not_published:
        notes.append(f"No pull request was opened or changed, because {result.setup.not_published}.")
    elif request.pull_requests and where.repository:
        # Imported here, because the fixer is slow to load.
        from gate.app.scan.pull_requests import keep_pull_requests

        notes, faults = keep_pull_requests(result, plans, evaluation.policy, where.repository, context)
        for fault in faults:
            result = incomplete(result, fault)
        if faults:
            _write_files(result, request.out)
    try:
        if where.repository and not result.setup.not_published:
            notes += publish(result, evaluation.policy, where.repository.tracker)
    except ForgeError as error:
        result = _unpublished(result, error)
        _write_files(result, request.out)
    if request.publish and context.on_github_actions and context.environ.get("GITHUB_STEP_SUMMARY"):
        write(Path(context.environ["GITHUB_STEP_SUMMARY"]), issue.render(result, _SUMMARY_BYTES).encode(), append=True)
    return result, notes


def _unpublished(result: Scan, error: ForgeError) -> Scan:
    lacks = "The token lacks " if isinstance(error, ReadOnlyError) else ""
    fault = Unread("forge", (), f"The tracking issue is out of date. {lacks}{error}", NEEDS_A_TOKEN)
    return incomplete(
        replace(result, setup=replace(result.setup, not_published="the forge could not be written")), fault
    )


def _write_files(result: Scan, folder: Path) -> None:
    for name, render in DOCUMENTS.items():
        if (text := render(result)) is not None:
            write(folder / name, text.encode())
            continue
        try:
            (folder / name).unlink(missing_ok=True)
        except OSError as error:
            raise GateError(f"{folder / name} is out of date, and cannot be removed: {error.strerror}.") from None
