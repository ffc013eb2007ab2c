"""Finds the plans in a folder, with every file that was meant to be one, so that it is refused and not passed over.

A file's name or content can show that anywhere. Weaker signs, such as an error reply, count only where plans are kept.
"""

import json
import mmap
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from gate.model.errors import GateError
from gate.plan.source import SUFFIXES, holds_code
from gate.plan.wrong_input import is_error_reply, is_saved_plan

SCHEMA_SUFFIX = ".schema.json"
MAX_PLAN_BYTES = 1 << 30
TERRAGRUNT_FILE = "terragrunt.hcl"

_PEEK = 1 << 16
_PLAN_WORDS = frozenset(("plan", "tfplan"))
# In a file's name, these say what kind of file it is, and not which stack it is of.
_FORM_WORDS = _PLAN_WORDS | {"terraform", "tofu", "tf", "json", "out", "bin", "binary", "zip", "gz", "bz2", "xz", "zst"}
_PLAN_START = '{"format_version"'
_JSON_START = re.compile(r'\s*(/[/*]|\{\s*["}/$%]|\[\s*([\[{"\]$%]|-?[\d.]+\s*[,\]])|")')
_FROM_TERRAFORM = re.compile(
    r'"(@level|lineage|plan_format_version|remote_plan_format|encrypted_data|resource_changes)"'
)
_SAVED_NAME = re.compile(r"tfplan|.*\.(tf)?plan|(.*[._-])?(tf)?plan\.(out|bin|binary)", re.IGNORECASE)
_PACKED_NAME = re.compile(r".*\.json\.(gz|bz2|xz|zst|zip)", re.IGNORECASE)
_SETTINGS_NAME = re.compile(r"\..*|(package|composer|renovate|\w*config|settings)([.-].*)?\.json")
# Templates, and JSON with comments or trailing commas, are whole although they do not parse.
_LOOSE_JSON = re.compile(r"[$%]\{|\{\{|(^|\s)/[/*]|,\s*[}\]]")


def plans_in(folder: Path) -> list[Path]:
    """Lists the plans under a folder, and the files that stand in the place of one."""
    listing = dict(walk(folder))
    evident = {parent: [file for file in files if _is_evident(file)] for parent, files in listing.items()}
    kept_in = {folder, *(above for plans in evident.values() for plan in plans[:1] for above in plan.parents)}
    found = []
    for parent, files in listing.items():
        plans = evident[parent]
        # Beside a stack's code and its plan.json, the other files are the stack's own.
        settled = bool(plans) and is_stack(parent) and not any(map(own_words, (plan.name for plan in plans)))
        among_plans, near_plans = parent in kept_in and not settled, parent.parent in kept_in and not settled
        others = [file for file in files if file not in plans]
        plans += [file for file in others if _is_failed(file, among_plans=among_plans, near_plans=near_plans)]
        unreadable = [file for file in others if _is_saved_or_packed(file, among_plans=among_plans)]
        found += plans + _without_json(unreadable, plans)
    return sorted(set(found))


def is_stack(folder: Path) -> bool:
    """Says whether a folder holds Terraform code or a Terragrunt unit."""
    return holds_code(folder) or (folder / TERRAGRUNT_FILE).exists()


def own_words(name: str) -> frozenset[str]:
    """Gives the words of a name or a path that tell one stack from another."""
    return _words(name) - _FORM_WORDS


def walk(top: Path) -> Iterator[tuple[Path, list[Path]]]:
    """Yields each folder with its files. It follows links, and skips hidden folders, which keep copies of things."""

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


def start_of(file: Path, most: int) -> bytes:
    """Reads the first bytes of a file."""
    try:
        with file.open("rb") as stream:
            return stream.read(most)
    except OSError as error:
        raise GateError(f"{file} cannot be read: {error.strerror}. Check the path and its permissions.") from None


def _words(name: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W_]+", name.lower()))


def _is_reached(folder: Path, top: Path) -> bool:
    return folder.is_relative_to(top) and not any(name.startswith(".") for name in folder.relative_to(top).parts)


def _is_json(file: Path) -> bool:
    return file.suffix.lower() == ".json" and not file.name.endswith((SCHEMA_SUFFIX, *SUFFIXES, ".tfvars.json"))


def _text_of(file: Path) -> str:
    data = start_of(file, _PEEK)
    return data.decode(json.detect_encoding(data), errors="ignore")


def _is_evident(file: Path) -> bool:
    """Wherever it lies, it is named as a plan, comes from Terraform, or is not the JSON that its name says."""
    if not _is_json(file):
        return False
    if _PLAN_WORDS & _words(file.name) or not file.is_file():
        return True
    text = _text_of(file)
    if not _JSON_START.match(text) or _FROM_TERRAFORM.search(text) or _PLAN_START.startswith("".join(text.split())):
        return True
    if file.stat().st_size > MAX_PLAN_BYTES:
        return True
    with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return any(content.find('"format_version"'.encode(form)) >= 0 for form in ("utf-8", "utf-16-le", "utf-16-be"))


def _is_failed(file: Path, *, among_plans: bool, near_plans: bool) -> bool:
    """It is what a failed step leaves: a link to nothing, an error reply, half a document or an empty one."""
    if not (among_plans or near_plans) or _SETTINGS_NAME.fullmatch(file.name):
        return False
    if not file.exists():
        return among_plans and not file.suffix
    if not _is_json(file) or file.stat().st_size > _PEEK:
        return False
    text = _text_of(file)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        return among_plans and not _LOOSE_JSON.search(text)
    return is_error_reply(document) or (among_plans and (document == {} or isinstance(document, str)))


def _is_saved_or_packed(file: Path, *, among_plans: bool) -> bool:
    if _SAVED_NAME.fullmatch(file.name):
        return True
    if not (among_plans or _PLAN_WORDS & _words(file.name)):
        return False
    if _PACKED_NAME.fullmatch(file.name):
        return True
    return file.is_file() and os.access(file, os.R_OK) and is_saved_plan(start_of(file, 64))


def _without_json(unreadable: Sequence[Path], plans: Sequence[Path]) -> list[Path]:
    """Of one folder's saved and packed plans, those that nobody turned into JSON."""
    if not plans:
        return list(unreadable)
    folder, shown = plans[0].parent, {own_words(plan.name) for plan in plans}
    named = {file: own_words(file.name) for file in unreadable}
    left = [file for file, words in named.items() if words and words not in shown]
    # As after `plan -out=prod.tfplan` and `show -json prod.tfplan > plan.json` in the stack's own folder.
    if len(left) == 1 and shown.difference(named.values()):
        return [] if is_stack(folder) or named[left[0]] <= own_words(folder.resolve().name) else left
    return left
