"""Searches CloudTrail, in each place that --audit-log names, for any questions."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, Protocol

from gate.app.plans.audit_files import FORMS, AuditFiles
from gate.app.progress import progress
from gate.evidence.audit_log import Query, Question, Search, together
from gate.evidence.aws.cloudtrail.files import Store, TrailReader, in_s3
from gate.evidence.aws.locations import partition_of
from gate.evidence.budget import Budget
from gate.evidence.errors import UnreachableError
from gate.evidence.json_files import LogFile

if TYPE_CHECKING:
    from gate.evidence.aws.session import Aws


class Listener(Protocol):
    """What takes the events on behalf of the questions."""

    def offer(self, record: dict[str, Any]) -> None: ...

    def widen(self) -> None: ...


def search_log(
    given: Sequence[str],
    questions: Sequence[Question],
    listener: Listener,
    aws: Callable[[], "Aws"],
    budget: Budget,
    now: datetime,
) -> Search:
    """Pass CloudTrail's events to the listener, and return how far the search got. Give the worst questions first."""
    questions = [question for question in questions if not question.hopeless]
    if not questions:
        return Search("", {})
    queries = _queries_of(questions)
    files, buckets = AuditFiles(given), [address for address in given if address.startswith("s3://")]
    try:
        stores = [_on_disk(files)] if _may_hold_a_trail(files) else []
        if buckets:
            client = aws().client("s3", None, _near(queries))
            stores.append(_in_s3([in_s3(address, client) for address in buckets]))
    except UnreachableError as error:
        return Search("", dict.fromkeys(queries, str(error)))
    searches = [
        TrailReader(store, questions, start_of(questions, now, on_disk=not store.is_remote), budget, progress).read(
            listener.offer
        )
        for store in stores
    ]
    if "cloudtrail" in given:
        start = max(start_of(questions, now, on_disk=False), now - timedelta(days=90))
        searches.append(_in_event_history(questions, start, listener, aws(), budget))
    return together(searches) if searches else not_given(questions, "AWS", "cloudtrail")


def start_of(questions: Sequence[Question], now: datetime, *, on_disk: bool) -> datetime:
    """Return the time from which a log is searched."""
    # Files on disk were put there to be read, however old they are.
    usual = timedelta(days=36500 if on_disk else 90)
    return min(question.since or (question.before or now) - usual for question in questions)


def not_given(questions: Sequence[Question], cloud: str, api: str) -> Search:
    """Tell the questions that no log of their cloud was given, and return the empty search."""
    for question in questions:
        question.hopeless = f"No audit log that was given has events of {cloud}. Add --audit-log {api}, or an export."
    return Search("", {})


def _in_event_history(
    questions: Sequence[Question], start: datetime, listener: Listener, aws: "Aws", budget: Budget
) -> Search:
    from gate.evidence.aws.cloudtrail.lookup import look_up

    listener.widen()
    return look_up(_queries_of(questions), start, aws, budget, listener.offer, progress)


def _queries_of(questions: Sequence[Question]) -> list[Query]:
    return list(dict.fromkeys(query for question in questions for query in question.queries))


def _may_hold_a_trail(files: AuditFiles) -> bool:
    """Return whether there are files to read, and they are not plainly the logs of other clouds."""
    if files.missing:
        raise UnreachableError(files.missing[0])
    has_other_cloud = False
    for kind in map(files.kind, files.walk()):
        if kind in ("aws", "broken"):
            return True
        has_other_cloud |= kind != "other"
    return bool(files.paths) and not has_other_cloud


def _on_disk(files: AuditFiles) -> Store:
    """Return all the files and folders as one store, without the files of other clouds."""
    address = ", ".join(files.paths)

    def folder(name: str) -> tuple[list[str], list[LogFile]]:
        folders, inside = (files.paths, []) if name == address and files.paths[1:] else files.folder(name)
        return folders, [file for file in inside if files.kind(file) not in FORMS]

    return Store(address, folder)


def _in_s3(stores: Sequence[Store]) -> Store:
    """Return several prefixes as one store, since each may have the trail of only some accounts."""
    address = ", ".join(store.address for store in stores)

    def folder(name: str) -> tuple[list[str], list[LogFile]]:
        if name == address and stores[1:]:
            return [store.address for store in stores], []
        return next(store for store in stores if store.address.split("/")[2] == name.split("/")[2]).folder(name)

    return stores[0]._replace(address=address, folder=folder)


def _near(queries: Sequence[Query]) -> str | None:
    """Return a region for the bucket's client where boto3's default will not do: in GovCloud and in China."""
    return next((query.region for query in queries if partition_of({}, query.region) != "aws"), None)
