"""Which of the policy's stacks a change affects."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from gate.app.plans.folders import TERRAGRUNT_FILE
from gate.app.plans.references import References, above
from gate.app.plans.roots import NO_STACKS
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


class Reach:
    """The files on which each stack's plan depends, as far as the policy and the checkout tell."""

    def __init__(
        self,
        root: Path,
        stacks: Mapping[str, StackSettings],
        newer: Mapping[str, Callable[[], bytes | None]] | None = None,
    ) -> None:
        self._stacks, self._references = stacks, References(root, newer)
        self._referred_to = cache(self._references.of)
        self._has_code = cache(lambda folder: any(map(is_code, self._references.files_in(folder))))
        self._folders = {stack.folder for stack in stacks.values()}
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
        left = sorted(code - self.claimed(code))
        # Only the stacks' code can show that nothing calls a module or an example.
        if all(map(self._has_code, self._folders)):
            return [path for path in left if not any(map(NO_STACKS.fullmatch, path.split("/")[:-1]))]
        return left

    def _fitting(self, paths: Collection[str], fits: Callable[[str, str], bool]) -> dict[str, set[str]]:
        """For each stack that has any, the paths that its patterns match or that fit it. Only near ones are tried."""
        under = defaultdict(list)
        for path in paths:
            for place in (path, *above(path)):
                under[place].append(path)
        matching = cache(lambda pattern: {path for path in paths if file_matches(path, [pattern])})
        found = {}
        for name, stack in self._stacks.items():
            places = (stack.folder, *self._given[name], *self._referred_to(stack.folder))
            near = {path for place in places for path in under.get(place, ())}
            found[name] = {path for path in near if fits(name, path)}.union(*map(matching, stack.paths))
        return {name: files for name, files in found.items() if files}

    def _could_affect(self, name: str, path: str) -> bool:
        if self._claims(name, path) or self._refers_to(name, path):
            return True
        return self._holds(name, path) and not file_matches(path, _ABOUT_THE_REPOSITORY)

    def _claims(self, name: str, path: str) -> bool:
        stack = self._stacks[name]
        if path in self._given[name]:
            return True
        # Everything is in the root's folder, and code further down may well be a new stack's.
        is_own = stack.folder != "." or (is_code(path) and "/" not in path)
        return (is_own and self._holds(name, path)) or (is_code(path) and self._refers_to(name, path))

    def _holds(self, name: str, path: str) -> bool:
        """The path is in the stack's folder, and is neither in another stack within it nor given to another alone."""
        own, folders = self._stacks[name].folder, [path, *above(path)]
        if own not in folders or path in self._given_to_some:
            return False
        return not self._has_code(own) or self._folders.isdisjoint(folders[: folders.index(own)])

    def _refers_to(self, name: str, path: str) -> bool:
        return not self._referred_to(self._stacks[name].folder).isdisjoint((path, *above(path)))


def _given_files(stack: StackSettings) -> set[str]:
    files = (*stack.var_files, *(entry for entry in stack.backend_config if "=" not in entry))
    return {posixpath.normpath(f"{stack.folder}/{file}") for file in files}
