"""Which live resources are under code, which are left out and why, and which are unmanaged."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache
from typing import Literal

from gate.model.digest import digest
from gate.model.inventory import NEW_STACK, Adoption, Declared, LiveObject, Reason, Reference, Unmanaged
from gate.model.paths import matches
from gate.model.plan import Plan
from gate.model.policy import ManagedElsewhere
from gate.model.report import Finding
from gate.model.terms import GLOBAL
from gate.plan.masking import Secrets

Ownership = Literal["under_code", "unmanaged"] | Reason
# Each stack's regions, by account.
CloudLocations = Mapping[str, Mapping[str | None, set[str]]]

# The tags that a service or a controller puts on what it makes, as `key=value`.
_PARENT_TAGS = (
    "aws:autoscaling:groupName=*",
    "aws:ec2:fleet-id=*",
    "aws:ec2spot:fleet-request-id=*",
    "aws:eks:cluster-name=*",
    "aws:elasticmapreduce:job-flow-id=*",
    "eks:nodegroup-name=*",
    "elasticbeanstalk:environment-id=*",
    "karpenter.sh/nodepool=*",
    "elbv2.k8s.aws/cluster=*",
    "ebs.csi.aws.com/cluster=*",
    "kubernetes.io/created-for/pv/name=*",
    "kubernetes.io/cluster/*=owned",
    "GuardDutyManaged=true",
)
# A long run of letters and digits, as in a key or a token.
_TOKEN = re.compile(r"[A-Za-z0-9+/]{20}")


class Holdings:
    """Finds what the plans hold. The same name in another account or region is another resource."""

    def __init__(self, declared: Iterable[Declared]) -> None:
        self._by_key: dict[Reference, list[Declared]] = defaultdict(list)
        for resource in declared:
            for reference in resource.holds:
                self._by_key[reference].append(resource)

    def of(self, reference: Reference, near: LiveObject) -> Iterator[Declared]:
        """Yield the declared resources that hold this reference, and may be in the same cloud location as `near`."""
        # An ARN says where it is, and no two buckets have one name.
        anywhere = reference[1].startswith("arn:") or reference[0] == "aws_s3_bucket"
        return (declared for declared in self._by_key.get(reference, ()) if anywhere or is_near(declared, near))


def is_near(declared: Declared, live: LiveObject) -> bool:
    """Return whether a declared resource may be in the same account and region as a live one.

    An account or a region that the plan does not give could be any.
    """
    return declared.account in (None, live.account) and (
        live.region == GLOBAL or declared.region in (None, live.region)
    )


class Sorter:
    """Sorts live resources into those under code, those that are left out, and those that are unmanaged."""

    def __init__(
        self,
        plans: Mapping[str, Plan],
        holdings: Holdings,
        locations: CloudLocations,
        elsewhere: Sequence[ManagedElsewhere],
        state_stores: Collection[Reference] = (),
    ) -> None:
        self._state_stores = state_stores
        self._plans, self._holdings, self._locations, self._elsewhere = plans, holdings, locations, elsewhere
        self._planned_at = cache(self._earliest_plan)

    def ownership(self, live: LiveObject) -> Ownership:
        """Return whether a live resource is under code or unmanaged, or else the reason to leave it out."""
        keys = filter(None, (live.id, live.arn))
        statuses = {declared.status for key in keys for declared in self._holdings.of((live.type, key), live)}
        if "managed" in statuses:
            return "under_code"
        if "forgotten" in statuses:
            return "being_forgotten"
        # A stack that managed the bucket of its own state could destroy that state.
        if (live.type, live.id) in self._state_stores:
            return "state"
        if live.left_out:
            return live.left_out
        if "aws:cloudformation:stack-id" in live.tags or "aws:cloudformation:stack-name" in live.tags:
            return "cloudformation"
        if any(matches(f"{key}={value}", _PARENT_TAGS) for key, value in live.tags.items()):
            return "parent"
        if self.entry_for(live):
            return "managed_elsewhere"
        # An apply since the plan may have made it.
        planned_at = self._planned_at(live.account)
        return "newer_than_plan" if live.created and planned_at and live.created > planned_at else "unmanaged"

    def entry_for(self, live: LiveObject) -> ManagedElsewhere | None:
        """Return the policy's first entry that says that this resource is managed elsewhere."""
        return next((entry for entry in self._elsewhere if _selects(entry, live)), None)

    def _earliest_plan(self, account: str) -> datetime | None:
        times = (
            plan.timestamp for stack, plan in self._plans.items() if self._locations[stack].keys() & {account, None}
        )
        return min(filter(None, times), default=None)


def _selects(entry: ManagedElsewhere, live: LiveObject) -> bool:
    return (
        matches(live.import_as or live.type, [entry.type])
        and any(matches(key, [entry.id]) for key in live.keys)
        and all(key in live.tags and matches(live.tags[key], [value]) for key, value in entry.tag.items())
    )


def why_withheld(plans: Mapping[str, Plan], missing_stacks: Sequence[str]) -> str | None:
    """Say why nothing can be called unmanaged, or return None if every stack has a full plan.

    What a stack holds or imports looks unmanaged when its plan is not there in full.
    """
    if missing_stacks:
        cause = f"There is no plan for {', '.join(sorted(missing_stacks))}. Plan every stack"
    elif partial := sorted(stack for stack, plan in plans.items() if plan.partial):
        cause = f"The plan for {', '.join(partial)} covers only part of the stack. Plan without -target or -exclude"
    elif not plans:
        cause = "No plan was given. Plan every stack"
    else:
        return None
    return f"{cause}, and scan again. Until then nothing is called unmanaged, and no import is proposed."


def doubts(plans: Mapping[str, Plan]) -> Iterator[str]:
    """Yield a warning for each plan that has no timestamp."""
    for stack, plan in sorted(plans.items()):
        if not plan.timestamp:
            yield f"The plan for {stack} has no timestamp, so what an apply made since then may be called unmanaged."


def showable(plans: Iterable[Plan]) -> Callable[[str], bool]:
    """Return a test of whether text from a tag may be shown: it holds no known secret and nothing like a token."""
    secrets = [Secrets(plan) for plan in plans]
    return cache(lambda text: not _TOKEN.search(text) and not any(known.within(text) for known in secrets))


def finding_id(live: LiveObject) -> str:
    """Return the id of an unmanaged resource's finding.

    It leaves out the proposed stack and address, which can change from one scan to the next.
    """
    return digest("unmanaged", live.account, live.region, live.type, live.id)[:12]


def as_unmanaged(live: LiveObject, may_show: Callable[[str], bool]) -> Unmanaged:
    """Return what may be reported of a live resource that no plan manages."""
    name = live.tags.get("Name")
    return Unmanaged(
        finding=finding_id(live),
        account=live.account,
        region=live.region,
        type=live.import_as or live.type,
        id=live.id,
        arn=live.arn,
        name=name if name and may_show(name) else None,
        created=live.created,
        severity=live.severity,
        exposure=live.exposure,
    )


def as_finding(adoption: Adoption) -> Finding:
    resource = adoption.resource
    where = resource.account if resource.region == GLOBAL else f"{resource.account} {resource.region}"
    exposure = f", {resource.exposure}," if resource.exposure else ""
    return Finding(
        id=resource.finding,
        stack=adoption.stack or NEW_STACK,
        kind="unmanaged",
        address=adoption.address,
        type=resource.type,
        severity=resource.severity,
        summary=f"{resource.id} is live in {where}{exposure} and in no plan",
        digest=digest(
            "unmanaged",
            resource.account,
            resource.region,
            resource.type,
            resource.id,
            resource.severity,
            resource.exposure,
        ),
    )
