"""The code of one stack with some edits. A draft never changes: each edit gives a new one."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, NamedTuple, cast

from msgspec.structs import replace as replace_fields

from gate.fix.layout import Span, formatted
from gate.fix.likeness import outline
from gate.fix.refusal import RefusedError
from gate.fix.syntax import JsonNode, Piece, read_json
from gate.model.paths import Names
from gate.model.plan import BlockName, Plan, Values
from gate.model.source import Body, Location, Source
from gate.plan.hcl import UnreadableError, overridden, read_definitions
from gate.plan.trace.inspector import Inspector
from gate.plan.trace.values import plain


class Files(NamedTuple):
    """What a fix needs to know about a stack's files, beyond its Source. Files are named as a Location names them."""

    # The text of each file of variables that the plan was made with. A later one wins.
    variables: Mapping[str, str] = {}
    # Other files of variables, with which the plan may have been made although nobody says so.
    unlisted: Mapping[str, str] = {}
    # Why a file must not be edited, such as that another stack uses it, or None if it may be.
    why_locked: Callable[[str], str | None] = lambda file: None


class StackCode:
    """A stack's code as it is, cut into pieces when they are first needed."""

    def __init__(self, plan: Plan, source: Source, files: Files) -> None:
        self.plan, self.source, self.files = plan, source, files
        self.texts: dict[str, str] = dict(files.variables)
        self.pieces = cache(self._pieces)
        self.module_files = cache(source.files)
        self._piece = cache(self._cut)
        self._json_spans = cache(self._find_json_spans)
        self.first = Inspector(plan, source, {})
        self.variable_files = [self._whole(file, "variables") for file in files.variables]

    @cached_property
    def folder(self) -> str:
        """The stack's folder, as the names of its files start."""
        return posixpath.dirname(next(iter(self.module_files(())), ""))

    def document(self, path: str) -> Piece | None:
        """Return a file that the code reads, given its path from the stack's folder."""
        file = posixpath.normpath(posixpath.join(self.folder, path))
        if (text := self.source.read(path)) is None:
            return None
        self.texts.setdefault(file, text)
        return self._whole(file, "document")

    def why_locked(self, file: str) -> str | None:
        if "/.terraform/" in f"/{file}":
            return "is part of a downloaded module"
        return "is not in UTF-8" if "\ufffd" in self.texts.get(file, "") else self.files.why_locked(file)

    def _whole(self, file: str, type: str) -> Piece:
        return self._piece(file, (0, len(self.texts[file])), type, "")

    def _pieces(self, name: BlockName) -> list[Piece]:
        """Return a block as each file has it, with override files last."""
        merged = self.source.definition(name)
        if merged is None:
            return []
        involved = {expression.location.file for expression in merged.attributes.values()}
        involved |= {body.location.file for body in (merged, *(body for _, body in merged.blocks))}
        found = []
        for file, text in self.module_files(name.calls).items():
            if file in involved:
                self.texts[file] = text
                span = read_definitions(file, text)[name.type, name.name].span
                span = span or self._json_spans(file)[name.type, name.name]
                found.append(self._piece(file, span, name.type, "" if name.type == "local" else name.name))
        return found

    def _cut(self, file: str, span: Span, type: str, name: str) -> Piece:
        text = self.texts[file]
        newline = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
        return Piece(file, span, text.count("\n", 0, span[0]) + 1, text[slice(*span)], newline, type, name)

    def _find_json_spans(self, file: str) -> dict[tuple[str, str], Span]:
        def labelled(node: JsonNode) -> Iterator[tuple[str, JsonNode]]:
            for holder in node.items() or [node]:
                yield from ((key, body) for key, value in holder.members() or () for body in value.items() or [value])

        spans: dict[tuple[str, str], Span] = {}
        for heading, group in labelled(read_json(self._whole(file, "document"), "data")):
            if heading == "locals":
                spans |= {("local", name): group.span for name, _ in group.members() or ()}
            elif heading in ("resource", "data"):
                for type, named in labelled(group):
                    type = type if heading == "resource" else f"data.{type}"
                    spans |= {(type, name): body.span for name, body in labelled(named)}
            else:
                spans |= {(heading, name): body.span for name, body in labelled(group)}
        return spans


@dataclass(frozen=True)
class Draft:
    """The edited code. It answers the tracer in the place of the Source."""

    code: StackCode
    # By file, and then by the span that each piece had.
    edited: Mapping[str, Mapping[Span, Piece]] = field(default_factory=dict)
    # New blocks, by file and by the position after which they stand.
    added: Mapping[tuple[str, int], str] = field(default_factory=dict)
    # By address, the live values that the edits make the apply leave alone.
    kept: Mapping[str, Values] = field(default_factory=dict)

    @cached_property
    def inspector(self) -> Inspector:
        """One tracer for this draft, which remembers what it has worked out."""
        return self.inspect()

    def inspect(self, variables: Values | None = None) -> Inspector:
        """Return a new tracer for this draft. `variables` take the place of the plan's."""
        plan = self.code.plan
        changed = {
            name: self.written_variable(name)
            for name in plan.variables
            if self.edited and (found := self.variable_piece(name)) and found.span in self.edited.get(found.file, ())
            if self.original.written_variable(name) != self.written_variable(name)
        }
        plan = replace_fields(plan, variables=plan.variables | changed | (variables or {}))
        return Inspector(plan, cast(Source, self), self.kept, self.code.first)

    @property
    def original(self) -> "Draft":
        return Draft(self.code)

    def current(self, piece: Piece) -> Piece:
        return self.edited.get(piece.file, {}).get(piece.span, piece)

    def pieces(self, name: BlockName) -> list[Piece]:
        """Return a block as each file has it, with override files last."""
        return list(map(self.current, self.code.pieces(name)))

    def definition(self, name: BlockName) -> Body | None:
        body = self.code.source.definition(name)
        if body is None or not (body.location.file in self.edited or (self.edited and body.span is None)):
            return body
        pieces = self.pieces(name)
        if pieces == self.code.pieces(name):
            return body
        if name.type == "local":
            return Body(body.location, {"value": pieces[-1].body.attributes[name.name]})
        return overridden([piece.body for piece in pieces])

    def folder(self, calls: Names) -> str | None:
        return self.code.source.folder(calls)

    def read(self, path: str) -> str | None:
        piece = self.code.document(path)
        return self.current(piece).text if piece else None

    def variable_piece(self, name: str) -> Piece | None:
        """Return the piece that gives a root variable its value: the last file that sets it, or else its own block."""
        try:
            files = [piece for piece in map(self.current, self.code.variable_files) if name in piece.body.attributes]
        except UnreadableError as error:
            raise RefusedError(f"A file of variables cannot be read: {error}.") from None
        defaults = [
            piece for piece in self.pieces(BlockName((), "variable", name)) if "default" in piece.body.attributes
        ]
        return next(reversed(defaults + files), None)

    def written_variable(self, name: str) -> Any:
        """Return the value that the files give to a root variable."""
        piece = self.variable_piece(name)
        node = piece.root.attribute(name if piece.type == "variables" else "default") if piece else None
        if isinstance(node, JsonNode):
            return json.loads(node.text)
        return plain(self.code.first.worked_out(node.expression, {})) if node else None

    def explains(self, name: str) -> bool:
        """Return whether the files give a root variable the value that it has in the plan."""
        written = self.inspect({name: self.written_variable(name)})
        values = (plain(inspector.scope("")["var"][name]) for inspector in (written, self.code.first))
        return len({repr(outline(value, ordered=True)) for value in values}) == 1

    def with_text(self, piece: Piece, text: str) -> "Draft":
        """Return a draft in which the piece has this text. Formatted code stays formatted."""
        if not piece.file.endswith(".json") and piece.type != "document" and formatted(piece.text) == piece.text:
            text = formatted(text)
        in_file = {**self.edited.get(piece.file, {}), piece.span: replace(piece, text=text)}
        return replace(self, edited={**self.edited, piece.file: in_file})

    def with_blocks(self, file: str, position: int, text: str) -> "Draft":
        """Return a draft with new blocks after this position of a file, which need not exist yet."""
        self.check_unlocked(file, Location(file, 1))
        return replace(self, added={**self.added, (file, position): self.added.get((file, position), "") + text})

    def check_unlocked(self, file: str, location: Location) -> None:
        if reason := self.code.why_locked(file):
            raise RefusedError(f"It would take an edit of {file}, which {reason}.", location)

    def texts(self) -> dict[str, tuple[str | None, str]]:
        """Return the old and the new text of each file that differs. A new file has no old text."""
        changes: dict[str, list[tuple[Span, str]]] = defaultdict(list)
        for file, pieces in self.edited.items():
            changes[file] += ((span, piece.text) for span, piece in pieces.items())
        for (file, position), text in self.added.items():
            # An empty line parts the new blocks from the next one.
            crowded = re.compile(r"(\r?\n)[^\r\n]").match(self.code.texts.get(file, ""), position)
            changes[file].append(((position, position), text + (crowded[1] if crowded else "")))
        found = {}
        for file, spans in sorted(changes.items()):
            old, parts, position = self.code.texts.get(file), [], 0
            for (start, end), text in sorted(spans):
                parts += [(old or "")[position:start], text]
                position = end
            new = "".join([*parts, (old or "")[position:]])
            if new != old:
                found[file] = old, new if old else new.lstrip() + "\n"
        return found
