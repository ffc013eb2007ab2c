"""Where a resource is in the user's own code, and what that code attaches it to."""

import re

from gate.findings.resource import Resource
from gate.model.plan import BlockName
from gate.model.source import Location

_RESOURCE = re.compile(r"(?!(?:var|local|module|data|each|count|path)\.)[\w-]+\.[\w-]+")


def own_location(resource: Resource) -> Location | None:
    """Return the resource's block if it is in the user's code, or else the nearest module call there that leads to it.

    So a resource of a downloaded module is at the call that downloads it, whether or not that module is on disk.
    """
    return resource.shared(_own_location)


def _own_location(resource: Resource) -> Location | None:
    around, name = resource.around, resource.block_name
    steps = [*(BlockName(name.calls[:depth], "module", call) for depth, call in enumerate(name.calls)), name]
    sources = (around.plan.module_sources.get(name.calls[: depth + 1], "") for depth in range(len(name.calls)))
    own = next((depth for depth, source in enumerate(sources) if not source.startswith(("./", "../"))), len(steps))
    blocks = (around.source.block(step) for step in reversed(steps[: own + 1]))
    return next((block.location for block in blocks if block and not is_downloaded(block.location)), None)


def is_downloaded(location: Location) -> bool:
    """Return whether a place is in code that is not the repository's, as what `terraform init` fetched is not."""
    return "/.terraform/" in f"/{location.file}" or location.file.startswith("../")


def parents(resource: Resource) -> tuple[str, ...]:
    """Return the addresses of the resources that this one's code attaches it to, where the code names them."""
    # The plan does not say which instance an expression such as `aws_s3_bucket.this[each.key]` means.
    expressions = [resource.expression((name,)) or {} for name in resource.knowledge.entry.attaches_to]
    named = [references[-1] for expression in expressions if len(references := expression.get("references", ())) == 2]
    module = f"{resource.row.module_address}.".removeprefix(".")
    return tuple(module + name for name in named if _RESOURCE.fullmatch(str(name)))
