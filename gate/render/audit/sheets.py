"""The population and the exceptions as CSV. docs/audit.md lists the columns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime

from gate.model.audit import Audit, Consent, change_id
from gate.render.audit import wording
from gate.render.safe import csv_row

CHANGE_COLUMNS = (
    *("id", "merged_at_utc", "title", "author", "merged_by", "approvers", "counted_approvers", "reasons"),
    *("different_people", "stacks", "decision", "applies", "outcome", "exceptions", "tickets", "commit"),
    *("merge_commit", "decision_records", "in_sample", "story", "apply_approvers"),
)
EXCEPTION_COLUMNS = ("kind", "time_utc", "change", "stack", "resource", "what", "who", "settled", "open", "records")


def sheets(audit: Audit, paths: Mapping[str, str]) -> dict[str, str]:
    """Return each file by name. `paths` says where each record is in the folder, by its id."""
    return {
        "changes.csv": "".join(map(csv_row, (CHANGE_COLUMNS, *_changes(audit)))),
        "exceptions.csv": "".join(map(csv_row, (EXCEPTION_COLUMNS, *_exceptions(audit, paths)))),
    }


def _changes(audit: Audit) -> Iterator[tuple[object, ...]]:
    told = {change_id(audited.change) for audited in audit.told}
    kinds: dict[str | None, dict[str, None]] = defaultdict(dict)
    for exception in audit.exceptions:
        kinds[exception.change][exception.kind] = None
    for audited in audit.changes:
        change, approvals, id = audited.change, audited.approvals, change_id(audited.change)
        applies = (
            f"{apply.stack}: {wording.OUTCOMES[apply.stage][0]} at {_time(apply.time)}, {apply.id}"
            for standing in audited.stacks
            if (apply := standing.apply)
        )
        yield (
            *(id, _time(change.merged_at), change.title),
            change.author if change.pull_request else f"{change.author} (as the commit claims)",
            change.merged_by,
            [approval.login for approval in approvals],
            [approval.login for approval in approvals if approval.counted],
            _reasons(by for by in approvals if by.reason),
            audited.separation,
            "not known" if change.stacks is None else change.stacks,
            *(wording.decision(audited)[0], " | ".join(applies), wording.outcome(audited)[0]),
            *(list(kinds[id]), audited.tickets, change.commit, change.merge_commit, change.decisions),
            _yes(id in audit.sample.drawn if audit.sample else None),
            wording.story_path(change) if id in told else "",
            _reasons(audited.apply_approvals),
        )


def _exceptions(audit: Audit, paths: Mapping[str, str]) -> Iterator[tuple[object, ...]]:
    for found in audit.exceptions:
        yield (
            *(found.kind, _time(found.time), found.change, found.stack, found.resource, found.what, found.who),
            *(found.settled, _yes(found.is_open), [paths[id] for id in found.records]),
        )


def _reasons(approvals: Iterable[Consent]) -> str:
    return " | ".join(": ".join(filter(None, (by.login, " ".join(by.reason.split())))) for by in approvals)


def _time(time: datetime | None) -> str:
    """Write a time in the form that a spreadsheet takes for one."""
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S}" if time else ""


def _yes(answer: bool | None) -> str:
    return "" if answer is None else "yes" if answer else "no"
