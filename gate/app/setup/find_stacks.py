"""Finds a repository's stacks: its root modules, and the workspaces, variable files and backends of each."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import combinations

import yaml
from msgspec import Struct

from gate.app.plans.affected import is_loaded_by_itself
from gate.app.plans.folders import TERRAGRUNT_FILE
from gate.app.plans.references import INCLUDES, above
from gate.app.plans.signs import has_backend, has_provider, is_sample, path_words
from gate.model.paths import stack_name
from gate.model.policy import StackSettings, Tool
from gate.plan.source import SUFFIXES

_LOCAL_MODULE = re.compile(r'\bsource"?\s*[=:]\s*"(\.\.?/[^"]*)"')
_SOURCE_END = re.compile(r'\bsource\s*=\s*"[^\n]*?\}/+([\w./-]+)"')
_BLANK_BACKEND = re.compile(r'backend\s+"\w+"\s*\{\s*\}')
_UNPLACED_STATE = re.compile(r'backend\s+("(s3|azurerm)"\s*\{((?!\bkey\s*=)[^{}])*|"(?!local|http)\w+"\s*\{\s*)\}')
_NOT_DEPLOYED = {"modules", "_modules", "examples", "fixtures", "testdata", "tests"}
_ENVIRONMENT = re.compile(
    r"(pre|non)?(prod|production|prd)|stag(e|ing)|stg|dev(elop(ment)?)?|test(ing)?|qa|uat|sandbox"
)
# In the path of a variable or backend file, these words do not say which stack it is for.
_FILLER = re.compile(
    r"env(ironment)?s?|(tf)?var(iable)?s?|(tf)?backends?|conf(igs?)?|workspaces?|terraform|tofu|json|hcl|s3|gcs|azurerm"
    r"|remote|state|settings|inputs|values"
)
_SHARED = {"", "common", "shared", "global", "globals", "base", "defaults", "all"}
_NAME = r"""["']?([A-Za-z0-9][\w.-]*)["']?"""
_SELECTED = re.compile(
    rf"(?:workspace\s+(?:select|new)\s+(?:-[\w=-]+\s+)*|TF_WORKSPACE\s*[=:]\s*){_NAME}(?![\w.-]*[$({{])"
)
_COMPARED = re.compile(r'terraform\.workspace\s*[!=]=\s*"([\w.-]+)"')
_LOOKED_UP = re.compile(r"\[terraform\.workspace\]|lookup\([^()]*terraform\.workspace")
_KEY = re.compile(r'(?:^|[{,])\s*"?([\w-]+)"?\s*[=:]', re.MULTILINE)
_VARIABLE = re.compile(r'^(?:([\w-]+)\s*=|\{?\s{0,4}"([\w-]+)"\s*:)', re.MULTILINE)


class FoundStacks(Struct, frozen=True):
    """The stacks of a repository, and what a person should check about them."""

    stacks: dict[str, StackSettings]
    # Folders with code that are neither a stack nor called by one.
    skipped: list[str]
    doubts: list[str]


class _Variant(Struct):
    """The files that one use of a root module is given, from the repository's root."""

    var_files: list[str] = []
    backend_config: list[str] = []


def is_setting_file(path: str) -> bool:
    """Says whether a file may hold variables or a backend's settings."""
    return path.endswith((".tfvars", ".tfvars.json")) or _is_backend_file(path)


def find_stacks(
    texts: Mapping[str, str], existing: Collection[tuple[str, str]], tool: Tool, engine: Tool
) -> FoundStacks:
    """Find the stacks in the texts of a repository's files, by path.

    `existing` has the folder and the name of each workspace with a local state. `engine` plans the stacks that
    are not Terragrunt units.
    """
    code: dict[str, str] = defaultdict(str)
    for path, text in texts.items():
        if path.endswith((*SUFFIXES, TERRAGRUNT_FILE)):
            code[above(path)[0]] += text + "\n"
    units = {above(path)[0] for path in texts if posixpath.basename(path) == TERRAGRUNT_FILE}
    roots, skipped = _roots(code, units, texts)
    given = _files_by_root(texts, roots - units, code.keys())
    stacks = {root: StackSettings(root, tool=tool) for root in roots & units}
    doubts: list[str] = []
    for root in sorted(roots - units):
        workspaces = {name for folder, name in (*existing, *_projects(texts)) if folder == root}
        workspaces |= _named_workspaces(root, code[root], texts, is_only_root=len(roots) == 1)
        found = dict(_stacks_of(root, code[root], given[root], workspaces, texts, engine))
        stacks |= {f"{name}-stack" if name != root and name in code else name: stack for name, stack in found.items()}
        doubts += _doubts(root, code[root], list(found.values()), workspaces)
        used = {file for stack in found.values() for file in (*stack.var_files, *stack.backend_config)}
        if unused := [path for path in given[root] if posixpath.relpath(path, root) not in used]:
            doubts.append(
                f"no stack is given {', '.join(unused)}, for want of a backend file of the same name. Add it."
            )
    return FoundStacks(dict(sorted(stacks.items())), sorted(skipped), doubts)


def _roots(code: Mapping[str, str], units: set[str], texts: Mapping[str, str]) -> tuple[set[str], set[str]]:
    """The root modules, and the other folders that nothing calls."""
    settings = "\n".join(text for path, text in texts.items() if path.endswith(".hcl"))
    keep_state = _folders_with(has_backend, texts)
    called = {stack_name(f"{folder}/{path}") for folder, text in code.items() for path in _LOCAL_MODULE.findall(text)}
    aside = {folder for folder in code if _NOT_DEPLOYED.intersection(folder.split("/"))}
    if not units:
        # Some keep their root modules under modules/.
        kept = {folder for folder in aside - called if _NOT_DEPLOYED.intersection(folder.split("/")) == {"modules"}}
        aside -= kept & keep_state
    # The module of a Terragrunt unit often has an empty backend block, for Terragrunt to fill in.
    sources = {stack_name(path) for path in _SOURCE_END.findall(settings)}
    sources |= {stack_name(path).lstrip("./") for path in _LOCAL_MODULE.findall(settings)}
    blank = {folder for folder in code.keys() - units if _BLANK_BACKEND.search(code[folder])} if units else set()
    aside |= {folder for folder in blank if any(f"/{folder}".endswith(f"/{end}") for end in sources)}
    plain = code.keys() - aside - units
    # A terragrunt.hcl above other units is their shared configuration, unless it includes one itself.
    roots = (
        units
        - aside
        - {parent for unit in units for parent in above(unit) if not INCLUDES.search(code.get(parent, ""))}
    )
    # Whatever keeps state is a stack, even if an example calls it.
    roots |= plain & keep_state
    roots |= set() if units else (plain - called) & _folders_with(has_provider, texts)
    roots = roots or plain - called or plain
    return roots, plain - roots - called


def _folders_with(sign: Callable[[str, str], bool], texts: Mapping[str, str]) -> set[str]:
    return {above(path)[0] for path, text in texts.items() if path.endswith(SUFFIXES) and sign(path, text)}


def _is_backend_file(path: str) -> bool:
    is_named = path.endswith((".hcl", ".conf", ".config", ".tfvars")) and {"backend", "backends"} & {*path_words(path)}
    return path.endswith(".tfbackend") or (bool(is_named) and not path.endswith((TERRAGRUNT_FILE, ".lock.hcl")))


def _files_by_root(texts: Mapping[str, str], roots: set[str], with_code: Collection[str]) -> dict[str, list[str]]:
    """A file is for the root module that holds it, or else for the one that its path names, or else for all near it."""
    given: dict[str, list[str]] = defaultdict(list)
    for path in filter(is_setting_file, texts):
        if _NOT_DEPLOYED.intersection(above(path)[0].split("/")):
            continue
        holder = next((folder for folder in above(path) if folder in with_code), None)
        if holder is None:
            named = [root for root in roots if {*path_words(posixpath.basename(root))} <= {*path_words(path)}]
            # As in environments/prod.tfvars, beside the folders of the root modules.
            near = next((found for top in above(path) if (found := [r for r in roots if top in above(r)])), [])
            for root in [root for root in near if root in named] or near:
                given[root].append(path)
        elif holder in roots and not (holder == above(path)[0] and is_loaded_by_itself(path)):
            given[holder].append(path)
    return {root: [path for path in given[root] if not is_sample(path, root)] for root in roots}


def _label(path: str, root: str) -> str:
    """What a file's path says about its stack: prod, for envs/prod.tfvars and for prod/backend.hcl."""
    own = posixpath.relpath(path, root)
    outside = set(path_words(root)) if own.startswith("..") else set()
    # The words keep their case and what joins them, because a workspace may have the same name.
    words = re.findall(r"([^\W_]+)([_-]?)", own)
    kept = [
        word + (joint or "-") for word, joint in words if not _FILLER.fullmatch(word) and word.lower() not in outside
    ]
    return "".join(dict.fromkeys(kept))[:-1]


def _whole(path: str, files: Sequence[str], root: str, texts: Mapping[str, str]) -> str:
    """The file's folder, if that is one stack's, as with prod/network.tfvars and prod/sizes.tfvars. Else the file."""
    folder = above(path)[0]
    beside = [file for file in files if above(file)[0] == folder]
    variables = [_variables([file], texts) for file in beside]
    add_up = not any(first & second for first, second in combinations(variables, 2))
    return folder if add_up and _is_environment(_label(folder, root)) else path


def _is_environment(label: str) -> bool:
    return any(map(_ENVIRONMENT.fullmatch, path_words(label)))


def _projects(texts: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """The folder and the workspace of each project that Atlantis is told of."""
    try:
        for project in yaml.safe_load(texts.get("atlantis.yaml", "projects: []"))["projects"]:
            if "workspace" in project:
                yield stack_name(project["dir"]), str(project["workspace"])
    except (yaml.YAMLError, TypeError, KeyError, AttributeError):
        return


def _named_workspaces(root: str, code: str, texts: Mapping[str, str], *, is_only_root: bool) -> set[str]:
    """The workspaces that a root module's code names, or that a script or a pipeline selects for it."""
    names = set(_COMPARED.findall(code)) - {"default"}
    if _LOOKED_UP.search(code):
        names |= {key for key in _KEY.findall(code) if _ENVIRONMENT.fullmatch(key)}
    for path, text in texts.items():
        if is_only_root or above(path)[0] == root or ("terraform.workspace" in code and root in text):
            names.update(_SELECTED.findall(text))
    return names


def _stacks_of(
    root: str, code: str, files: Sequence[str], workspaces: set[str], texts: Mapping[str, str], tool: Tool
) -> Iterator[tuple[str, StackSettings]]:
    labelled: dict[str, _Variant] = defaultdict(_Variant)
    for path in files:
        variant = labelled[_label(_whole(path, files, root, texts), root)]
        (variant.backend_config if _is_backend_file(path) else variant.var_files).append(path)
    reads_workspace = "terraform.workspace" in code
    labels = _alternatives(labelled, texts) | workspaces
    if reads_workspace and not labels:
        labels = labelled.keys() - _SHARED
    shared = [variant for label, variant in labelled.items() if label not in labels]

    def settings(own: _Variant, workspace: str | None) -> StackSettings:
        variables = (posixpath.relpath(path, root) for variant in (*shared, own) for path in variant.var_files)
        backend = (posixpath.relpath(path, root) for variant in (*shared, own) for path in variant.backend_config)
        return StackSettings(root, workspace, tuple(variables), tuple(backend), tool=tool)

    if not labels or (len(labels) == 1 and not workspaces and not reads_workspace):
        yield root, settings(labelled[labels.pop()] if labels else _Variant(), None)
        return
    has_backends = any(labelled[label].backend_config for label in labels)
    for label in sorted(labels):
        own = labelled[label]
        # Without a backend file of its own among those that have one, it has no state to plan against.
        if own.backend_config or not has_backends or any(variant.backend_config for variant in shared):
            in_workspace = label in workspaces or reads_workspace or not own.backend_config
            yield stack_name(f"{root}/{label}"), settings(own, label if in_workspace else None)


def _variables(files: Sequence[str], texts: Mapping[str, str]) -> set[str]:
    return {"".join(name) for path in files for name in _VARIABLE.findall(texts[path])}


def _alternatives(labelled: Mapping[str, _Variant], texts: Mapping[str, str]) -> set[str]:
    """The labels that each stand for a stack. The files of the others are given to every stack."""
    own = {label: variant for label, variant in labelled.items() if label.lower() not in _SHARED}
    labels = {label for label, variant in own.items() if variant.backend_config or _is_environment(label)}
    # Files that set the same variables are not meant to be given together.
    variables = {label: _variables(variant.var_files, texts) for label, variant in own.items()}
    return labels.union(*(pair for pair in combinations(own, 2) if variables[pair[0]] & variables[pair[1]]))


def _doubts(root: str, code: str, stacks: Sequence[StackSettings], named: Collection[str]) -> Iterator[str]:
    where = "the root module" if root == "." else root
    reads_workspace, has_workspaces = "terraform.workspace" in code, any(stack.workspace for stack in stacks)
    if reads_workspace and not has_workspaces:
        yield f"{where} reads terraform.workspace, and nothing names its workspaces. List a stack for each."
    if has_workspaces and not (reads_workspace or named):
        yield (
            f"the workspaces of {where} are a guess from its variable files. If each has a state key of its own "
            "instead, put `backend_config: [key=...]` in place of `workspace`."
        )
    if _UNPLACED_STATE.search(code) and not any(stack.backend_config for stack in stacks):
        yield f"{where} leaves its backend's settings out. Give them under backend_config."
