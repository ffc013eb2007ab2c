"""Reads the controls of a plan's targets straight from AWS."""

from functools import partial

from msgspec import Raw

from gate.evidence.aws.locations import CloudLocation, location_of, usual_location
from gate.evidence.aws.readers import READERS
from gate.evidence.aws.session import Aws, reaching
from gate.evidence.budget import Budget, Progress
from gate.evidence.errors import UnreachableError
from gate.evidence.live import View, laid_over, seen_by
from gate.model.plan import Plan


def read_targets(plan: Plan, aws: Aws, budget: Budget, progress: Progress) -> tuple[View, list[str], list[str]]:
    """Read the live values of the resources that the plan changes or imports.

    Return what was read, why some of it could not be, and the types that have no reader.
    """
    own = seen_by(plan)
    changed = {row.address for row in plan.changes if not row.deposed and (row.action or row.imported)}
    targets = [own[address] for address in sorted(changed & own.keys())]
    readable = [item for item in targets if item.type in READERS]
    usual = usual_location(plan) if readable else CloudLocation(None, None)
    view: dict[str, Raw | None] = {}
    failures = []
    for number, item in enumerate(readable, 1):
        reader, values = READERS[item.type], item.live()
        location = location_of(values, item.identity)
        try:
            budget.check("read live state", "")
            progress(f"Live {number} of {len(readable)}: {item.address}")
            with reaching(f"read {item.address}", ", ".join(reader.permissions)):
                client = partial(
                    aws.client, account=location.account or usual.account, region=location.region or usual.region
                )
                view[item.address] = laid_over(item, reader.read(client, values))
        except UnreachableError as error:
            failures.append(str(error))
    return view, list(dict.fromkeys(failures)), sorted({item.type for item in targets} - READERS.keys())
