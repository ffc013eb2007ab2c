"""Path patterns, as in .gitignore."""

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


def pattern_matches(pattern: str, file: str) -> bool:
    return _spec(pattern).match_file(file)


def file_matches(file: str, patterns: Iterable[str]) -> bool:
    """Return whether a file matches one of a policy's patterns, which start at the repository's root."""
    return any(pattern_matches("/" + pattern.removeprefix("./").lstrip("/"), file) for pattern in patterns)


@cache
def stack_matches(stack: str, patterns: tuple[str, ...]) -> bool:
    # As a file inside the stack, so that `envs/prod/**` takes in `envs/prod` itself.
    return stack in patterns or file_matches(f"{stack}/\0", (pattern for pattern in patterns if pattern != "."))


@cache
def _spec(pattern: str) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines([pattern])
    except ValueError:
        return GitIgnoreSpec.from_lines([])
