"""What a folder holds: its plans, what should have been one, and the root modules that have none."""

import json
import mmap
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

from gate.app.workspace import absolute
from gate.model.errors import GateError
from gate.plan.source import SUFFIXES, holds_code

SCHEMA_SUFFIX = ".schema.json"
MAX_PLAN_BYTES = 1 << 30

_JSON_START = re.compile(r'\s*(/[/*]|\{\s*["}/$%]|\[\s*[\[{"\d\]$%-]|")')
_FROM_TERRAFORM = re.compile(
    r'"(@level|lineage|plan_format_version|remote_plan_format|encrypted_data|resource_changes)"'
)
_ERROR = re.compile(r'\s*\{\s*"(errors?|message)"\s*:', re.IGNORECASE)
_ROOT_BLOCK = re.compile(rb'(?m)^\s*(backend\s+"|cloud\s*\{|provider\s+")')
_LOCAL_SOURCE = re.compile(rb'\bsource\s*=\s*"(\.\.?/[^"\0]*)"')
_NO_STACKS = re.compile(r"(examples?|tests?|fixtures?|testdata|modules|wrappers)")


class _Planned(Protocol):
    @property
    def source(self) -> Path | None: ...

    @property
    def root(self) -> Path: ...


def plans_in(folder: Path) -> list[Path]:
    """With every file that was meant to be a plan, so that a wrong one is refused and not passed over."""
    return sorted(file for _, files in _walk(folder) for file in _plans_among(files))


def unplanned_roots(given: Sequence[Path], planned: Sequence[_Planned]) -> list[str]:
    """The root modules under the given folders that have no plan, by their stacks' names."""
    roots, called = [], set()
    for top in (path for path in given if path.is_dir()):
        for folder, files in _walk(top):
            code = b"".join(_start(file, 1 << 20) for file in files if file.name.endswith(SUFFIXES))
            called |= {(folder / os.fsdecode(source)).resolve() for source in _LOCAL_SOURCE.findall(code)}
            if _ROOT_BLOCK.search(code) and not any(map(_NO_STACKS.fullmatch, folder.relative_to(top).parts)):
                roots.append(folder)
    # A plan that is kept apart from its code could be of any root.
    if not planned or any(one.source is None for one in planned):
        return []
    covered = called.union(one.source.resolve() for one in planned if one.source)
    left = (absolute(folder) for folder in roots if folder.resolve() not in covered)
    return sorted(Path(os.path.relpath(folder, planned[0].root)).as_posix() for folder in left)


def _walk(top: Path) -> Iterator[tuple[Path, list[Path]]]:
    """Through links too, but not into hidden folders, where .terraform and .terragrunt-cache keep copies of things."""

    def refuse(error: OSError) -> None:
        raise GateError(f"{error.filename} cannot be read: {error.strerror}. Check its permissions.")

    start = top.resolve()
    seen = {start, *start.parents}
    for parent, folders, files in os.walk(top, onerror=refuse, followlinks=True):
        inside = []
        for name in sorted(name for name in folders if not name.startswith(".") and name != "node_modules"):
            path = Path(parent, name)
            real = path.resolve()
            # A link to a folder that the walk reaches anyway would give its plan twice.
            if real not in seen and not (path.is_symlink() and _is_reached(real, start)):
                seen.add(real)
                inside.append(name)
        folders[:] = inside
        yield Path(parent), [Path(parent, name) for name in files]


def _is_reached(folder: Path, top: Path) -> bool:
    return folder.is_relative_to(top) and not any(name.startswith(".") for name in folder.relative_to(top).parts)


def _plans_among(files: Sequence[Path]) -> list[Path]:
    named = [file for file in files if file.suffix.lower() == ".json" and not file.name.endswith(SCHEMA_SUFFIX)]
    plans = [file for file in named if _may_be_plan(file)]
    # A saved plan that nobody turned into JSON. In a stack's own folder, any plan there stands for it.
    stems = {file.name.partition(".")[0] for file in plans}
    saved = (file for file in files if file.name == "tfplan" or file.suffix in (".tfplan", ".plan"))
    shown = bool(plans) and (holds_code(plans[0].parent) or not stems.isdisjoint(("plan", "tfplan")))
    return plans + [file for file in saved if not shown and file.name.partition(".")[0] not in stems]


def _may_be_plan(file: Path) -> bool:
    if {"plan", "tfplan"} & set(re.split(r"[._-]", file.name.lower())) or not file.is_file():
        return True
    if file.name.endswith((*SUFFIXES, ".tfvars.json")):
        return False
    data = _start(file, 1 << 16)
    encoding = json.detect_encoding(data)
    text = data.decode(encoding, errors="ignore").lstrip("\ufeff")
    if not _JSON_START.match(text) or _FROM_TERRAFORM.search(text) or _ERROR.match(text):
        return True
    if file.stat().st_size > MAX_PLAN_BYTES:
        return True
    with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return any(content.find('"format_version"'.encode(form)) >= 0 for form in ("utf-8", "utf-16-le", "utf-16-be"))


def _start(file: Path, most: int) -> bytes:
    try:
        with file.open("rb") as stream:
            return stream.read(most)
    except OSError as error:
        raise GateError(f"{file} cannot be read: {error.strerror}. Check the path and its permissions.") from None
