"""Searches the audit log that --audit-log names, for any questions."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, Protocol

from gate.app.progress import progress
from gate.evidence.audit_log import Query, Question, Search
from gate.evidence.aws.cloudtrail.files import TrailReader, in_s3, on_disk
from gate.evidence.aws.locations import partition_of
from gate.evidence.budget import Budget
from gate.evidence.errors import UnreachableError

if TYPE_CHECKING:
    from gate.evidence.aws.session import Aws


class Listener(Protocol):
    """What takes the events on behalf of the questions."""

    def offer(self, record: dict[str, Any]) -> None: ...

    def widen(self) -> list[Query]: ...


def is_local(audit_log: str) -> bool:
    return audit_log != "cloudtrail" and not audit_log.startswith("s3://")


def search_log(
    given: Sequence[str],
    questions: Sequence[Question],
    listener: Listener,
    aws: Callable[[], "Aws"],
    budget: Budget,
    now: datetime,
) -> Search:
    """Pass the log's events to the listener, and return how far the search got. Give the worst questions first."""
    audit_log = given if isinstance(given, str) else given[-1]
    questions = [question for question in questions if not question.hopeless]
    if not questions:
        return Search("", {})
    queries = list(dict.fromkeys(query for question in questions for query in question.queries))
    # Files on disk were put there to be read, however old they are.
    usual = timedelta(days=36500 if is_local(audit_log) else 90)
    start = min(question.since or (question.before or now) - usual for question in questions)
    if audit_log == "cloudtrail":
        from gate.evidence.aws.cloudtrail.lookup import look_up

        start = max(start, now - timedelta(days=90))
        first = look_up(queries, start, aws(), budget, listener.offer, progress)
        further = [query for query in ([] if first.failures else listener.widen()) if query not in queries]
        return look_up(further, start, aws(), budget, listener.offer, progress) if further else first
    try:
        store = (
            on_disk(audit_log) if is_local(audit_log) else in_s3(audit_log, aws().client("s3", None, _near(queries)))
        )
    except UnreachableError as error:
        return Search("", dict.fromkeys(queries, str(error)))
    return TrailReader(store, questions, start, budget, progress).read(listener.offer)


def _near(queries: Sequence[Query]) -> str | None:
    """Return a region for the bucket's client where boto3's default will not do: in GovCloud and in China."""
    return next((query.region for query in queries if partition_of({}, query.region) != "aws"), None)
