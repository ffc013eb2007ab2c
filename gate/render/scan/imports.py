"""drift-import-plan.md: how to adopt each unmanaged resource."""

from collections.abc import Iterator, Mapping

from gate.model import phrases
from gate.model.inventory import Adoption
from gate.model.phrases import some
from gate.model.scan import Scan
from gate.render.safe import code, prose
from gate.render.scan.parts import bullets, document, fenced, message, share


def render(scan: Scan) -> str:
    return document("Import plan", scan, _blocks(scan))


def _blocks(scan: Scan) -> Iterator[str]:
    inventory = scan.inventory
    if inventory is None:
        yield "No inventory was taken, so no import is proposed. Give `--inventory aws`."
    elif inventory.withheld:
        yield prose(inventory.withheld)
    elif len(inventory.unreachable) == len(inventory.coverage):
        yield "Nothing could be listed, so it is not known what is unmanaged."
    elif not inventory.adoptions:
        listed = "could be listed" if inventory.unreachable else "was listed"
        yield f"Nothing that {listed} is unmanaged. {share(scan)}".strip()
    else:
        count = phrases.count(len(inventory.adoptions), "resource")
        yield f"{count} to adopt, each after what it depends on. {share(scan)}"
        addresses = {adoption.resource.finding: adoption.address for adoption in inventory.adoptions}
        for number, adoption in enumerate(inventory.adoptions, 1):
            yield f"## {number}. {code(adoption.resource.type)} {code(adoption.resource.id, 200)}"
            yield bullets(_facts(adoption, addresses, scan))
            yield from _steps(adoption)


def _facts(adoption: Adoption, addresses: Mapping[str, str], scan: Scan) -> Iterator[str]:
    resource = adoption.resource
    named = f", named {code(resource.name, 200)}" if resource.name else ""
    made = f", made on {resource.created:%Y-%m-%d}" if resource.created else ""
    yield f"Live in {code(resource.account)} {code(resource.region)}{named}{made}."
    if resource.exposure:
        yield f"**Exposed:** {prose(resource.exposure)}."
    stack = f"the stack {code(adoption.stack)}" if adoption.stack else "a new stack"
    module = code(adoption.module) if adoption.module else "the root module"
    yield f"Goes to {stack}, in {module}, as {code(adoption.address)}. {prose(adoption.reason)}"
    yield f"Owner: {code(scan.decision.rulings[resource.finding].owner)}."
    if adoption.after:
        yield f"After {some([addresses[id] for id in adoption.after], code, 10)}."


def _steps(adoption: Adoption) -> Iterator[str]:
    for number, step in enumerate(adoption.steps, 1):
        yield f"**Step {number}.** {message(step.text)}"
        yield fenced(step.hcl, "hcl") if step.hcl else ""
        yield fenced("\n".join(step.commands), "sh") if step.commands else ""
