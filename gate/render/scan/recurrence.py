"""drift-recurrence-findings.md: the recurrences, and their guardrails."""

from collections import defaultdict
from collections.abc import Iterator

from gate.model import phrases
from gate.model.memory import RECALL
from gate.model.phrases import some
from gate.model.scan import Recurrence, Scan
from gate.render.safe import code, prose
from gate.render.scan.parts import bullets, document, fenced, section, table

GUARDRAILS = {"deny": "deny it outside the pipeline", "suppress": "suppress it", "variable": "make it a variable"}


def render(scan: Scan) -> str:
    return document("Recurrence findings", scan, _blocks(scan))


def what_drifts(recurrence: Recurrence) -> str:
    """Name the attribute that keeps drifting, with its resource and its stack."""
    what = code(recurrence.setting, 200) if recurrence.setting else "Deletion"
    return f"{what} of {code(recurrence.address, 300)} in {code(recurrence.stack)}"


def _blocks(scan: Scan) -> Iterator[str]:
    if scan.repeats is None:
        yield "Repeats cannot be counted, as no ledger was read. Give `--ledger`, or set one in the policy."
        return
    if not scan.repeats.recurrences:
        yield f"The ledger has no setting that drifted three times in {RECALL.days} days."
    for recurrence in scan.repeats.recurrences:
        guardrail = recurrence.guardrail
        yield f"## {what_drifts(recurrence)}"
        yield bullets(_facts(recurrence))
        yield f"**Guardrail: {GUARDRAILS[guardrail.kind]}.** {prose(guardrail.why)} {prose(guardrail.how)}"
        yield fenced(guardrail.text, guardrail.language or "") if guardrail.text else ""
        yield bullets(map(prose, guardrail.caveats))
    rules: dict[tuple[str, str, str, int], list[str]] = defaultdict(list)
    for tally in scan.repeats.tallies:
        rules[tally.week, tally.stack, tally.address, tally.count].append(code(tally.rule) if tally.rule else "none")
    rows = (
        (week, code(stack), code(address, 300), ", ".join(names), f"{count:,}")
        for (week, stack, address, count), names in rules.items()
    )
    lead = "Drift that stays unfixed counts once, in the week in which it was first seen, under each rule that applied."
    yield section("By week, resource and rule", table(("Week", "Stack", "Address", "Rules", "Times"), rows, lead))


def _facts(recurrence: Recurrence) -> Iterator[str]:
    days = some([f"{time:%Y-%m-%d}" for time in recurrence.times], str, 10)
    window = f"from {recurrence.window_start:%Y-%m-%d} to {recurrence.window_end:%Y-%m-%d}"
    yield f"**{recurrence.count:,} times** {window}, seen on {days}."
    makers = [
        f"{code(name)} ({phrases.count(count, 'time')}{'; session name as claimed' * (name in recurrence.claimed)})"
        for name, count in recurrence.principals.items()
    ]
    unnamed = f"No audit event names anyone for {recurrence.unattributed:,} of them." if recurrence.unattributed else ""
    yield f"{f'By {some(makers, str, 10)}. ' if makers else ''}{unnamed}".strip()
    yield f"Records: {some(recurrence.records, code, 10)}."
    yield f"Owner: {code(recurrence.owner)}. Unless it drifts again, this finding ends on {recurrence.lapses_on}."
