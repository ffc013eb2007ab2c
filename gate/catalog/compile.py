"""Compiles the YAML in data/ into the JSON in compiled/, which is what a run reads. `make catalog` runs this.

Parsing one provider's YAML, and working out what its types share, would take a third of a small check's time.
"""

import dataclasses
import re
from collections import Counter, defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Any

import msgspec

from gate.catalog.load import COMPILED, DATA, load_data
from gate.catalog.meanings import is_generic
from gate.model.catalog import Control, ResourceType

_NAMES_ACCESS = re.compile(r"principal|members?$|role$|policies$|acl$")


def compiled_files() -> dict[Path, bytes]:
    """Return what each compiled file should hold."""
    providers = [folder for folder in DATA.iterdir() if folder.is_dir()]
    return _word_lists() | {
        COMPILED / "providers" / f"{folder.name}.json": _json(_provider(folder), levels=2) for folder in providers
    }


def _word_lists() -> dict[Path, bytes]:
    return {
        COMPILED / f"{file.stem}.json": _json(load_data(file, dict[str, Any]), levels=1) for file in DATA.glob("*.yml")
    }


def _provider(folder: Path) -> dict[str, Any]:
    parts = [load_data(file, dict[str, Any]) for file in sorted(folder.glob("*.yml"))]
    types = {name: entry for part in parts for name, entry in part.get("types", {}).items()}
    entries = msgspec.convert(types, dict[str, ResourceType], strict=False).values()
    return {
        "rule_fields": next((part["rule_fields"] for part in parts if "rule_fields" in part), {}),
        "entries": types,
        "shared_controls": _shared_controls(entries),
        "shared_state_only": _shared_state_only(entries),
    }


def _json(value: Any, levels: int) -> bytes:
    """Write JSON with one line for each key of the top `levels` levels, so that a change to it can be read."""
    if not (levels and value and isinstance(value, dict)):
        return msgspec.json.encode(value)
    lines = (b"%b: %b" % (msgspec.json.encode(key), _json(item, levels - 1)) for key, item in value.items())
    return b"{\n%b\n}" % b",\n".join(lines)


def _shared_controls(entries: Collection[ResourceType]) -> dict[str, dict[str, Any]]:
    """Return the paths that are the same control on every type that lists them."""
    seen: dict[str, list[Control]] = defaultdict(list)
    for entry in entries:
        for path, control in entry.controls.items():
            seen[path].append(control)
    return {
        path: shared
        for path, controls in sorted(seen.items())
        if _is_telling(path, controls) and (shared := _common(controls))
    }


def _is_telling(path: str, controls: list[Control]) -> bool:
    """Return whether a control's path says enough by itself to be a control on other types too.

    `storage_encrypted` means the same everywhere. `filter` or `vpc_id` mostly grants nothing.
    """
    words = path.replace(".", "_")
    if "*" in path or is_generic(words):
        return False
    if controls[0].judge not in ("grants", "guards", "present"):
        return len(controls) > 2 or not path.isalpha()
    single_name = path.isalpha() or path.endswith(("_id", "_arn"))
    return len(controls) > 1 and (not single_name or _NAMES_ACCESS.match(path) is not None)


def _common(controls: list[Control]) -> dict[str, Any] | None:
    """Return the fields on which all of these controls agree, or None if they cannot be shared."""
    first = controls[0]
    # `pinned` has no direction, and a network rule is read by its type's fields.
    if first.judge in ("pinned", "network") or any(
        (control.judge, control.ranks) != (first.judge, first.ranks) for control in controls
    ):
        return None
    agreed = {
        field.name: getattr(first, field.name)
        for field in dataclasses.fields(Control)
        if {getattr(control, field.name) for control in controls} == {getattr(first, field.name)} - {field.default}
    }
    # One type is no evidence for what an unset value means, or for stopping new resources.
    alone = ("default", "severity", "critical", "open_when_empty") if len(controls) == 1 else ()
    return {name: value for name, value in agreed.items() if name not in ("or_else", "unless", *alone)}


def _shared_state_only(entries: Collection[ResourceType]) -> list[str]:
    """Return the paths of several words that more than one of the provider's types lists as state-only."""
    listings = Counter(path for entry in entries for path in entry.state_only)
    return sorted(path for path, types in listings.items() if "_" in path and types > 1)


if __name__ == "__main__":
    # The word lists go first, because they say which names are too generic to share.
    for files in (_word_lists, compiled_files):
        for file, content in files().items():
            file.write_bytes(content)
