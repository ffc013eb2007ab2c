"""The files and folders that a root module's code refers to, by a quick look that errs on the side of too many."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path

from gate.app.plans.folders import TERRAGRUNT_FILE, start_of
from gate.plan.source import SUFFIXES

_MOST_CODE_BYTES = 64 << 20
_READ = (*SUFFIXES, ".hcl", ".tfvars", ".tfvars.json")
# A string's text up to its first interpolation, or the text that follows an interpolation and a slash.
_PATH = re.compile(r'(?:(?P<own>path\.(?:module|root|cwd)\s*)?(?P<after>\})/+|")(?P<path>[^"$%{}\n\0]*)(?P<cut>[$%])?')
_TERRAGRUNT_SETTINGS = (".hcl", ".yml", ".yaml", ".json", ".tfvars")


def above(path: str) -> list[str]:
    """Lists the folders that hold a path, from the nearest to the repository's root, which is "."."""
    parts = [] if path == "." else path.split("/")
    return ["/".join(parts[:end]) or "." for end in range(len(parts) - 1, -1, -1)]


class References:
    """Follows local modules, relative paths, links and Terragrunt's includes. All paths are from the root."""

    def __init__(self, root: Path, newer: Mapping[str, Callable[[], bytes | None]] | None = None) -> None:
        """`newer` reads the files of which the checkout may have an older version, or none."""
        self._root, self._newer = root, newer or {}
        self.files_in = cache(self._files_in)
        self._named_in = cache(self._paths_named_in)

    def of(self, folder: str) -> set[str]:
        """Gives the paths that the code in a folder refers to, directly or through others."""
        waiting, found = list(self.files_in(folder)), set()
        if any(posixpath.basename(file) == TERRAGRUNT_FILE for file in waiting):
            # find_in_parent_folders() can name any of them.
            shared = (file for parent in above(folder) for file in self.files_in(parent))
            found = {file for file in shared if file.endswith(_TERRAGRUNT_SETTINGS)}
            waiting += found
        seen = set(waiting)
        while waiting:
            for path in self._targets(waiting.pop(), folder):
                if path not in found and path.partition("/")[0] not in ("..", ""):
                    found.add(path)
                    new = {path, *self.files_in(path)} - seen
                    seen |= new
                    waiting += new
        return found

    def _targets(self, file: str, stack_folder: str) -> Iterator[str]:
        if file.partition("/")[0] != ".." and os.path.lexists(self._root / file):
            real = Path(os.path.relpath(os.path.realpath(self._root / file), self._root.resolve())).as_posix()
            if real != file:
                yield real
        # A module's source is relative to its caller, and a function's argument to the root module.
        near = {posixpath.dirname(file) or ".", stack_folder}
        for path, from_anywhere in self._named_in(file) if file.endswith(_READ) else ():
            starts = near.union(above(stack_folder)) if from_anywhere else near
            yield from (posixpath.normpath(f"{start}/{path}") for start in starts)

    def _paths_named_in(self, file: str) -> set[tuple[str, bool]]:
        """Each path in a file's strings, and whether it follows a folder that only Terragrunt knows."""
        if file in self._newer:
            data = self._newer[file]() or b""
        else:
            data = start_of(self._root / file, _MOST_CODE_BYTES) if (self._root / file).is_file() else b""
        named = set()
        for found in _PATH.finditer(data.decode(errors="replace")):
            path = found["path"].rpartition("/")[0] if found["cut"] else found["path"]
            from_anywhere = bool(found["after"]) and file.endswith(".hcl") and bool(path)
            if found["own"] or from_anywhere or path.startswith(("./", "..")) or re.match(r"\w[\w.-]*/\w", path):
                named.add((path, from_anywhere))
        return named

    def _files_in(self, folder: str) -> list[str]:
        names = os.listdir(self._root / folder) if os.path.isdir(self._root / folder) else []  # noqa: PTH112, PTH208
        newer = (file for file in self._newer if above(file)[0] == folder)
        return sorted({*(posixpath.normpath(f"{folder}/{name}") for name in names), *newer})
