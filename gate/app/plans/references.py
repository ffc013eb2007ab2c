"""The files and folders that a root module's code refers to, by a quick look that errs on the side of too many."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from gate.app.plans.folders import TERRAGRUNT_FILE, start_of
from gate.app.plans.signs import has_backend
from gate.plan.source import SUFFIXES

_MOST_CODE_BYTES = 64 << 20
# A link that leads into itself gives ever longer paths.
_DEEPEST = 64
_READ = (*SUFFIXES, ".hcl", ".tfvars", ".tfvars.json", ".tftpl", ".tpl")
# A string's text up to its first interpolation or wildcard, or the text that follows an interpolation and a slash.
_PATH = re.compile(
    r'(?:(?P<own>path\.(?:module|root|cwd)\s*)?(?P<after>\}|%[sv])/+|(?P<sought>find_in_parent_folders\(\s*)?")'
    r'(?P<path>[^"$%{}*?\[\n\0]*)(?=(?P<cut>[$%{*?\[])?)'
)
_CLIMBS = re.compile(r"dirname\([\s\w(]*path\.(module|root|cwd)")
_TERRAGRUNT_SETTINGS = (".hcl", ".yml", ".yaml", ".json", ".tfvars")
# Terragrunt's shared settings cannot include others, so only a unit has this block.
INCLUDES = re.compile(r'(?m)^\s*include\s*("[^"]*"\s*)?\{')


def above(path: str) -> list[str]:
    """Lists the folders that hold a path, from the nearest to the repository's root, which is "."."""
    parts = [] if path == "." else path.split("/")
    return ["/".join(parts[:end]) or "." for end in range(len(parts) - 1, -1, -1)]


class Referred(NamedTuple):
    """What one stack's code leads to."""

    # Files, and folders with all that is in them.
    places: set[str]
    # The folders on the way there. A change lists one of these only if it is a link or a git submodule.
    ways: set[str]
    # The folders in which Terragrunt may look for settings, even if it finds none.
    searched: set[str]

    def includes(self, path: str) -> bool:
        folders = above(path)
        is_setting = path.endswith(_TERRAGRUNT_SETTINGS) and folders[0] in self.searched
        return is_setting or path in self.ways or not self.places.isdisjoint((path, *folders))


class References:
    """Follows local modules, relative paths, links and Terragrunt's includes. All paths are from the root."""

    def __init__(self, root: Path, newer: Mapping[str, Callable[[], bytes | None]] | None = None) -> None:
        """`newer` reads the files of which the checkout may have an older version, or none."""
        self._root, self._newer = root, newer or {}
        self._newer_in = defaultdict(list)
        for file in self._newer:
            self._newer_in[above(file)[0]].append(file)
        self.files_in = cache(self._files_in)
        self._named_in = cache(self._paths_named_in)
        self._links_under = cache(self._find_links_under)
        self._is_link = cache(lambda path: os.path.islink(root / path))  # noqa: PTH114
        self._climbs = cache(lambda folder: any(_CLIMBS.search(text) for _, text in self._code_in(folder)))

    def of(self, folder: str, given: Collection[str] = ()) -> Referred:
        """Gives what the code in a folder and the files that it is given refer to, directly or through others."""
        searched = set(above(folder)) if self._unit_file(folder) else set()
        settings = (file for parent in searched for file in self.files_in(parent))
        seen = {folder, *given, *self.files_in(folder)}
        seen.update(file for file in settings if file.endswith(_TERRAGRUNT_SETTINGS))
        waiting, found = list(seen), set()
        while waiting:
            for path in self._targets(waiting.pop(), folder):
                if path not in found and _is_inside(path):
                    found.add(path)
                    new = {path, *self.files_in(path), *self._links_under(path)} - seen
                    seen |= new
                    waiting += new
        ways = {way for path in (folder, *given, *found) for way in above(path)}
        return Referred(found, ways | {folder}, searched)

    def is_unit(self, folder: str) -> bool:
        """Says whether a folder is a Terragrunt unit, and not the place of several units' settings."""
        file = self._unit_file(folder)
        return file is not None and bool(INCLUDES.search(self._text(file)))

    def has_backend(self, folder: str) -> bool:
        return any(has_backend(file, text) for file, text in self._code_in(folder))

    def _unit_file(self, folder: str) -> str | None:
        file = posixpath.normpath(f"{folder}/{TERRAGRUNT_FILE}")
        return file if file in self.files_in(folder) else None

    def _targets(self, file: str, stack_folder: str) -> Iterator[str]:
        if not _is_inside(file):
            return
        # One link at a time, because a change may edit any link of a chain.
        if link := next(filter(self._is_link, reversed((file, *above(file)[:-1]))), None):
            target = (self._root.resolve() / link).parent / (self._root / link).readlink()
            yield Path(os.path.relpath(f"{target}{file[len(link) :]}", self._root.resolve())).as_posix()
        if not file.endswith(_READ):
            return
        # A module's source is relative to its caller, and a function's argument to the root module.
        near = {above(file)[0], stack_folder}
        for path, from_anywhere in self._named_in(file):
            starts = near.union(*map(above, near)) if from_anywhere else near
            yield from (posixpath.normpath(f"{start}/{path}") for start in starts)

    def _paths_named_in(self, file: str) -> set[tuple[str, bool]]:
        """Each path in a file's strings, and whether it may start from any folder above."""
        climbs = file.endswith(".hcl") or self._climbs(above(file)[0])
        named = set()
        for found in _PATH.finditer(self._text(file).replace("\\\\", "/")):
            path = found["path"].rpartition("/")[0] if found["cut"] else found["path"]
            from_anywhere = bool(path and (found["sought"] or (found["after"] and climbs)))
            # "policies/*.json" names a folder, but "logs/${var.name}" is as likely to be a name.
            is_path = re.match(r"\.\.|\./|[\w.][\w. -]*/[\w*]", f"{path}/*" if found["cut"] == "*" else path)
            if found["own"] or from_anywhere or is_path:
                named.add((path, from_anywhere))
        return named

    def _code_in(self, folder: str) -> Iterator[tuple[str, str]]:
        return ((file, self._text(file)) for file in self.files_in(folder) if file.endswith(SUFFIXES))

    def _text(self, file: str) -> str:
        if file in self._newer:
            data = self._newer[file]() or b""
        else:
            # Unlike Path's, this takes a string that is too long to be a file's name.
            is_file = os.path.isfile(self._root / file)  # noqa: PTH113
            data = start_of(self._root / file, _MOST_CODE_BYTES) if is_file else b""
        return data.decode("utf-8-sig", errors="replace")

    def _files_in(self, folder: str) -> list[str]:
        names = os.listdir(self._root / folder) if os.path.isdir(self._root / folder) else []  # noqa: PTH112, PTH208
        return sorted({*(posixpath.normpath(f"{folder}/{name}") for name in names), *self._newer_in.get(folder, ())})

    def _find_links_under(self, folder: str) -> list[str]:
        # Hidden folders, such as .terraform, keep copies of things.
        inside = [path for path in self.files_in(folder) if not posixpath.basename(path).startswith(".")]
        return [link for path in inside for link in ([path] if self._is_link(path) else self._links_under(path))]


def _is_inside(path: str) -> bool:
    return path.partition("/")[0] not in ("..", "") and path.count("/") < _DEEPEST
