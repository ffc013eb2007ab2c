"""Compares what is live in AWS with the plans, and proposes how to adopt what is in none of them."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from gate.app.plans.read import reading
from gate.app.progress import progress
from gate.evidence.budget import Budget
from gate.findings.unmanaged.classify import Holdings, Sorter, as_finding, doubts, showable, why_withheld
from gate.findings.unmanaged.import_plan import adopt
from gate.model.errors import GateError
from gate.model.inventory import Declared, ElsewhereUse, Inventory, LiveObject, Reason, Reference
from gate.model.plan import Plan
from gate.model.policy import InventorySettings, Policy

if TYPE_CHECKING:
    from gate.evidence.aws.inventory.live import Lister


def take_inventory(
    plans: Mapping[str, Plan],
    policy: Policy,
    missing_stacks: Sequence[str],
    broken: Callable[[str, str], None] = lambda stack, why: None,
    state_stores: Collection[Reference] = (),
) -> Inventory:
    """List what is live in AWS, and sort it into what the plans manage and what nobody does.

    `plans` is by stack, and `broken` is told of each plan that cannot be read. What AWS does not answer is no error: it
    is in the inventory's coverage. `state_stores` are the buckets and lock tables of the stacks' backends.
    """
    # Imported here, because boto3 is slow to load.
    from gate.evidence.aws.inventory.declared import declared_in, locations_of, regions_by_account, states_read_by
    from gate.evidence.aws.inventory.listing import Estate
    from gate.evidence.aws.inventory.live import Lister
    from gate.evidence.aws.session import Aws

    declared: list[Declared] = []
    places, stores = {}, set(state_stores)
    for stack, plan in sorted(plans.items()):
        try:
            # Finding drift did not have to decode every value.
            with reading(Path(stack)):
                own = list(declared_in(stack, plan))
                stores.update(states_read_by(plan))
                places[stack] = locations_of(plan, own)
            declared += own
        except GateError as error:
            broken(stack, f"The plan of {error}")
    missing_stacks = [*missing_stacks, *(plans.keys() - places.keys())]
    plans = {stack: plans[stack] for stack in places}
    settings, withheld = policy.inventory, why_withheld(plans, missing_stacks)
    holdings = Holdings(declared)
    sorter = Sorter(plans, holdings, places, settings.managed_elsewhere, stores)

    def is_open(live: LiveObject) -> bool:
        return not withheld and sorter.ownership(live) == "unmanaged"

    planned = regions_by_account(places)
    estate = Estate(declared, frozenset((*filter(None, planned), *settings.accounts, *policy.accounts)))
    lister = Lister(Aws(policy.evidence.roles), Budget(settings.time_budget), is_open, progress, estate)
    notes = _list(lister, settings, planned)
    inventory = Inventory(
        coverage=tuple(lister.coverage),
        notes=tuple(dict.fromkeys((*notes, *lister.notes, *doubts(plans)))),
        withheld=withheld,
    )
    if withheld:
        return inventory
    ownerships = [(live_object, sorter.ownership(live_object)) for live_object in lister.objects]
    unmanaged = [live_object for live_object, ownership in ownerships if ownership == "unmanaged"]
    may_show = (lambda _: False) if policy.hide_values else showable(plans.values())
    adoptions = tuple(adopt(unmanaged, plans, declared, holdings, places, may_show))
    findings = sorted(map(as_finding, adoptions), key=lambda finding: finding.order)
    resources = {adoption.resource.finding: adoption.resource for adoption in adoptions}
    under_code = sum(ownership == "under_code" for _, ownership in ownerships)
    left_out: Counter[Reason] = Counter(why for _, why in ownerships if why != "under_code" and why != "unmanaged")
    used = Counter(
        id(sorter.entry_for(live_object)) for live_object, ownership in ownerships if ownership == "managed_elsewhere"
    )
    return replace(
        inventory,
        unmanaged=tuple(resources[finding.id] for finding in findings),
        findings=tuple(findings),
        adoptions=adoptions,
        left_out=dict(sorted(left_out.items())),
        managed_elsewhere=tuple(ElsewhereUse(entry, used[id(entry)]) for entry in settings.managed_elsewhere),
        under_code=under_code,
        share_under_code=under_code / total if (total := under_code + len(unmanaged)) else None,
    )


def _list(lister: "Lister", settings: InventorySettings, planned: Mapping[str | None, set[str]]) -> list[str]:
    """List the accounts and regions that the policy names, or else those of the plans. Return notes on that choice."""
    anywhere = {region for regions in planned.values() for region in regions}

    def regions_of(account: str | None) -> list[str]:
        return sorted(set(settings.regions) or planned.get(account) or anywhere)

    notes = []
    if accounts := sorted(set(settings.accounts) or set(filter(None, planned))):
        lister.read({account: regions_of(account) for account in accounts})
        if not settings.accounts:
            notes.append(f"inventory.accounts is not set, so those of the plans were listed: {', '.join(accounts)}.")
    else:
        lister.read_own_account(regions_of(None))
        notes.append("Neither inventory.accounts nor a plan names an account, so that of the credentials was listed.")
    if not settings.regions and anywhere:
        notes.append(f"inventory.regions is not set, so those of the plans were listed: {', '.join(sorted(anywhere))}.")
    elif not settings.regions:
        notes.append("Neither inventory.regions nor a plan names a region, so only IAM was listed. Set the regions.")
    return notes
