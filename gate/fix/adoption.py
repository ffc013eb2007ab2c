"""Adopts the undeclared entries of a resource: each becomes a sibling in the root module, with an import block."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from gate.findings.compare.network_rules import read_rules
from gate.findings.compare.values import elements, identity
from gate.findings.drift.differences import Difference
from gate.findings.resource import Resource
from gate.fix.draft import Draft
from gate.fix.layout import formatted
from gate.fix.references import Declared
from gate.fix.refusal import RefusedError
from gate.fix.siblings import SIBLINGS, Entry
from gate.fix.writing import Code, Writer, quoted
from gate.model.catalog import Echo
from gate.model.plan import BlockName, Values
from gate.plan.hcl import read_definitions

_NEW_FILE = "adopted.tf"


class Adoption(NamedTuple):
    """The entries of one attribute that no code declares."""

    resource: Resource
    attribute: str
    echo: Echo
    entries: Sequence[Any]
    # They are imported only so that a later apply can delete them.
    to_delete: bool = False


def adoptable(resource: Resource, name: str) -> Echo | None:
    """Return the type of sibling as which an entry of this attribute can be adopted, if there is one."""
    return next((echo for echo in resource.knowledge.entry.echoes.get(name, ()) if echo.of in SIBLINGS), None)


def is_all_one(resource: Resource, name: str) -> bool:
    """Return whether one sibling holds all of this attribute, as a bucket's policy does, and not one entry of it."""
    echo, control = adoptable(resource, name), resource.knowledge.controls.get((name,))
    return not (echo and (echo.value or echo.match)) and not (control and control.judge == "network")


def undeclared_entries(resource: Resource, name: str, differences: Sequence[Difference]) -> list[Any]:
    """Return the live entries that these differences are about. A network rule is split into one for each peer."""
    live, control = resource.live.get(name), resource.knowledge.controls.get((name,))
    if is_all_one(resource, name) or not isinstance(live, list):
        return [live] if live else []
    if not (control and control.judge == "network"):
        known = {identity(entry) for difference in differences for entry in elements(difference.attribute.recorded)}
        whole = [difference for difference in differences if difference.attribute.names == (name,)]
        named = {difference.attribute.path.partition("]")[0] for difference in differences}
        # Where an entry is compared field by field, the fields that its sibling matches on tell which it is.
        echo = adoptable(resource, name)
        keys = [(each.attribute.names[-1], each.attribute.live) for each in differences if each.attribute.live]
        keys = [(field, value) for field, value in keys if echo and field in echo.match]
        return [
            entry
            for entry in live
            if (whole and identity(entry) not in known)
            or (isinstance(entry, dict) and any(entry.get(field) == value for field, value in keys))
            or (isinstance(entry, dict) and f"{name}[{quoted(str(entry.get('name')))}" in named)
        ]
    fields, wanted = resource.knowledge.rule_fields, {difference.edit.key[1] for difference in differences}
    singles = (single for rule in live for single in _by_peer(rule, fields.peers))
    return [
        rule
        for rule in singles
        if any(read.traffic in wanted for read in read_rules([rule], fields, control.direction))
    ]


def _by_peer(rule: Values, names: Sequence[str]) -> Iterator[Values]:
    present = [name for name in names if rule.get(name)]
    bare = {name: value for name, value in rule.items() if name not in present}
    if not present:
        yield rule
    for name in present:
        yield from (bare | {name: [peer] if isinstance(rule[name], list) else peer} for peer in elements(rule[name]))


def adopt(draft: Draft, declared: Declared, adoption: Adoption) -> tuple[Draft, list[str]]:
    """Return the draft with the new blocks, and the addresses of the new resources."""
    resource, type = adoption.resource, adoption.echo.of
    version = re.match(r"(\d+)\.(\d+)", draft.code.plan.tool_version or "")
    if version and (int(version[1]), int(version[2])) < (1, 5):
        raise RefusedError(f"Import blocks need Terraform 1.5. Declare it as {type}, and run terraform import.")
    block = resource.row.block
    anchor = BlockName((), "module", block.calls[0]) if block.calls else block
    if not (pieces := draft.pieces(anchor)):
        raise RefusedError("Its code was not found, or cannot be read.")
    piece, shared = pieces[0], _settings(draft, resource)
    link = {theirs: _parent(declared, resource, ours) for theirs, ours in adoption.echo.link.items()}
    file, position = _place(draft, piece.file, piece.span[1])
    addresses = []
    for entry in adoption.entries:
        arguments, id, words = SIBLINGS[type](Entry(entry, adoption.attribute, resource.live))
        id += f"@{shared['region']}" if "region" in shared else ""
        code = "\n".join([*draft.code.module_files(()).values(), *draft.added.values()])
        if found := re.search(rf"\bto\s*=\s*({type}\.[\w-]+)\s+id\s*=\s*{re.escape(quoted(id))}", code):
            addresses.append(found[1])
            continue
        name = _free_name(code, type, f"{anchor.name} {resource.row.index or ''} {words}")
        provider = {key: value for key, value in shared.items() if key == "provider"}
        text = Writer(declared.references("", None)).block(f'resource "{type}" "{name}"', shared | link | arguments, "")
        text += "\n\n" + Writer().block("import", {"to": Code(f"{type}.{name}"), "id": id, **provider}, "")
        if adoption.to_delete:
            text = (
                f"# Made by hand. Once this is applied, delete these two blocks and apply again to remove it.\n{text}"
            )
        draft = draft.with_blocks(file, position, f"\n\n{formatted(text)}".replace("\n", piece.newline))
        addresses.append(f"{type}.{name}")
    return draft, addresses


def _place(draft: Draft, file: str, end: int) -> tuple[str, int]:
    """Return the end of the line on which the parent's block ends. HCL cannot stand in a JSON file."""
    code = draft.code
    if file.endswith(".json"):
        file = posixpath.join(code.folder, _NEW_FILE)
        if (text := code.module_files(()).get(file)) is None:
            return file, 0
        code.texts[file], end = text, len(text.rstrip())
    rest = re.compile(r"[ \t]*(?:(?:#|//)[^\r\n]*)?").match(code.texts[file], end)
    return file, rest.end() if rest else end


def _settings(draft: Draft, resource: Resource) -> Values:
    """Return the provider and the region that a sibling in the root module needs, where they are not the default."""
    row, settings = resource.row, dict[str, Any]()
    calls = row.block.calls
    body = draft.definition(row.block)
    bodies = [draft.definition(BlockName(calls[:depth], "module", call)) for depth, call in enumerate(calls)]
    if body is None or None in bodies:
        raise RefusedError("Its code was not found, or cannot be read. Run the gate where terraform init ran.")
    default = row.type.partition("_")[0]
    provider = body.attributes["provider"].text.strip('"') if "provider" in body.attributes else default
    for call in filter(None, reversed(bodies)):
        if "providers" in call.attributes:
            mapping = dict(re.findall(r'([\w.-]+)"?\s*[=:]\s*"?([\w.-]+)', call.attributes["providers"].text))
            provider = mapping.get(provider, provider)
    own_providers = (
        type == "provider"
        for depth in range(1, len(calls) + 1)
        for file, text in draft.code.module_files(calls[:depth]).items()
        if re.search(r'\bprovider"?\s*[":]', text)
        for type, _ in read_definitions(file, text)
    )
    if any(own_providers):
        raise RefusedError("Its module configures a provider of its own, which the root module cannot use.")
    if provider != default:
        settings["provider"] = Code(provider)
    if default == "aws" and draft.inspector.value(row.module_address, body, row.index, "region"):
        settings["region"] = resource.live["region"]
    return settings


def _parent(declared: Declared, resource: Resource, fields: Sequence[str]) -> Any:
    """Return how the root module names the parent, or else the parent's own value."""
    field = next(name for name in fields if resource.live.get(name))
    return Code(code) if (code := declared.name_of("", resource.row, field)) else resource.live[field]


def _free_name(code: str, type: str, words: str) -> str:
    stem = re.sub(r"[^a-z0-9]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", words).lower()).strip("_")[:60]
    stem = stem if stem[:1].isalpha() else f"r_{stem}"
    names = (stem if number == 1 else f"{stem}_{number}" for number in range(1, len(code) + 2))
    return next(name for name in names if not re.search(rf'{type}"?[\s:{{]+"?{name}\b', code))
