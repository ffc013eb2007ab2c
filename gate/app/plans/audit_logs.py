"""Chooses each resource's audit log by its provider, and gives that log its sources."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, Protocol

from gate.app.plans.audit_files import FORMS, AuditFiles, Cloud
from gate.app.plans.audit_search import not_given, search_log, start_of
from gate.app.progress import progress
from gate.evidence.audit_log import AuditLog, DriftQuestion, Query, Search, together
from gate.evidence.aws.locations import CloudLocation, location_of, partition_of, usual_location
from gate.evidence.budget import Budget
from gate.evidence.errors import UnreachableError
from gate.evidence.rest.exports import read_exports
from gate.evidence.rest.writes import Body
from gate.model.errors import GateError
from gate.model.phrases import count, some
from gate.model.plan import Plan

if TYPE_CHECKING:
    from gate.evidence.aws.session import Aws

_LIBRARIES = {"azure": ("azure.identity", "azure-identity"), "google": ("google.auth", "google-auth")}


class Setting(NamedTuple):
    """What every audit log of one run shares. `given` holds the values of --audit-log."""

    given: Sequence[str]
    files: AuditFiles
    plans: Mapping[str, Plan]
    automation: Sequence[str]
    aws: Callable[[], "Aws"]
    budget: Budget
    now: datetime


def cloud_of(type: str) -> Cloud | None:
    """Return the cloud whose audit log has the events of a resource type, or None if the gate reads no such log."""
    clouds: dict[str, Cloud] = {"aws": "aws", "azurerm": "azure", "azapi": "azure", "google": "google"}
    return clouds.get(type.partition("_")[0])


def audit_log_of(cloud: Cloud | None, setting: Setting) -> AuditLog:
    # Each is imported here, because a plan seldom needs more than one, and botocore's models are slow to load.
    if cloud == "azure":
        from gate.evidence.azure.match import AzureSieve

        return _RestLog(cloud, AzureSieve(setting.automation), setting)
    if cloud == "google":
        from gate.evidence.google.match import GoogleSieve

        return _RestLog(cloud, GoogleSieve(setting.automation, setting.plans), setting)
    return _CloudTrail(setting) if cloud else _NoLog()


def require_libraries(given: Sequence[str]) -> None:
    """Raise if an API's credential library is missing, even on a day without drift."""
    for cloud in (cloud for cloud in _LIBRARIES if cloud in given):
        module, package = _LIBRARIES[cloud]
        try:
            import_module(module)
        except ImportError:
            raise GateError(
                f"--audit-log {cloud} needs the package {package}, which is not installed. Install Drift Gate with its "
                f"extra [{cloud}], or in a pipeline set GATE_EXTRAS={cloud}. For a folder, write ./{cloud}."
            ) from None


class _NoLog:
    """Stands for the audit log of any other provider."""

    def ask(self, questions: Sequence[DriftQuestion]) -> None:
        for question in questions:
            provider = question.inquiry.resource.type.partition("_")[0]
            question.hopeless = f"The gate reads no audit log for the provider {provider}."

    def search(self) -> Search:
        return Search("", {})


class _CloudTrail:
    def __init__(self, setting: Setting) -> None:
        from gate.evidence.aws.cloudtrail.match import Sieve

        self._setting, self._sieve = setting, Sieve(setting.automation)
        self._usual = cache(lambda stack: usual_location(setting.plans[stack]))
        self._questions: list[DriftQuestion] = []

    def ask(self, questions: Sequence[DriftQuestion]) -> None:
        resource = questions[0].inquiry.resource
        values = resource.live or resource.recorded
        place = location_of(values, resource.row.change.before_identity)
        if None in place:
            place = CloudLocation(
                *(own or stack for own, stack in zip(place, self._usual(resource.stack), strict=True))
            )
        self._sieve.ask(questions, place, partition_of(values, place.region))
        self._questions += questions

    def search(self) -> Search:
        setting = self._setting
        return search_log(setting.given, self._questions, self._sieve, setting.aws, setting.budget, setting.now)


class _Sieve(Protocol):
    def ask(self, questions: Sequence[DriftQuestion]) -> None: ...

    def offer(self, item: Body) -> str | None: ...

    def finish(self, search: Search) -> None: ...


class _RestLog:
    """Azure's or Google's audit log, from its exported files, its API or both."""

    def __init__(self, cloud: Cloud, sieve: _Sieve, setting: Setting) -> None:
        self._cloud, self._sieve, self._setting = cloud, sieve, setting
        self._questions: list[DriftQuestion] = []

    def ask(self, questions: Sequence[DriftQuestion]) -> None:
        if questions[0].before is None:
            for question in questions:
                question.hopeless = (
                    "The plan has no timestamp, so no event is known to precede it. Use Terraform 1.5 or later."
                )
            return
        self._sieve.ask(questions)
        self._questions += (question for question in questions if not question.hopeless)

    def search(self) -> Search:
        setting, questions = self._setting, self._questions
        if not questions:
            return Search("", {})
        queries = list(dict.fromkeys(query for question in questions for query in question.queries))
        try:
            searches = self._in_files(queries)
        except UnreachableError as error:
            return Search("", dict.fromkeys(queries, str(error)))
        if self._cloud in setting.given:
            read_api = import_module(f"gate.evidence.{self._cloud}.api").read_api
            start = start_of(questions, setting.now, on_disk=False)
            searches.append(read_api(queries, start, setting.now, setting.budget, self._sieve.offer, progress))
        if not searches:
            return not_given(questions, FORMS[self._cloud].cloud, self._cloud)
        search = together(searches)
        self._sieve.finish(search)
        return search

    def _in_files(self, queries: Sequence[Query]) -> list[Search]:
        setting, files, forms = self._setting, self._setting.files, FORMS[self._cloud]
        if files.missing:
            raise UnreachableError(files.missing[0])
        every = list(files.walk())
        own, others, broken = (
            [file for file in every if files.kind(file) == kind] for kind in (self._cloud, "other", "broken")
        )
        if unusable := broken or (others if others == every and self._cloud not in setting.given else []):
            raise UnreachableError(forms.refusal(unusable[0], files.faults[unusable[0].name]))
        if files.paths and not every:
            raise UnreachableError(f"Tried to read {files.paths[0]}, which has no file.")
        if not own:
            return []
        start = start_of(self._questions, setting.now, on_disk=True)
        search = read_exports(own, forms, queries, start, setting.budget, self._sieve.offer)
        names = some([file.name for file in others], str, 3)
        passed = f"The search of the audit log passed over {count(len(others), 'file')} without events: {names}."
        return [search._replace(remarks=(*search.remarks, passed)) if others else search]
