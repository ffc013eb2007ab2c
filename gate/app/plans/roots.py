"""Finds the root modules in a folder that have no plan."""

import os
import re
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from gate.app.plans.declared import blocks_in
from gate.app.plans.folders import TERRAGRUNT_FILE, is_stack, own_words, start_of, walk
from gate.app.plans.locate import StackPlan
from gate.app.plans.read import read_plan_file, reading
from gate.app.plans.signs import has_backend, has_provider
from gate.app.workspace import absolute
from gate.model.errors import GateError
from gate.plan.source import SUFFIXES

_LOCK_FILE = ".terraform.lock.hcl"
_MOST_CODE_BYTES = 1 << 20
_SKIPPED = re.compile(r"(?m)^skip\s*=\s*true")
_LOCAL_SOURCE = re.compile(r'\bsource"?\s*[=:]\s*"(?:\$\{get_terragrunt_dir\(\)\}/)?(\.\.?(?:/[^"\0]*)?)"')
NO_STACKS = re.compile(r"examples?|tests|fixtures?|testdata|_?modules|wrappers")
_TEST_SUFFIXES = (".tftest.hcl", ".tofutest.hcl", "_test.go")
_ENVIRONMENTS = {"production": "prod", "prd": "prod", "stage": "staging", "stg": "staging", "development": "dev"}
_ENVIRONMENTS |= {name: name for name in ("prod", "staging", "dev", "test", "qa", "uat", "sandbox")}


class _Root(NamedTuple):
    folder: Path
    # Its path from the folder that was given.
    parts: tuple[str, ...]
    code_files: list[Path]
    has_backend: bool


def unplanned_roots(given: Sequence[Path], planned: Sequence[StackPlan]) -> list[str]:
    """Names the root modules under the given folders that have no plan."""
    if not planned:
        return []
    roots = {
        Path(os.path.relpath(absolute(root.folder), planned[0].root)).as_posix(): root
        for top in given
        if top.is_dir()
        for root in _roots_under(top)
    }
    homes = [_home(stack_plan) for stack_plan in planned]
    left = {name for name, root in roots.items() if root.folder.resolve() not in homes}
    apart = [stack_plan for stack_plan, home in zip(planned, homes, strict=True) if home is None]
    candidates = [_candidates(stack_plan, roots) for stack_plan in apart] if left else []
    # Plans that could be of the same roots stand for them all only if there are enough to go round.
    for names, plans in sorted(Counter(candidates).items(), key=lambda group: (len(group[0]), sorted(group[0]))):
        if len(names & left) <= plans:
            left -= names
    return sorted(left)


def _home(stack_plan: StackPlan) -> Path | None:
    """The folder in which the plan was made, unless it is kept apart from its code."""
    folders = (stack_plan.source, stack_plan.root / stack_plan.stack, stack_plan.plan.parent)
    return next((folder.resolve() for folder in folders if folder and is_stack(folder)), None)


def _candidates(stack_plan: StackPlan, roots: dict[str, _Root]) -> frozenset[str]:
    """The roots that a plan could be of: their code has its blocks, and their names are the most like its own."""
    blocks, words = _planned_blocks(stack_plan.plan), _name_words(stack_plan.stack)
    environments = words & _ENVIRONMENTS.keys()
    likeness = {}
    for name, root in roots.items():
        declared, root_words = blocks_in(root.code_files), _name_words(name)
        elsewhere = environments and root_words & _ENVIRONMENTS.keys() and not environments & root_words
        if not elsewhere and (not declared or blocks <= declared):
            is_named = _name_words(root.folder.name) <= words
            likeness[name] = (len(words & root_words), is_named, -len(root_words - words) if is_named else 0)
    best = max(likeness.values(), default=None)
    return frozenset(name for name in likeness if likeness[name] == best)


def _name_words(name: str) -> set[str]:
    return {_ENVIRONMENTS.get(word, word) for word in own_words(name)}


def _planned_blocks(file: Path) -> set[str]:
    """Empty for a pipe, which can be read only once, and for a broken plan, which is refused later."""
    if not file.is_file():
        return set()
    try:
        with reading(file):
            plan = read_plan_file(file)
    except GateError:
        return set()
    resources = {f"{block.type}.{block.name}" for block in plan.configuration if not block.calls}
    return resources | {f"module.{calls[0]}" for calls in plan.module_sources}


def _roots_under(top: Path) -> list[_Root]:
    listing = dict(walk(top))
    units = {folder for folder, files in listing.items() if folder / TERRAGRUNT_FILE in files}
    above_units = {parent for unit in units for parent in unit.parents}
    roots, called = [], set()
    for folder, files in listing.items():
        code_files = [file for file in files if file.name.endswith(SUFFIXES)]
        texts = {file: _text_of(file) for file in files if file in code_files or file.name == TERRAGRUNT_FILE}
        code = "\n".join(texts.values())
        called |= {(folder / source).resolve() for source in _LOCAL_SOURCE.findall(code)} - {folder.resolve()}
        # A terragrunt.hcl above other units holds their shared settings.
        is_unit = folder in units and folder not in above_units and not _SKIPPED.search(code)
        keeps_state = is_unit or any(has_backend(file.name, texts[file]) for file in code_files)
        was_initialized = code_files and folder / _LOCK_FILE in files
        if keeps_state or was_initialized or any(has_provider(file.name, texts[file]) for file in code_files):
            roots.append(_Root(folder, folder.relative_to(top).parts, [] if is_unit else code_files, keeps_state))
    roots = [root for root in roots if not any(map(NO_STACKS.fullmatch, root.parts))]
    suites = {folder for folder, files in listing.items() if any(file.name.endswith(_TEST_SUFFIXES) for file in files)}
    paths = {root.parts for root in roots}
    return [root for root in roots if root.folder.resolve() not in called and not _is_test_code(root, paths, suites)]


def _is_test_code(root: _Root, paths: Collection[tuple[str, ...]], suites: Collection[Path]) -> bool:
    """A folder named `test` is an environment if it keeps a state, or is laid out like a folder beside it."""
    if "test" not in root.parts or root.has_backend:
        return False
    place = root.parts.index("test")
    above, below = root.parts[:place], root.parts[place + 1 :]
    has_peer = any(path[place:] and path != root.parts and path == (*above, path[place], *below) for path in paths)
    return not has_peer or (root.folder, *root.folder.parents)[len(below)] in suites


def _text_of(file: Path) -> str:
    return start_of(file, _MOST_CODE_BYTES).decode("utf-8-sig", errors="replace")
