"""Goes through a plan's rows, and picks out the objects that there may be something to say about."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from gate.findings.absorbed.undeclared import Undeclared
from gate.findings.drift.differences import Difference, compare_all
from gate.findings.drift.repeated_noise import RepeatedNoise
from gate.findings.drift.siblings import Siblings
from gate.findings.drift.suppressions import Suppressor
from gate.findings.resource import Resource
from gate.findings.surroundings.rest_of_plan import Surroundings
from gate.model.plan import BlockName, Plan, Row
from gate.model.terms import Noise

# An object's place in the plan, its rows of drift and of change, and whether the plan does something to it.
_Instance = tuple[int, Row | None, Row | None, bool]
# So many instances are decoded together, and then compared together. That is quicker than doing both for each in turn.
_BATCH = 50


class Survey:
    """One plan's notable resources, with the noise and the undeclared entries that were seen on the way."""

    def __init__(self, around: Surroundings, siblings: Siblings, suppressor: Suppressor) -> None:
        self._around, self._siblings, self._suppressor = around, siblings, suppressor
        self._undeclared = Undeclared(around, siblings)
        self._noise: list[Noise] = []
        if around.plan.refresh_only:
            self._look_at_state()
        # Block by block, because instances that follow each other are mostly alike.
        blocks = _by_block(around.plan)
        self.types = tuple(sorted({block.type for block in blocks}))
        notable = {
            place: (resource, differences)
            for block, instances in blocks.items()
            for place, resource, differences in self._notable(block, instances)
        }
        # These are in the plan's order, each with its real drift.
        self.resources = [notable[place] for place in sorted(notable)]
        self.undeclared, self.noise = self._undeclared.found, Counter(self._noise)

    def _look_at_state(self) -> None:
        """A refresh-only plan has no row for an object that did not drift."""
        plan = self._around.plan
        drifted = {row.address for row in plan.drift}
        for row in (found.as_row() for found in plan.state if found.mode == "managed" and found.address not in drifted):
            if names := self._undeclared.attributes(row.block):
                self._undeclared.look_at(Resource(self._around, row, None), names, ())

    def _notable(
        self, block: BlockName, instances: Sequence[_Instance]
    ) -> Iterator[tuple[int, Resource, list[Difference]]]:
        around, repeated = self._around, RepeatedNoise()
        may_ignore_changes, open_to_others = around.source.may_ignore_changes(block), self._undeclared.attributes(block)
        for start in range(0, len(instances), _BATCH):
            batch = [
                (place, may_ignore_changes or is_acted_on, Resource(around, drift, change))
                for place, drift, change, is_acted_on in instances[start : start + _BATCH]
                if may_ignore_changes
                or is_acted_on
                or (open_to_others and self._stays(drift, change))
                or (drift and not self._counted_as_repeat(drift, repeated))
            ]
            drifts = self._real_drift([resource for _, _, resource in batch], repeated)
            for place, is_notable, resource in batch:
                differences = drifts.get(resource, [])
                if open_to_others and self._stays(resource.drift, resource.change):
                    self._undeclared.look_at(resource, open_to_others, differences)
                if is_notable or differences or resource.gone:
                    yield place, resource, differences

    def _counted_as_repeat(self, drift: Row, repeated: RepeatedNoise) -> bool:
        """Count a row's noise if it only repeats an earlier instance's, and return whether it does."""
        noise = repeated.of(drift)
        self._noise += noise or ()
        return noise is not None

    def _real_drift(self, resources: Sequence[Resource], repeated: RepeatedNoise) -> dict[Resource, list[Difference]]:
        """Count the resources' noise, and return the rest of their drift that no suppression hides."""
        self._noise += ("computed" for resource in resources if resource.gone and resource.knowledge.entry.transient)
        drifted = [resource for resource in resources if resource.drift and not resource.gone]
        real = {}
        for resource, found in zip(drifted, compare_all(drifted, self._siblings), strict=True):
            self._noise += found.noise
            if found.differences:
                real[resource] = self._suppressor.visible(resource, found.differences)
            elif not resource.action:
                repeated.learn(resource, found.noise)
        return real

    def _stays(self, drift: Row | None, change: Row | None) -> bool:
        """Return whether the apply leaves the object in place.

        Outside a refresh-only plan, an object without a row of change does not count: it was left out, or is gone.
        """
        row = change or (drift if self._around.plan.refresh_only else None)
        return row is not None and row.stays


def _by_block(plan: Plan) -> dict[BlockName, list[_Instance]]:
    drifted = {row.address: row for row in plan.drift}
    blocks: dict[BlockName, list[_Instance]] = defaultdict(list)
    for place, row in enumerate(plan.changes):
        drift = None if row.deposed else drifted.pop(row.address, None)
        blocks[row.block].append((place, drift, row, row.does_something))
    for place, row in enumerate(drifted.values(), len(plan.changes)):
        blocks[row.block].append((place, row, None, False))
    return blocks
