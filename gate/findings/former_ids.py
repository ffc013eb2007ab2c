"""Keeps an acceptance in force when the gate has learnt more about a type since it was written.

A finding's id is a digest of its attributes and their live values. When an attribute turns out to be noise or a secret,
or a block is now compared by its fields, the same live values get another id. So where an acceptance names a
finding's resource under another id, the finding is made again with the first catalog. If that gives the accepted id,
nothing live has changed, and the finding takes that id.
"""

from collections.abc import Collection, Iterable, Sequence

from msgspec.structs import replace

from gate.model.paths import overlap, parse_names
from gate.model.report import Finding


def under_accepted_ids(
    findings: Sequence[Finding], accepted: Collection[str], former: Iterable[Sequence[Finding]]
) -> dict[str, Finding]:
    """Return the findings that were accepted under a former id, now with that id, keyed by their present ids.

    `former` yields the findings as they used to be made. It is read only as far as needed.
    """
    accepted_resources = {_resource_part(id) for id in accepted}
    waiting = {
        _resource_part(finding.id): finding
        for finding in findings
        if _resource_part(finding.id) in accepted_resources and finding.id not in accepted
    }
    renamed = {}
    versions = iter(former)
    while waiting and (earlier := next(versions, None)) is not None:
        for old in earlier:
            now = waiting.get(_resource_part(old.id))
            if now and old.id in accepted and old.acceptable and _tells_no_more(now, old):
                renamed[now.id] = replace(waiting.pop(_resource_part(old.id)), id=old.id, acceptable=True)
    return renamed


def _resource_part(id: str) -> str:
    return id.partition("-")[0]


def _tells_no_more(now: Finding, old: Finding) -> bool:
    """Return whether the old finding had every attribute that the present one has.

    What the first catalog took for noise was never accepted.
    """
    paths = [parse_names(attribute.path) for attribute in old.attributes]
    return all(any(overlap(parse_names(attribute.path), path) for path in paths) for attribute in now.attributes)
