"""How often the scan runs, and when it did not."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median_low

from gate.model.memory import RECALL, since_the_last_before
from gate.model.scan import Cadence, Gap

# Fewer intervals than this do not tell the schedule from a run by hand.
FEWEST_INTERVALS = 3
# A scan this soon after another is a rerun, and says nothing of the schedule.
_AGAIN = timedelta(minutes=5)


def cadence(earlier: Sequence[datetime] | None, now: datetime, stated: timedelta | None) -> Cadence:
    """Work out the schedule from the times of the earlier scans, or from the `stated` interval, and find the gaps.

    `earlier` is None without a ledger. A run that is late by less than half the interval is not missed.
    """
    times = since_the_last_before(now - RECALL, sorted(time for time in earlier or () if time <= now))
    pairs = list(pairwise([*times, now]))
    intervals = [end - start for start, end in pairs if end - start >= _AGAIN]
    every = stated or (median_low(intervals) if len(intervals) >= FEWEST_INTERVALS else None)
    gaps = [Gap(start, end, int((end - start) / every - 0.5)) for start, end in pairs] if every else []
    return Cadence(
        earlier_scans=None if earlier is None else sum(time >= now - RECALL for time in times),
        previous=times[-1] if times else None,
        every_seconds=int(every.total_seconds()) if every else None,
        stated=stated is not None,
        gaps=tuple(gap for gap in gaps if gap.missed > 0),
    )
