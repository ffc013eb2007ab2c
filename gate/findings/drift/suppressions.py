"""A policy's suppressions hide drift, but never that of a control."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from gate.catalog.catalog import Catalog
from gate.findings.drift.differences import Difference
from gate.findings.resource import Resource
from gate.model.digest import digest
from gate.model.paths import matches
from gate.model.policy import Suppression
from gate.model.report import Finding, SuppressionUse


class Suppressor:
    """Applies the policy's suppressions, and remembers what each of them hid."""

    def __init__(self, suppressions: Sequence[Suppression], today: date) -> None:
        self._suppressions, self._today = suppressions, today
        self._hid: dict[Suppression, set[str]] = defaultdict(set)

    def covering(self, resource: Resource, difference: Difference) -> list[Suppression]:
        """Return the suppressions in force that match this difference."""
        return [
            suppression
            for suppression in self._suppressions
            if not suppression.expired(self._today)
            and suppression.selector.selects(resource.type, resource.address)
            and any(map(suppression.selector.covers, difference.attribute.paths))
        ]

    def visible(self, resource: Resource, differences: Iterable[Difference]) -> list[Difference]:
        """Return the differences that no suppression hides. None hides a control or a critical difference."""
        kept = []
        for difference in differences:
            covering = self.covering(resource, difference)
            if not covering or difference.of_control or difference.severity == "critical":
                kept.append(difference)
                continue
            for suppression in covering:
                self._hid[suppression].add(resource.address)
        return kept

    def uses(self) -> tuple[SuppressionUse, ...]:
        """Return every suppression, with the addresses on which it has hidden drift so far."""
        return tuple(
            SuppressionUse(
                str(suppression.selector),
                suppression.owner,
                suppression.reason,
                suppression.until,
                suppression.expired(self._today),
                tuple(sorted(self._hid[suppression])),
            )
            for suppression in self._suppressions
        )


def risky_suppressions(
    suppressions: Iterable[Suppression], types: Iterable[str], catalog: Catalog, *, added: bool
) -> Iterator[Finding]:
    """A finding for each suppression that covers a control of one of these types."""
    for suppression in suppressions:
        selector = suppression.selector
        covered = sorted(
            f"{type}.{'.'.join(names)}"
            for type in types
            for knowledge in [catalog.of(type)]
            for names in knowledge.known_controls()
            if matches(type, [selector.type]) and selector.touches(names)
        )
        if covered:
            address = f"suppress {selector}"
            yield Finding(
                id=digest("risky_suppression", address)[:12],
                stack="",
                kind="risky_suppression",
                address=address,
                type=selector.type,
                severity="high" if added else "low",
                summary=f"the suppression covers {', '.join(covered[:3])}{' and more' if covered[3:] else ''}",
                traits=("added",) if added else (),
                location=suppression.location,
                owned_file=suppression.location.file,
                digest=digest(address, suppression.owner, suppression.until),
            )
