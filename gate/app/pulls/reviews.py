"""Gathers what deciding needs to know of a pull request."""

from collections.abc import Sequence

from gate.forge.interface import Repository
from gate.model.policy import Policy
from gate.model.review import PullRequest, Review, Reviewing


def reviewing_of(
    repository: Repository, pull: PullRequest, policy: Policy, reviews: Sequence[Review] = ()
) -> Reviewing:
    """Gather a pull request's contributors and code owners. The result has no published requirements."""
    code = repository.code(pull)
    return Reviewing(
        pull=pull,
        forge=repository.forge,
        diff_digest="",
        contributors=code.contributors(),
        reviews=tuple(reviews),
        published={},
        codeowners=code.codeowners() if policy.uses_codeowners else "",
        directory=repository.directory,
    )
