"""Reads a branch's commits and its pull requests' threads, many at a time."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from gate.forge.interface import Arrival, RefusedError, Repository, Thread, no_such_ref
from gate.model.review import PullRequest

_THREADS_AT_ONCE = 25


class Branch:
    """One branch, as it was when each part of it was first read.

    Where GraphQL is closed to the token, it asks for each thing by itself.
    """

    def __init__(self, repository: Repository, name: str) -> None:
        self.repository, self.name = repository, name
        self._arrivals: dict[str, Arrival] = {}
        self._threads: dict[int, Thread] = {}
        self._expected: dict[int, None] = {}
        self._batched = True

    @cached_property
    def tip(self) -> str:
        return self.repository.history.commit(self.name).id

    def arrival(self, commit: str) -> Arrival:
        """Return the commit with this full id, and its pull requests."""
        if commit not in self._arrivals:
            self._arrivals |= {found.commit.id: found for found in self._read_arrivals(commit)}
        if commit not in self._arrivals:
            raise no_such_ref(self.repository.name, commit)
        return self._arrivals[commit]

    def first_parents(self, commit: str) -> Iterator[Arrival]:
        """Yield the commit, its first parent, and so on."""
        yield (arrival := self.arrival(commit))
        while arrival.commit.parents:
            yield (arrival := self.arrival(arrival.commit.parents[0]))

    def merged_with(self, commit: str) -> list[PullRequest]:
        """Return the pull requests that a commit merged. Of a stack of them, the top one comes first."""
        # A pass for another branch was under that branch's policy.
        pulls = [pull for pull in self.arrival(commit).pulls if (pull.state, pull.base) == ("merged", self.name)]
        return sorted(pulls, key=lambda pull: -pull.layer)

    def expect(self, numbers: Iterable[int]) -> None:
        """Say whose threads may be asked for next, so that they are read together."""
        self._expected |= dict.fromkeys(number for number in numbers if number not in self._threads)

    def thread(self, number: int) -> Thread:
        if number not in self._threads:
            self._expected.pop(number, None)
            numbers = [number, *islice(self._expected, _THREADS_AT_ONCE - 1)]
            found = self._read_threads(numbers)
            for asked in numbers:
                self._expected.pop(asked, None)
                self._threads[asked] = found.get(asked) or self.repository.conversation(asked)
        return self._threads[number]

    def _read_arrivals(self, commit: str) -> list[Arrival]:
        if self._batched:
            try:
                return self.repository.batches.arrivals(commit, self.name)
            except RefusedError:
                self._batched = False
        history = self.repository.history
        return [Arrival(history.commit(commit), tuple(history.pulls_with(commit)))]

    def _read_threads(self, numbers: list[int]) -> dict[int, Thread]:
        if self._batched:
            try:
                return self.repository.batches.threads(numbers)
            except RefusedError:
                self._batched = False
        return {}
