"""Which of the policy's stacks a change affects."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from functools import cache, cached_property
from pathlib import Path

from msgspec.structs import replace

from gate.app.plans.folders import TERRAGRUNT_FILE
from gate.app.plans.references import References, above
from gate.app.plans.roots import NO_STACKS
from gate.app.plans.signs import is_sample
from gate.decision.globs import file_matches
from gate.model.policy import StackSettings
from gate.model.review import Diff
from gate.plan.source import SUFFIXES

_VARIABLES = (".tfvars", ".tfvars.json")
# In a repository that is one root module, these are in the stack's folder and are still no part of it.
_ABOUT_THE_REPOSITORY = ("**/*.md", ".gate", ".github", ".gitlab", ".gitlab-ci.yml")


def is_code(path: str) -> bool:
    name = posixpath.basename(path)
    return name.endswith((*SUFFIXES, *_VARIABLES)) or name in (TERRAGRUNT_FILE, ".terraform.lock.hcl")


def is_loaded_by_itself(file: str) -> bool:
    """Says whether Terraform reads a file of variables without -var-file, if it lies in the root module."""
    stem = posixpath.basename(file).removesuffix(".json")
    return stem == "terraform.tfvars" or stem.endswith(".auto.tfvars")


def replanned(before: Mapping[str, StackSettings], after: Mapping[str, StackSettings]) -> set[str]:
    """Names the stacks that an edit of the policy adds, or has planned in another way."""
    return {
        name for name, stack in after.items() if name not in before or replace(before[name], paths=stack.paths) != stack
    }


def with_dropped(
    root: Path, before: Mapping[str, StackSettings], after: Mapping[str, StackSettings], diff: Diff | None
) -> dict[str, StackSettings]:
    """Adds to a pull request's stacks those that its policy lacks, if it changes them and leaves their files there.

    Its policy may take them off the list, or may be older than their entries.
    """
    if not diff or diff.blind or not diff.complete:
        return dict(after)
    deleted, files_in = diff.paths - {file.path for file in diff.files if file.content_id}, References(root).files_in
    dropped = {
        name: stack
        for name, stack in before.items()
        if name not in after and deleted.isdisjoint(_given_files(stack))
        if any(file.endswith((*SUFFIXES, TERRAGRUNT_FILE)) for file in {*files_in(stack.folder)} - deleted)
    }
    changed = Reach(root, {**dropped, **after}).expected(diff.paths) if dropped else []
    return {name: dropped[name] for name in changed if name in dropped} | dict(after)


class Reach:
    """The files on which each stack's plan depends, as far as the policy and the checkout tell."""

    def __init__(
        self,
        root: Path,
        stacks: Mapping[str, StackSettings],
        newer: Mapping[str, Callable[[], bytes | None]] | None = None,
    ) -> None:
        self._stacks, self._references = stacks, References(root, newer)
        self._referred = cache(lambda name: self._references.of(stacks[name].folder, self._given[name]))
        self._has_code = cache(lambda folder: any(map(is_code, self._references.files_in(folder))))
        self._has_backend = cache(self._references.has_backend)
        self._folders = {stack.folder for stack in stacks.values()}
        self._with_var_files = {stack.folder for stack in stacks.values() if stack.var_files}
        self._given = {name: _given_files(stack) for name, stack in stacks.items()}
        self._given_to_some = {
            file for files in self._given.values() for file in files if not is_loaded_by_itself(file)
        }

    def affected(self, paths: Collection[str]) -> list[str]:
        """Names the stacks whose plans these changed files could change."""
        return list(self.files_by_stack(paths))

    def files_by_stack(self, paths: Collection[str]) -> dict[str, set[str]]:
        """Gives each affected stack the files that affect it."""
        return self._fitting(paths, self._could_affect)

    def expected(self, paths: Collection[str]) -> list[str]:
        """Names those of the affected stacks that any pipeline must plan, however it chooses them."""
        return list(self._fitting(paths, self._claims))

    def claimed(self, paths: Collection[str]) -> set[str]:
        return set().union(*self._fitting(paths, self._claims).values())

    def unclaimed(self, diff: Diff) -> list[str]:
        """Lists the changed code that belongs to none of the stacks, as a new stack's does."""
        code = {file.path for file in diff.files if file.content_id and is_code(file.path)}
        deployed = {path for path in code if not any(map(NO_STACKS.fullmatch, path.split("/")[:-1]))}
        # Only the stacks' code can show that nothing calls a module or an example.
        left = (deployed if all(map(self._has_code, self._folders)) else code) - self.claimed(code)
        patterns = {pattern for stack in self._stacks.values() for pattern in stack.paths}
        return sorted(left | {path for path in deployed if self._is_apart(path) and not file_matches(path, patterns)})

    def _is_apart(self, path: str) -> bool:
        """The code is another stack's, even if it lies in a listed one's folder or in one that this mentions."""
        folder, references = above(path)[0], self._references
        if path.endswith(_VARIABLES) and not is_loaded_by_itself(path):
            holder = next((folder for folder in above(path) if folder in self._folders), "")
            is_unused = path not in self._given_to_some and self._places.isdisjoint((path, folder))
            return holder in self._with_var_files and is_unused and not is_sample(path, holder)
        if folder in self._folders or path in self._given_to_some:
            return False
        # What the checkout lacks cannot be ruled out.
        is_root = path not in references.files_in(folder) or self._has_backend(folder)
        return references.is_unit(folder) or (is_root and self._places.isdisjoint((path, folder)))

    @cached_property
    def _places(self) -> set[str]:
        return set().union(*(self._referred(name).places for name in self._stacks))

    def _fitting(self, paths: Collection[str], fits: Callable[[str, str], bool]) -> dict[str, set[str]]:
        """For each stack that has any, the paths that its patterns match or that fit it. Only near ones are tried."""
        under, beside, changed = defaultdict(list), defaultdict(list), set(paths)
        for path in paths:
            beside[posixpath.dirname(path) or "."].append(path)
            for place in (path, *above(path)):
                under[place].append(path)
        matching = cache(lambda pattern: {path for path in paths if file_matches(path, [pattern])})
        found = {}
        for name, stack in self._stacks.items():
            referred = self._referred(name)
            places = (stack.folder, *self._given[name], *referred.places)
            near = {path for place in places for path in under.get(place, ())} | (referred.ways & changed)
            near.update(*(beside.get(folder, ()) for folder in referred.searched))
            found[name] = {path for path in near if fits(name, path)}.union(*map(matching, stack.paths))
        return {name: files for name, files in found.items() if files}

    def _could_affect(self, name: str, path: str) -> bool:
        if self._claims(name, path) or self._referred(name).includes(path):
            return True
        return self._holds(name, path) and not file_matches(path, _ABOUT_THE_REPOSITORY)

    def _claims(self, name: str, path: str) -> bool:
        stack, referred = self._stacks[name], self._referred(name)
        if path in self._given[name] or path in referred.ways:
            return True
        # Everything is in the root's folder, and code further down may well be a new stack's.
        is_own = stack.folder != "." or (is_code(path) and "/" not in path)
        if (is_own and self._holds(name, path)) or (is_code(path) and referred.includes(path)):
            return True
        # A mention of a folder around the stack, such as "..", says too little about any one file in it.
        named = referred.places.intersection((path, *above(path))) - {stack.folder, *above(stack.folder)}
        return path in named or (bool(named) and not file_matches(path, _ABOUT_THE_REPOSITORY))

    def _holds(self, name: str, path: str) -> bool:
        """The path is in the stack's folder, and is neither in another stack within it nor given to another alone."""
        own, folders = self._stacks[name].folder, [path, *above(path)]
        if own not in folders or path in self._given_to_some:
            return False
        return not self._has_code(own) or self._folders.isdisjoint(folders[: folders.index(own)])


def _given_files(stack: StackSettings) -> set[str]:
    files = (*stack.var_files, *(entry for entry in stack.backend_config if "=" not in entry))
    return {posixpath.normpath(f"{stack.folder}/{file}") for file in files}
