"""Finds a block in a stack's code, parsing only the files that mention it."""

import json
import os
import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from pathlib import Path

from msgspec.structs import replace

from gate.model.paths import Names
from gate.model.plan import BlockName
from gate.model.source import Block, Body
from gate.plan.hcl import Definitions, UnreadableError, outline, overridden, read_definitions

SUFFIXES = (".tf", ".tf.json", ".tofu", ".tofu.json")

_HEADER = re.compile(
    r'^[^\S\n]*(?:(resource|data)\b.*?(?<![\w-])([\w-]+)[ \t"]+'
    r'|(module|variable|output)\b.*?(?<![\w-]))([\w-]+)"?\s*\{',
    re.MULTILINE,
)
_OVERRIDE = re.compile(r"(^|[/_])override\.")
_LARGEST_TEMPLATE = 1 << 20


def holds_code(folder: Path) -> bool:
    """Return whether a folder has Terraform or OpenTofu files of its own."""
    return folder.is_dir() and any(file.name.endswith(SUFFIXES) for file in folder.iterdir())


class NoSource:
    """The Source for a stack whose code was not given. It finds nothing, and says so in `gaps`."""

    def block(self, name: BlockName) -> Block | None:
        return None

    def definition(self, name: BlockName) -> Body | None:
        return None

    def folder(self, calls: Names) -> str | None:
        return None

    def files(self, calls: Names) -> dict[str, str]:
        return {}

    def read(self, path: str) -> str | None:
        return None

    def may_ignore_changes(self, name: BlockName) -> bool:
        return False

    def may_have_dynamic_blocks(self, name: BlockName) -> bool:
        return False

    def lacks(self, name: BlockName) -> bool:
        return False

    def unread_suppressions(self, calls: Names) -> dict[str, frozenset[str]]:
        return {}

    def gaps(self) -> tuple[str, ...]:
        return (
            "The code was not read, so ignore_changes and dynamic blocks were not checked, "
            "unknown values were not worked out, and findings have no line. Give --source.",
        )


class SourceTree:
    """The Source that reads a stack's code from disk.

    With `changed` and `read_base`, it is the same code as it is on the base branch. `changed` is None when any file may
    have changed.
    """

    def __init__(
        self,
        root: Path,
        repository: Path,
        module_sources: dict[Names, str],
        changed: Iterable[str] | None = (),
        read_base: Callable[[str], bytes | None] = lambda path: None,
        *,
        tofu: bool = False,
    ) -> None:
        """Prepare to read the stack at `root`. `tofu` says that OpenTofu reads the code, and not Terraform."""
        self._tofu = tofu
        self._root = root.resolve()
        self._repository = repository.resolve()
        self._module_sources = module_sources
        self._changed = None if changed is None else {path for path in changed if path.endswith(SUFFIXES)}
        self._read_base = read_base
        self._gaps: dict[str, str] = {}
        self.block = cache(self._block)
        self.definition = cache(self._definition)
        self._folder = cache(self._find_folder)
        self._files = cache(self._read_files)
        self._installed = cache(self._read_manifest)

    def may_ignore_changes(self, name: BlockName) -> bool:
        return any(_says(text, "ignore_changes") for text in self._mentions(name).values())

    def may_have_dynamic_blocks(self, name: BlockName) -> bool:
        return any(_says(text, "dynamic") for text in self._mentions(name).values())

    def lacks(self, name: BlockName) -> bool:
        calls = [BlockName(name.calls[:depth], "module", call) for depth, call in enumerate(name.calls)]
        return any(
            self._folder(step.calls) is not None
            and self.block(step) is None
            and not self._gaps.keys() & self._mentions(step).keys()
            for step in (*calls, name)
        )

    def unread_suppressions(self, calls: Names) -> dict[str, frozenset[str]]:
        found = {}
        for file, text, _ in self._files(self._folder(calls)):
            if (
                "ignore_changes" in text
                and "/.terraform/" not in f"/{file}"
                and not self._parse(file, text)
                and file in self._gaps
            ):
                # A comment that opens or closes elsewhere can switch a block on.
                blocks = (f"{text.count('/*')} {block}" for block in re.split(r"(?m)^(?=resource\b)", text))
                found[file] = frozenset(block.strip() for block in blocks if "ignore_changes" in block)
        return found

    def gaps(self) -> tuple[str, ...]:
        return tuple(self._gaps[key] for key in sorted(self._gaps))

    def folder(self, calls: Names) -> str | None:
        folder = self._folder(calls)
        return Path(os.path.relpath(folder, self._root)).as_posix() if folder else None

    def files(self, calls: Names) -> dict[str, str]:
        return {file: text for file, text, _ in self._files(self._folder(calls))}

    def read(self, path: str) -> str | None:
        file = (self._root / path).resolve()
        # The code is a pull request's, and must not make the gate show a file of the runner.
        inside = file.is_relative_to(self._repository) or file.is_relative_to(self._root)
        if not inside or ".git" in file.parts or not file.is_file() or file.stat().st_size > _LARGEST_TEMPLATE:
            return None
        return file.read_bytes().decode("utf-8-sig", errors="replace")

    def _block(self, name: BlockName) -> Block | None:
        bodies = self._bodies(name)
        if not bodies:
            return None
        found, *overrides = map(outline, bodies.values())
        for block in overrides:
            found = replace(found, declared=found.declared | block.declared, ignored=block.ignored or found.ignored)
        if name.calls and "/.terraform/" in f"/{found.location.file}":
            # A downloaded module is not in the repository, so point at the call that brings it in.
            call = self.block(BlockName(name.calls[:-1], "module", name.calls[-1]))
            return replace(found, location=call.location) if call else found
        return found

    def _definition(self, name: BlockName) -> Body | None:
        bodies = self._bodies(name)
        originals = [file for file in bodies if not _OVERRIDE.search(file)]
        if len(originals) != 1 or self._gaps.keys() & self._mentions(name).keys():
            return None
        return overridden(list(bodies.values()))

    def _bodies(self, name: BlockName) -> dict[str, Body]:
        """Return each definition of a block, by file, with override files last."""
        parsed = {file: self._parse(file, text) for file, text in self._mentions(name).items()}
        return {file: body for file, found in parsed.items() if (body := found.get((name.type, name.name)))}

    def _parse(self, file: str, text: str) -> Definitions:
        if file not in self._gaps:
            try:
                return read_definitions(file, text)
            except UnreadableError as error:
                self._gaps[file] = f"{file} was not read ({error}), so its ignore_changes was not checked."
        return {}

    def _mentions(self, name: BlockName) -> dict[str, str]:
        """Return the text of each file that may define this block, by file."""
        return {
            file: text
            for file, text, headers in self._files(self._folder(name.calls))
            if (name.type, name.name) in headers
            or (file.endswith(".json") and ("", name.name) in headers)
            or (name.type == "local" and "locals" in text and re.search(rf"\b{re.escape(name.name)}\s*=", text))
        }

    def _read_files(self, folder: Path | None) -> list[tuple[str, str, set[tuple[str, str]]]]:
        if folder is None:
            return []
        files: dict[str, bytes | None] = {
            self._relative(file): file.read_bytes()
            for file in folder.iterdir()
            if file.name.endswith(SUFFIXES) and not file.name.startswith(".") and file.is_file()
        }
        here = self._relative(folder)
        changed = files if self._changed is None else self._changed
        files |= {path: self._read_base(path) for path in changed if Path(path).parent.as_posix() == here}
        texts = {file: data.decode("utf-8-sig", errors="replace") for file, data in files.items() if data is not None}
        # OpenTofu reads a .tofu file in place of its .tf twin, and Terraform reads none.
        twins = {re.sub(r"\.tofu(?=(\.json)?$)", ".tf", file): file for file in texts if file.endswith(SUFFIXES[2:])}
        unread = set(twins if self._tofu else twins.values())
        texts = {file: text for file, text in texts.items() if file not in unread}
        return [
            (file, texts[file], self._headers(file, texts[file]))
            for file in sorted(texts, key=lambda file: (bool(_OVERRIDE.search(file)), file))
        ]

    def _headers(self, file: str, text: str) -> set[tuple[str, str]]:
        """The blocks that a file may hold. A comment or an escape can hide a block's heading from the pattern."""
        if file.endswith(".json"):
            seen = {("", key) for key in re.findall(r'"([\w-]+)"', text)}
        else:
            found = _HEADER.findall(text)
            seen = {(f"data.{type}" if mode == "data" else type or kind, name) for mode, type, kind, name in found}
        unsure = "ignore_changes" in text and ("/*" in text or "\\u" in text.lower())
        return seen.union(self._parse(file, text)) if unsure else seen

    def _find_folder(self, calls: Names) -> Path | None:
        if not calls:
            return self._root
        source, parent = self._module_sources.get(calls), self._folder(calls[:-1])
        if source is None or parent is None:
            return None
        if source.startswith(("./", "../")):
            folder = (parent / source).resolve()
        elif installed := self._installed().get(".".join(calls)):
            folder = (self._root / installed).resolve()
        else:
            folder = None
        if folder and folder.is_dir():
            return folder
        module = "module." + ".module.".join(calls)
        self._gaps[module] = (
            f"The code of {module} was not found, so its ignore_changes was not checked. "
            "Run the gate where terraform init ran."
        )
        return None

    def _read_manifest(self) -> dict[str, str]:
        try:
            manifest = json.loads((self._root / ".terraform/modules/modules.json").read_bytes())
            return {module["Key"]: module["Dir"] for module in manifest["Modules"]}
        except (OSError, ValueError, KeyError, TypeError):
            return {}

    def _relative(self, path: Path) -> str:
        inside = path.is_relative_to(self._repository)
        return Path(os.path.relpath(path, self._repository if inside else self._root)).as_posix()


@lru_cache(maxsize=4096)
def _says(text: str, word: str) -> bool:
    """Return whether a file holds a word. A large file is asked about once for each of its resources."""
    return word in text
