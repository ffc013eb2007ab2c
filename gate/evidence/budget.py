"""The limits on how long evidence may take to gather, and on how fast calls are made."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from gate.evidence.errors import UnreachableError

Progress = Callable[[str], None]


class Budget:
    """A deadline that all calls for evidence share, and the pace of those calls."""

    def __init__(self, seconds: int) -> None:
        self._seconds, self._ends = seconds, time.monotonic() + seconds
        self._next_call: dict[object, float] = {}

    @property
    def is_spent(self) -> bool:
        return time.monotonic() > self._ends

    def check(self, tried: str, needs: str) -> None:
        """Raise UnreachableError if the time is up. `tried` and `needs` go into its message."""
        if self.is_spent:
            raise UnreachableError(
                f"Tried to {tried}, but was cut short after {self._seconds} seconds. Raise evidence.time_budget.{needs}"
            )

    def wait(self, seconds: float) -> None:
        """Wait so long, or only until the time is up."""
        time.sleep(max(0, min(seconds, self._ends - time.monotonic() + 0.01)))

    @contextmanager
    def paced(self, limit: object, interval: float) -> Iterator[None]:
        """Wait until `interval` seconds have passed since the last call under the same rate `limit`.

        The interval counts from the end of that call, because only then is it known to have arrived.
        """
        time.sleep(max(0, self._next_call.get(limit, 0) - time.monotonic()))
        try:
            yield
        finally:
            self._next_call[limit] = time.monotonic() + interval
