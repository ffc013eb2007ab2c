"""Gathers what deciding needs to know of a pull request."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice

from msgspec.structs import replace

from gate.forge.interface import FindContributors, RefusedError, Repository
from gate.model.policy import Policy
from gate.model.review import PullRequest, Review, Reviewing

_PULLS_AT_ONCE = 25


def reviewing_of(
    repository: Repository,
    pull: PullRequest,
    policy: Policy,
    reviews: Sequence[Review] = (),
    *,
    for_the_record: bool = False,
) -> Reviewing:
    """Gather a pull request's contributors and code owners. The result has no published requirements.

    A record names the code owners even if no rule asks for them, so `for_the_record` reads them in any case.
    """
    code = repository.code(pull)
    codeowners = policy.uses_codeowners or for_the_record
    return replace(
        unreviewed(repository, pull),
        contributors=code.contributors(),
        reviews=tuple(reviews),
        codeowners=code.codeowners() if codeowners else "",
    )


class ManyReviewings:
    """Gathers the same as `reviewing_of` for several pull requests of one branch, in few calls."""

    def __init__(self, repository: Repository, policy: Policy, likely: Callable[[], Iterable[PullRequest]]) -> None:
        """`likely` gives the pull requests that may be asked about, so that their commits are read together."""
        self._repository, self._likely = repository, likely
        self._contributors: dict[int, FindContributors] = {}
        self._codeowners: str | None = None if policy.uses_codeowners else ""

    def of(self, pull: PullRequest, reviews: Sequence[Review]) -> Reviewing:
        if pull.number not in self._contributors:
            self._read_with_others(pull)
        if self._codeowners is None:
            self._codeowners = self._repository.code(pull).codeowners()
        return replace(
            unreviewed(self._repository, pull),
            contributors=self._contributors[pull.number](),
            reviews=tuple(reviews),
            codeowners=self._codeowners,
        )

    def _read_with_others(self, pull: PullRequest) -> None:
        others = (other for other in self._likely() if other.number not in (pull.number, *self._contributors))
        pulls, found = [pull, *islice(others, _PULLS_AT_ONCE - 1)], {}
        # Where GraphQL is closed to the token, each is read by itself.
        with suppress(RefusedError):
            found = self._repository.batches.contributors(pulls)
        for asked in pulls:
            self._contributors[asked.number] = cache(
                found.get(asked.number) or self._repository.code(asked).contributors
            )


def unreviewed(repository: Repository, pull: PullRequest) -> Reviewing:
    """Describe a pull request none of whose reviews is to count, which takes no call."""
    return Reviewing(
        pull=pull,
        forge=repository.forge,
        diff_digest="",
        contributors=None,
        reviews=(),
        published={},
        codeowners="",
        directory=repository.directory,
    )
