"""`gate check` and `gate decide`: read the inputs, decide, record, and publish."""

from contextlib import suppress

from msgspec.structs import replace

from gate.app.check.commit_status import Published, set_error_status
from gate.app.check.inputs import Inputs, read_inputs
from gate.app.check.job_summary import Runner
from gate.app.check.merge_queue import QueuePublisher
from gate.app.check.publisher import Decided, Publisher
from gate.app.check.pull_request import PullPublisher
from gate.app.check.request import Request
from gate.app.ledger.approvals import ledger_notices
from gate.app.ledger.records import new_run, record_of, report_digests
from gate.app.run_context import RunContext
from gate.app.workspace import write
from gate.decision.decide import decide
from gate.forge.interface import PullJob, UnknownPullError
from gate.ledger.errors import OvertakenError
from gate.model.decision import Decision
from gate.model.errors import GateError, as_gate_error
from gate.model.memory import Memory
from gate.model.record import Record
from gate.render.formats import BUNDLE, FORMATS

_MOST_DECISIONS = 5


def check(request: Request, context: RunContext) -> tuple[Decision, Published]:
    """Run the gate once. Whatever goes wrong is published too, so that an earlier pass does not stay."""
    runner = Runner(context) if request.publish and context.on_github_actions else None
    publisher: Publisher | None = None
    try:
        publisher = _publisher(request, context)
        if {file.resolve() for _, file in request.outputs} & {file.resolve() for file in request.inputs}:
            raise GateError("--output would overwrite an input. Choose another file.")
        inputs = read_inputs(request, context, publisher.code() if publisher else None)
        decided, bundle = _decide_and_record(request, context, inputs, None if request.report_only else publisher)
        decision = decided.decision if request.explain else replace(decided.decision, explanation=())
        for format, file in request.outputs:
            write(file, bundle if format == BUNDLE else FORMATS[format](decision).encode())
        published = decided.publish(decision) if request.publish else Published()
        if runner:
            runner.show(decision, published)
    except Exception as fault:
        error = as_gate_error(fault)
        if publisher and request.publish:
            publisher.publish_failure(error)
        elif isinstance(error, UnknownPullError) and request.publish:
            set_error_status(error.job, request.key, error)
        if runner:
            with suppress(GateError):
                runner.show_failure(error)
        raise error from None
    return decision, published


def _publisher(request: Request, context: RunContext) -> Publisher | None:
    job = context.job
    if isinstance(job, PullJob):
        return PullPublisher(job, request.key, context)
    return QueuePublisher(job, request.key, context) if job else None


def _decide_and_record(
    request: Request, context: RunContext, inputs: Inputs, publisher: Publisher | None
) -> tuple[Decided, bytes]:
    """Return the decision, and its record as a bundle if one was made.

    Another job may use up the safe list, or grant or withdraw something, before the record is in. Then decide again.
    """
    ledger, job = inputs.ledger, context.job
    if ledger and publisher and (earlier := publisher.last_position()):
        ledger.expect(earlier.store, earlier.head, "the gate's comment (delete it if the ledger was started anew)")
    # In a pull request, a job that publishes nothing is one of several, and the one that decides makes the record.
    appends = not request.report_only and (request.ledger or request.publish or job is None)
    for _ in range(_MOST_DECISIONS):
        memory = (
            ledger.memory_in_force(inputs.report, job.repository if job and publisher else None) if ledger else None
        )
        decided = _decide(request, context, inputs, publisher, memory)
        if not (ledger and appends):
            return decided, _unchained(decided.decision, context, inputs, memory) if request.wants_bundle else b""
        record = _record(decided.decision, context, inputs, memory)
        try:
            sealed = ledger.append(record, ledger.memory().unchanged_for(record))
        except OvertakenError:
            continue
        position = ledger.position(sealed, ledger.append_acceptances(record))
        return decided._replace(decision=replace(decided.decision, ledger=position)), sealed.data
    raise OvertakenError


def _decide(
    request: Request, context: RunContext, inputs: Inputs, publisher: Publisher | None, memory: Memory | None
) -> Decided:
    report, in_force = inputs.report, inputs.in_force
    notices = (*in_force.notices, *ledger_notices(memory, report, in_force.policy))
    if publisher:
        return publisher.decide(report, replace(in_force, notices=notices), memory, inputs.kept)
    run = new_run(context.job, request.key)
    return Decided(decide(report, in_force.policy, in_force.acceptances, None, run, notices, memory))


def _record(decision: Decision, context: RunContext, inputs: Inputs, memory: Memory | None) -> Record:
    record = record_of(decision, "decision", decision.outcome, context, memory)
    return replace(record, files=report_digests(inputs.files))


def _unchained(decision: Decision, context: RunContext, inputs: Inputs, memory: Memory | None) -> bytes:
    """Seal the record of a decision that goes into no ledger."""
    # Imported here, because cryptography is slow to load.
    from gate.app.ledger.open import timestamper
    from gate.ledger.bundle import seal

    record = _record(decision, context, inputs, memory)
    return seal(record, context.signing_key, timestamper(inputs.in_force.policy)).data
