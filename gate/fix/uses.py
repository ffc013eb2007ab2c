"""Which parts of the code refer to which, going by their text. It may find too many, and never too few."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from gate.fix.draft import StackCode
from gate.fix.refusal import RefusedError
from gate.model.paths import Names
from gate.model.plan import BlockName
from gate.model.source import Body, Location
from gate.plan.hcl import UnreadableError, read_definitions
from gate.plan.trace.data_sources import DOCUMENTS

# It looks ahead, so that a reference in the index of another is found too.
REFERENCE = re.compile(r"(?<![\w.])(?=((?:data\.)?[^\W\d][\w-]*)\.([\w-]+)(?:\[[^\[\]]*\]|\.\*|\.\d+)?(?:\.([\w-]+))?)")

READS_FILE = re.compile(r"file\w*\(")

_ANY_FILE = ("file", "file")


class Use(NamedTuple):
    """One attribute of one block. The empty name stands for all of them."""

    block: BlockName
    name: str


def texts(body: Body) -> dict[str, str]:
    """Return the code of each attribute and of each type of nested block."""
    found = {name: expression.text for name, expression in body.attributes.items()}
    for type, block in body.blocks:
        found[type] = f"{found.get(type, '')} {{{' '.join(f'{name} = {text}' for name, text in texts(block).items())}}}"
    return found


class Uses:
    """Follows a change through one stack's code."""

    def __init__(self, code: StackCode) -> None:
        self._code = code
        self._index = cache(self._build_index)
        self._users = cache(self._find_users)
        self.dependents = cache(self._dependents)
        self.modules = [(), *code.plan.module_sources]
        # The tracer's Source does not find these by name.
        self.providers: dict[BlockName, Body] = {}

    def modules_with(self, file: str) -> list[Names]:
        """Return every module call whose code has this file."""
        return [calls for calls in self.modules if file in self._code.module_files(calls)]

    def readers_of_files(self) -> list[Use]:
        return [use for calls in self.modules for use, _ in self._users(calls, *_ANY_FILE)]

    def reached(self, changed: Iterable[Use]) -> list[Use]:
        """Return the changed attributes, and all whose values may follow from them."""
        found = dict.fromkeys(changed)
        waiting = list(found)
        for use in waiting:
            for other in self._following(use):
                if other not in found:
                    found[other] = None
                    waiting.append(other)
        return waiting

    def referring(self, block: BlockName, member: str = "") -> Iterator[Use]:
        """Yield the attributes that refer to a block, or to one attribute or output of it."""
        kind = "var" if block.type == "variable" else block.type
        found = self._users(block.calls, kind, block.name)
        return (use for use, named in found if not member or named in ("", member))

    def _dependents(self, block: BlockName) -> set[BlockName]:
        """Return the blocks of the same module that Terraform can only work on after this one, and the block itself."""
        found = [block]
        for earlier in found:
            later = {use.block for use in self.referring(earlier)}
            if earlier.calls and earlier.type == "output":
                # The caller may hand an output back in.
                later |= {use.block for use, _ in self._users(earlier.calls, "var", "")}
            found += later.difference(found)
        return set(found)

    def _following(self, use: Use) -> Iterator[Use]:
        block = use.block
        if use.name in ("count", "for_each") and (body := self._code.source.definition(block)):
            yield from (Use(block, name) for name, text in texts(body).items() if re.search(r"\b(each|count)\.", text))
        if block.type == "module":
            yield Use(BlockName((*block.calls, block.name), "variable", use.name), "")
        elif block.type == "output" and block.calls:
            yield from self.referring(BlockName(block.calls[:-1], "module", block.calls[-1]), block.name)
        elif block.type in ("local", "variable", *DOCUMENTS):
            yield from self.referring(block)

    def _find_users(self, calls: Names, kind: str, name: str) -> list[tuple[Use, str]]:
        files = (file for file, text in self._code.module_files(calls).items() if name in text)
        return [found for file in files for found in self._index(calls, file).get((kind, name), ())]

    def _build_index(self, calls: Names, file: str) -> dict[tuple[str, str], list[tuple[Use, str]]]:
        try:
            definitions = read_definitions(file, self._code.module_files(calls)[file])
        except UnreadableError as error:
            reason = f"{file} cannot be read ({error}), so the gate cannot tell what else an edit would change."
            raise RefusedError(reason, Location(file, 1)) from None
        index = defaultdict(list)
        for (type, name), body in definitions.items():
            block = BlockName(calls, type, name)
            if type == "provider":
                self.providers[block] = body
            for attribute, text in texts(body).items():
                use = Use(block, attribute)
                for kind, label, member in set(REFERENCE.findall(text)):
                    index[kind, label].append((use, member))
                    index[kind, ""].append((use, member))
                if READS_FILE.search(text):
                    index[_ANY_FILE].append((use, ""))
        return index
