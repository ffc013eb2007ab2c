"""How to bring each unmanaged resource under code without changing it."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from graphlib import TopologicalSorter

from gate.findings.unmanaged.classify import CloudLocations, Holdings, as_unmanaged, finding_id
from gate.findings.unmanaged.placement import Placement, Placer
from gate.model.inventory import Adoption, AdoptionStep, Declared, LiveObject, Unmanaged
from gate.model.plan import Plan
from gate.model.terms import GLOBAL

_LONGEST_NAME = 48


def adopt(
    objects: Sequence[LiveObject],
    plans: Mapping[str, Plan],
    declared: Sequence[Declared],
    holdings: Holdings,
    locations: CloudLocations,
    may_show: Callable[[str], bool],
) -> Iterator[Adoption]:
    """Yield a stack, an address and the steps to import each unmanaged resource, after those that it depends on."""
    placer = Placer(plans, declared, holdings, locations, may_show)
    in_order = sorted(objects, key=lambda found: (found.account, found.region, found.type, found.id))
    live = {finding_id(live_object): live_object for live_object in in_order}
    resources = {finding: as_unmanaged(live_object, may_show) for finding, live_object in live.items()}
    wanted = {finding: _name(resources[finding], live_object) for finding, live_object in live.items()}
    needs = _dependencies(live)
    placed: dict[str, Placement] = {}
    for finding in TopologicalSorter(needs).static_order():
        placed[finding] = placer.place(live[finding], [(live[other], placed[other]) for other in needs[finding]])
    taken = Counter((placed[finding].stack, resource.type, wanted[finding]) for finding, resource in resources.items())
    for stack, plan in plans.items():
        taken.update((stack, block.type, block.name) for block in plan.configuration)
        taken.update((stack, item.type, item.name) for item in plan.state if item.mode == "managed")
    takes_region = {resource.stack for resource in declared if resource.takes_region}
    for finding, placement in placed.items():
        resource, name = resources[finding], wanted[finding]
        if taken[placement.stack, resource.type, name] > 1:
            name += f"_{finding}"
        accounts = locations[placement.stack] if placement.stack else {}
        at_home = resource.region == GLOBAL or accounts.get(resource.account) == {resource.region}
        by_id = not at_home and placement.stack in takes_region
        import_id = f"{resource.id}@{resource.region}" if by_id else resource.id
        in_root = f"{resource.type}.{name}"
        address = placement.address or f"{placement.module}.{in_root}".removeprefix(".")
        steps = (
            *_read(live[finding], provider_known=len(accounts) == 1 and (at_home or by_id)),
            *_describe(placement, in_root, address, import_id),
            *_import(),
        )
        yield Adoption(
            resource=resource,
            stack=placement.stack,
            module=placement.module,
            address=address,
            reason=placement.reason,
            guess=placement.guess,
            import_id=import_id,
            block=import_block(address, import_id),
            steps=steps,
            after=needs[finding],
        )


def import_block(address: str, id: str) -> str:
    return f"import {{\n  to = {address}\n  id = {_hcl_text(id)}\n}}\n"


def _hcl_text(text: str) -> str:
    def escaped(found: re.Match[str]) -> str:
        point = ord(found[0])
        return f"\\u{point:04x}" if point <= 0xFFFF else f"\\U{point:08x}"

    # The brace is escaped, not the sign before it doubled, because `$$${` has two readings.
    return '"' + re.sub(r'[^ -~]|["\\`]|(?<=[$%])\{', escaped, text) + '"'


def _name(resource: Unmanaged, live: LiveObject) -> str:
    for text in (resource.name, live.name, live.id):
        if name := re.sub(r"[^a-z0-9]+", "_", (text or "").lower())[:_LONGEST_NAME].strip("_"):
            return name if name[0].isalpha() else f"r_{name}"
    return f"r_{resource.finding}"


def _dependencies(live: Mapping[str, LiveObject]) -> dict[str, tuple[str, ...]]:
    """Return, for each finding, the findings of the unmanaged resources that its resource needs."""
    by_key: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for finding, live_object in live.items():
        for key in filter(None, (live_object.id, live_object.arn)):
            by_key[live_object.account, live_object.type, key].append(finding)
    return {
        finding: tuple(
            dict.fromkeys(
                other
                for type, key in dependent.needs
                for other in by_key.get((dependent.account, type, key), ())
                if live[other].region in (dependent.region, GLOBAL)
            )
        )
        for finding, dependent in live.items()
    }


def _read(live: LiveObject, provider_known: bool) -> Iterator[AdoptionStep]:
    yield AdoptionStep(
        f"Read it in full, with credentials for {live.account}. Settings that Terraform keeps as resources of their "
        "own, such as a bucket's policy or a role's attachments, need an import each.",
        tuple(map(shlex.join, live.read_with)),
    )
    if not provider_known:
        where = live.account if live.region == GLOBAL else f"{live.account} in {live.region}"
        yield AdoptionStep(
            f"Check that the stack's default provider is for {where}. If it is not, add `provider = aws.ALIAS` "
            "to the import block, for one that is."
        )


def _describe(placement: Placement, in_root: str, address: str, import_id: str) -> Iterator[AdoptionStep]:
    if placement.address:
        yield AdoptionStep(
            "The code already has a block for it, so there is nothing to generate. Add this to the root module, and "
            "make that block describe it as it is.",
            hcl=import_block(address, import_id),
        )
        return
    yield AdoptionStep(
        "Add this to the root module, and let Terraform describe it as it is. The plan often fails, and the file is "
        "still written: remove the arguments that it refuses, and add those that it asks for, such as a function's "
        "code. Take any secret out of the file before you commit it.",
        (f"terraform plan -generate-config-out={in_root}.tf",),
        import_block(in_root, import_id),
    )
    if placement.module:
        yield AdoptionStep(
            f"Terraform generates only into the root module. Move the generated block into the source of "
            f"{placement.module}, and replace the import block with this one, which stays in the root module.",
            hcl=import_block(address, import_id),
        )


def _import() -> Iterator[AdoptionStep]:
    yield AdoptionStep(
        "Change the code, never the resource, until the plan only imports and the gate passes. Then merge and apply.",
        ("terraform plan -out=plan.tfplan", "terraform show -json plan.tfplan > plan.json", "gate check plan.json"),
    )
    yield AdoptionStep(
        "Plan again. With no changes, this exits with 0. Make any improvement in a later pull request.",
        ("terraform plan -detailed-exitcode",),
    )
