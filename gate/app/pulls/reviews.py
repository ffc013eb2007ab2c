"""Gathers what deciding needs to know of a pull request."""

from collections.abc import Sequence

from gate.forge.interface import Repository
from gate.model.policy import Policy
from gate.model.review import PullRequest, Review, Reviewing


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
    return Reviewing(
        pull=pull,
        forge=repository.forge,
        diff_digest="",
        contributors=code.contributors(),
        reviews=tuple(reviews),
        published={},
        codeowners=code.codeowners() if policy.uses_codeowners or for_the_record else "",
        directory=repository.directory,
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
