"""What the readers of both forges' settings share. Most settings are shown only to some tokens."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Protocol

from msgspec import Struct

from gate.forge.interface import ForgeError, RefusedError
from gate.model.policy import Permission


class HiddenError(ForgeError):
    """The token may not see a setting, which says nothing about the setting. `remedy` says which token may."""

    def __init__(self, what: str, needs: str) -> None:
        super().__init__(f"this token may not read {what}")
        self.remedy = f"Run this with {needs}."


@contextmanager
def shown_to(needs: str, what: str) -> Iterator[None]:
    """Turn a refusal in the block into a HiddenError."""
    try:
        yield
    except RefusedError:
        raise HiddenError(what, needs) from None


class Variable(Struct, frozen=True, kw_only=True):
    """A variable or a secret that the forge gives to jobs. Its repr shows no value."""

    name: str
    # None where the forge shows it to nobody.
    value: str | None = None
    masked: bool = True
    protected: bool = False
    is_file: bool = False

    def __repr__(self) -> str:
        return self.name


def first_found(name: str, places: Iterable[Callable[[], Iterable[Variable]]]) -> Variable | None:
    """Return the variable from the first place that has it. If none does and one is hidden, raise HiddenError."""
    hidden = None
    for place in places:
        try:
            if found := next((variable for variable in place() if variable.name == name), None):
                return found
        except HiddenError as error:
            hidden = hidden or error
    if hidden:
        raise hidden
    return None


class Settings(Protocol):
    """The settings that are read alike on every forge."""

    @property
    def default_branch(self) -> str: ...

    @property
    def has_issues(self) -> bool: ...

    def file(self, path: str, commit: str, most: int | None = None) -> bytes | None:
        """Return a file of the repository, or None if the commit has no such file."""

    def people(self) -> dict[str, Permission | None]:
        """Return each person with access, by login in lower case. None stands for less than write access."""
