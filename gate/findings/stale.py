"""What has changed since the plan was made, or was never read for it."""

from datetime import date

from msgspec.structs import replace

from gate.catalog.catalog import Catalog
from gate.findings.drift.siblings import Siblings
from gate.findings.find import find
from gate.findings.inquiry import Inquiry
from gate.model.digest import digest
from gate.model.plan import Plan
from gate.model.policy import Policy
from gate.model.report import Finding
from gate.plan.source import NoSource


def find_stale(stack: str, staleness: Plan, policy: Policy, today: date) -> list[Inquiry]:
    """Return a stale_plan finding, as an inquiry, for each resource that is not as the plan has it.

    `staleness` has the plan's own view as its recorded values, and the newer one as its live values.
    """
    _, inquiries = find(
        stack, staleness, policy, Siblings({stack: staleness}, Catalog(policy.catalog)), NoSource(), None, today
    )
    return [replace(inquiry, finding=as_stale(inquiry.finding)) for inquiry in inquiries]


def as_stale(finding: Finding) -> Finding:
    """Turn a finding into a stale_plan finding, which has no effect and cannot be accepted."""
    return replace(
        finding,
        id=digest(finding.stack, "stale_plan", finding.address)[:12],
        kind="stale_plan",
        effect=None,
        attributes=tuple(replace(attribute, effect=None, planned=None) for attribute in finding.attributes),
        acceptable=False,
        digest=finding.digest if finding.kind == "stale_plan" else digest("stale_plan", finding.digest),
    )
