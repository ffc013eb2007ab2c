"""Reads the two sides of a drifted resource."""

from operator import ne

import msgspec
from msgspec import Raw

from gate.findings.compare.values import differing
from gate.model.plan import Row, Values

_encode = msgspec.json.Encoder().encode


class DriftSides:
    """Reads one plan's rows of drift, one after the other.

    The instances of a block mostly drift from the same values, such as `tags = null`. So the recorded values are first
    guessed from the previous instance. To check that guess against the plan's text is quicker than to read that text.
    """

    def __init__(self) -> None:
        # By type and name, the previous instance's drifted attributes, and their recorded values.
        self._previous: dict[tuple[str, str], tuple[frozenset[str], Values]] = {}

    def read(self, drift: Row) -> tuple[Values, Values, frozenset[str]]:
        """Return the recorded values, the live ones, and the names of the attributes that differ."""
        live = drift.after() or {}
        if previous := self._previous.get((drift.type, drift.name)):
            drifted, were = previous
            recorded = live | were
            if Raw(_encode(recorded)) == drift.change.before and all(map(ne, were.values(), map(live.get, were))):
                return recorded, live, drifted
        recorded = drift.before() or {}
        drifted = frozenset(differing(recorded, live))
        self._previous[drift.type, drift.name] = drifted, {name: recorded.get(name) for name in drifted}
        return recorded, live, drifted
