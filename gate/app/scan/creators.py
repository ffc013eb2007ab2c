"""Asks the audit log who created each unmanaged resource."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from gate.app.plans.audit_search import search_log
from gate.evidence.attribution import attribute
from gate.evidence.audit_log import Question, Search
from gate.evidence.aws.cloudtrail.creations import Creations
from gate.evidence.aws.session import Aws
from gate.evidence.budget import Budget
from gate.model.inventory import Inventory
from gate.model.policy import Policy
from gate.model.report import Attribution


def with_creators(inventory: Inventory, audit_log: Sequence[str], policy: Policy, now: datetime) -> Inventory:
    """Return the inventory with an attribution on each of its findings."""
    settings = policy.evidence
    creations = Creations(settings.automation)
    window = timedelta(days=settings.window_days) if settings.window_days else None
    questions = {resource.finding: Question(now, window) for resource in inventory.unmanaged}
    for resource in inventory.unmanaged:
        creations.ask(questions[resource.finding], resource)
    aws, budget = Aws(settings.roles), Budget(settings.time_budget)
    search = search_log(audit_log, list(questions.values()), creations, lambda: aws, budget, now)
    findings = (replace(each, attribution=_creator(questions[each.id], search)) for each in inventory.findings)
    return replace(inventory, findings=tuple(findings), notes=(*inventory.notes, *search.remarks))


def _creator(question: Question, search: Search) -> Attribution:
    found = attribute(question, search)
    # Most resources are older than the log, so this is not counted as drift that no event explains.
    return (
        Attribution("unattributable", reason=f"No event created it. Searched {search.window}.")
        if found.no_event
        else found
    )
