"""CODEOWNERS, in GitHub's and GitLab's dialects."""

import re
from collections.abc import Collection, Iterable
from functools import cache
from typing import NamedTuple

from gate.decision.globs import pattern_matches
from gate.model.policy import ROLE_NAMES, Permission
from gate.model.review import ForgeName

_OWNER = re.compile(r"@@?[\w.-]+(/[\w.-]+)*|[^@\s]+@[^@\s]+")
_SECTION = re.compile(r"(\^)?\[([^\]]+)\](?:\[\d+\])?(\s.*)?")

Owners = tuple[str, ...]


class _Entry(NamedTuple):
    pattern: str
    owners: Owners
    excludes: bool


def code_owners(codeowners: str, file: str, forge: ForgeName) -> list[Owners]:
    """Return a file's owners, as one set for each section that owns it. In a section the last matching line wins."""
    found = []
    for entries in _sections(codeowners, forge):
        matching = [entry for entry in entries if _matches(entry.pattern, file, forge)]
        if matching and matching[-1].owners and not any(entry.excludes for entry in matching):
            found.append(tuple(sorted(matching[-1].owners)))
    return list(dict.fromkeys(found))


def accounts_among(owners: Iterable[str]) -> list[str]:
    """Return the logins and teams that are named as owners, without their `@`."""
    return [owner[1:] for owner in owners if owner.startswith("@") and not owner.startswith("@@")]


def roles_among(owners: Collection[str]) -> tuple[Permission, ...]:
    """Return the roles that are named as owners, lowest first."""
    named = {owner.lower().removesuffix("s") for owner in owners}
    return tuple(role for role, name in ROLE_NAMES.items() if f"@@{name.lower()}" in named)


def dialect_of(codeowners: str) -> ForgeName:
    """Return the forge that a file is written for, where none is at hand. Only GitLab has sections and roles."""
    lines = list(map(_without_comment, codeowners.splitlines()))
    return "gitlab" if any(_SECTION.fullmatch(line) or roles_among(line.split()) for line in lines) else "github"


def _without_comment(line: str) -> str:
    return re.sub(r"(^|\s)#.*", "", line).strip()


def _matches(pattern: str, file: str, forge: ForgeName) -> bool:
    if forge != "gitlab":
        pattern = re.sub(r"[\[\]]", r"\\\g<0>", pattern)
    elif not pattern.startswith("/"):
        pattern = f"**/{pattern}"
    # Unlike .gitignore, `docs/*` stops at one level, and on GitLab only a closing slash takes in a folder.
    if pattern.endswith("/*") or (forge == "gitlab" and not pattern.endswith(("/", "**"))):
        return pattern_matches(pattern + "\0", file + "\0")
    return pattern_matches(pattern, file)


@cache
def _sections(codeowners: str, forge: ForgeName) -> list[list[_Entry]]:
    sections: dict[str, list[_Entry]] = {}
    entries, defaults = sections.setdefault("", []), list[str]()
    required = {""}
    for line in map(_without_comment, codeowners.splitlines()):
        if forge == "gitlab" and (header := _SECTION.fullmatch(line)):
            entries = sections.setdefault(header[2].lower(), [])
            # An optional section asks for nobody's approval, unless another heading of the same name does.
            required.update(() if header[1] else [header[2].lower()])
            defaults = (header[3] or "").split()
        elif words := re.findall(r"(?:\\.|\S)+", line):
            owners = tuple(filter(_OWNER.fullmatch, words[1:] or defaults))
            excludes = words[0].startswith("!")
            # GitHub skips a line that it cannot read, and GitLab only the word.
            if forge == "gitlab" or (len(owners) == len(words[1:]) and not excludes and not roles_among(owners)):
                entries.append(_Entry(words[0].removeprefix("!"), owners, excludes))
    return [entries for name, entries in sections.items() if name in required]
