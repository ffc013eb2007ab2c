"""What is on disk around one stack's code: its files of variables, and the files that other stacks use too."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

from gate.app.workspace import absolute, files_under, read_required
from gate.fix.draft import Files
from gate.model.errors import GateError
from gate.plan.hcl import UnreadableError, read_body
from gate.plan.source import SUFFIXES, holds_code

_VARIABLES = (".tfvars", ".tfvars.json")
_AUTOMATIC = ("terraform.tfvars", "terraform.tfvars.json")
# Terragrunt starts a source with a function that gives some folder above, such as the repository's root.
_LOCAL_SOURCE = re.compile(r'\bsource"?\s*[=:]\s*"(?:(\.\.?/[^"$]*)|\$\{[^\n]*?\}/+([^"$]*))"')
# A path that may leave its folder, up to the first part that is not written out.
_OUTWARD_PATH = re.compile(r'"(?:\$\{path\.\w+\}/)?((?:\./)?\.\./[^"$%*\n]*)')


class StackFiles:
    """The files of the stack in `folder`. `var_files` are those that the plan was given with -var-file."""

    def __init__(self, folder: Path, repository: Path, var_files: Sequence[Path] = ()) -> None:
        self._folder, self._repository = folder.resolve(), repository.resolve()
        # As with `terraform -chdir`, a path may also start from the stack's folder.
        self._given = [absolute(file if file.exists() else self._folder / file) for file in var_files]
        self._given = [file.parent.resolve() / file.name for file in self._given]
        self._used_by_others = cache(self._find_others)

    def files(self) -> Files:
        """Read the files of variables, and return what a fix needs to know."""
        listed = {self.name(file): _text(file) for file in self._listed}
        for file, text in listed.items():
            try:
                read_body(file, text)
            except UnreadableError as error:
                raise GateError(f"{file} cannot be read: {error}. Mend it, and plan again.") from None
        unlisted = {} if self._given else {self.name(file): _text(file) for file in self._others}
        return Files(listed, unlisted, cache(self._why_locked))

    def name(self, file: Path) -> str:
        """Return a file's name as a Location has it."""
        start = self._repository if file.is_relative_to(self._repository) else self._folder
        return Path(os.path.relpath(file, start)).as_posix()

    def path(self, name: str) -> Path:
        """Return the file that a Location names."""
        from_repository = self._folder.is_relative_to(self._repository) and not name.startswith("../")
        return absolute((self._repository if from_repository else self._folder) / name)

    @cached_property
    def _listed(self) -> list[Path]:
        """The files of variables in the order in which Terraform reads them."""
        automatic = sorted(file for file in self._folder.iterdir() if _is_automatic(file) and file.is_file())
        in_order = [*sorted(automatic, key=lambda file: file.name not in _AUTOMATIC), *self._given]
        return list(reversed(dict.fromkeys(reversed(in_order))))

    @cached_property
    def _others(self) -> list[Path]:
        """The files of variables in or near the stack's folder that the plan is not known to have used."""
        near = [file for given in self._given if given.parent.is_dir() for file in given.parent.iterdir()]
        found = (file for file in {*files_under(self._folder), *near} if file.name.endswith(_VARIABLES))
        return sorted(
            file
            for file in found
            if file not in self._listed and file.is_file() and not re.search("example|sample", file.name)
            if file.parent == self._folder or not holds_code(file.parent)
        )

    @cached_property
    def _other_workspace(self) -> Path | None:
        """A file of variables that is an alternative to another, and so makes another stack of the same code."""
        names = {
            file: set(re.findall(r'(?m)^\s*"?([\w-]+)"?\s*[=:]', _text(file))) for file in (*self._given, *self._others)
        }
        rivals = self._given or self._others
        return next(
            (file for file in self._others for rival in rivals if file != rival and names[file] & names[rival]), None
        )

    def _why_locked(self, name: str) -> str | None:
        file = self.path(name)
        real = file.resolve()
        inside = real.is_relative_to(self._repository) or real.is_relative_to(self._folder) or file in self._given
        # Outside a checkout, a module beside the stack is still the user's own.
        in_checkout = self._folder.is_relative_to(self._repository) and (self._repository / ".git").exists()
        if not inside and (in_checkout or not real.name.endswith(SUFFIXES)):
            return "is outside the repository"
        if {".terraform", ".terragrunt-cache", ".git"}.intersection(real.parts[-len(Path(name).parts) - 3 :]):
            return "is a downloaded copy"
        top = self._repository if self._folder.is_relative_to(self._repository) else self._folder
        stacks = self._used_by_others(Path(os.path.commonpath([top, real])) if real.name.endswith(SUFFIXES) else top)
        # Nothing says which stacks are planned with a file such as ../common.tfvars.
        is_common = file in self._given and not file.is_relative_to(self._folder) and self._folder.name not in name
        if is_common and stacks and not self._other_workspace:
            return f"the stack {self.name(min(stacks))} may use too"
        if file in self._given[-1:]:
            return None
        if self._has_workspaces:
            return "serves several workspaces, as the code's use of terraform.workspace shows"
        if self._other_workspace:
            return f"also serves the stack that is planned with {self.name(self._other_workspace)}"
        others = (stack for stack, used in stacks.items() if real in used or _reads(used, real, self._folder))
        return f"the stack {self.name(other)} uses too" if (other := next(others, None)) else None

    @cached_property
    def _has_workspaces(self) -> bool:
        files = (file for file in self._folder.iterdir() if file.name.endswith(SUFFIXES) and file.is_file())
        return any(re.search(rb"(?m)^[^#\n]*\bterraform\.workspace\b", file.read_bytes()) for file in files)

    def _find_others(self, top: Path) -> dict[Path, set[Path]]:
        """For each other stack under a folder, the folders of its modules and the files that it links to."""
        calls: dict[Path, set[Path]] = defaultdict(set)
        for file in files_under(top):
            if file.name.endswith((*SUFFIXES, *_VARIABLES, "terragrunt.hcl")) and file.is_file():
                for relative, from_above in _LOCAL_SOURCE.findall(file.read_bytes().decode(errors="replace")):
                    starts = [file.parent] if relative else file.parents
                    calls[file.parent].update((start / (relative or from_above)).resolve() for start in starts)
                calls[file.parent].update([file.resolve()] if file.is_symlink() else [])
        called = {module for modules in calls.values() for module in modules}
        found = {}
        for stack in sorted(calls.keys() - called - {self._folder}):
            # A module's examples call it without being anyone's stack.
            if "examples" not in stack.relative_to(top).parts:
                used = [stack]
                for module in used:
                    used += calls.get(module, set()).difference(used)
                found[stack] = set(used if holds_code(stack) else used[1:])
        return {stack: used for stack, used in found.items() if used}


def _reads(used: set[Path], file: Path, own: Path) -> bool:
    """Return whether another stack, whose code is in these folders, may read a file."""
    if file.name.endswith((*SUFFIXES, *_VARIABLES)):
        return file.parent in used
    if next((folder for folder in file.parents if folder == own or holds_code(folder)), None) in used:
        return True
    codes = (code for folder in used if folder.is_dir() for code in folder.iterdir() if code.name.endswith(SUFFIXES))
    for code in filter(Path.is_file, codes):
        text = _LOCAL_SOURCE.sub("", code.read_bytes().decode(errors="replace"))
        if any(str(file).startswith(str((code.parent / path).resolve())) for path in _OUTWARD_PATH.findall(text)):
            return True
    return False


def _is_automatic(file: Path) -> bool:
    return file.name in _AUTOMATIC or file.name.endswith(tuple(f".auto{suffix}" for suffix in _VARIABLES))


def _text(file: Path) -> str:
    return read_required(file, "Check the path of --var-file.").decode("utf-8-sig", errors="replace")
