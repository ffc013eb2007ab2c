"""Takes an entry out of `ignore_changes`, so that the next apply undoes the drift that the entry hides."""

from collections.abc import Sequence

from gate.findings.compare.values import is_empty
from gate.findings.resource import Resource
from gate.fix.draft import Draft
from gate.fix.likeness import fits
from gate.fix.refusal import RefusedError
from gate.fix.syntax import BlockNode, HclNode, JsonNode, Piece
from gate.fix.uses import Uses
from gate.model.paths import Names, overlap, parse_names, values_at


def no_longer_ignored(
    draft: Draft, uses: Uses, resource: Resource, paths: Sequence[Names]
) -> tuple[Draft, list[Names]]:
    """Return the draft without the entries that cover these paths, and those entries."""
    ignored = resource.block.ignored if resource.block else ()
    entries = [entry for entry in ignored if any(overlap(entry, path) for path in paths)]
    for entry in entries:
        found = [(piece, listed) for piece in draft.pieces(resource.row.block) if (listed := _list_in(piece))]
        piece, listed = found[-1]
        location = piece.location(listed.span[0] if listed.span else 0)
        if not entry:
            raise RefusedError("Its ignore_changes covers all attributes. Narrow that, and plan again.", location)
        draft.check_unlocked(piece.file, location)
        if other := _also_hidden(draft, uses, resource, piece.file, entry, paths):
            raise RefusedError(f"Its ignore_changes also keeps {entry[0]} of {other} from changing.", location)
        written = [parse_names(item.expression.text.strip('"').replace('\\"', '"')) for item in listed.items() or ()]
        if entry in written:
            draft = draft.with_text(piece, listed.without(written.index(entry)))
    return draft, entries


def _list_in(piece: Piece) -> HclNode | JsonNode | None:
    root = piece.root
    blocks = root.blocks("lifecycle") if isinstance(root, BlockNode) else [root.attribute("lifecycle")]
    return next((block.attribute("ignore_changes") for block in blocks if block), None)


def _also_hidden(
    draft: Draft, uses: Uses, resource: Resource, file: str, entry: Names, paths: Sequence[Names]
) -> str | None:
    """Return an instance of the block in which the code and the live value differ in anything else under the entry."""
    own, inspector = resource.row, draft.inspector
    body = draft.definition(own.block)
    modules = (module for calls in uses.modules_with(file) for module in inspector.modules(calls))
    for row in (row for module in modules for row in inspector.rows(module, own.type, own.name).values()):
        coded = {entry[0]: body and inspector.value(row.module_address, body, row.index, entry[0])}
        is_own = row.address == own.address
        for wanted, live in zip(values_at(coded, entry), values_at(row.before(), entry), strict=False):
            if isinstance(live, dict) and isinstance(wanted, dict | None):
                keys = (key for key in live | (wanted or {}) if not (is_own and (*entry, key) in paths))
                differs = any(str(live.get(key)) != str((wanted or {}).get(key)) for key in keys)
            else:
                differs = not is_own and not (is_empty(live) if wanted is None else fits(wanted, live))
            if differs:
                return row.address
    return None
