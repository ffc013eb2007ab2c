"""Turns a policy file into a policy: names resolved, built-in rules merged in."""

import hashlib
import posixpath
from collections.abc import Callable, Iterator
from datetime import timedelta
from typing import Any

import msgspec
from msgspec.structs import replace

from gate.catalog.load import provider_catalog
from gate.model.paths import stack_name
from gate.model.policy import (
    Emergency,
    EvidenceSettings,
    Group,
    InventorySettings,
    LedgerSettings,
    Policy,
    Require,
    Rule,
    SafeEntry,
    Selector,
    StackSettings,
    Suppression,
    Tool,
    When,
    is_production,
)
from gate.model.source import Location
from gate.model.times import read_age
from gate.policy.builtin import FIXED, GROUPS, WRITERS, default_rules
from gate.policy.document import Document, YamlPath, nearest
from gate.policy.schema import EmergencyEntry, PolicyFile, RuleEntry, SafeListEntry, SelectorEntry, StackEntry

_BUILT_IN = {rule.name: rule for rule in default_rules(WRITERS)}


def load_policy(file: str, data: bytes) -> Policy:
    document = Document(file, data)
    written = document.validate(PolicyFile)
    groups = GROUPS | {
        name: msgspec.convert({"name": name, **entry.model_dump()}, Group) for name, entry in written.approvers.items()
    }
    if mistakes := list(_mistakes(written, groups)):
        raise document.mistakes(mistakes)
    own = [_rule(entry, groups, _expression(entry, document, index)) for index, entry in enumerate(written.rules)]
    overridden = {rule.name for rule in own}
    kept = [rule for rule in default_rules(groups[written.default_approvers]) if rule.name not in overridden]
    return Policy(
        origin=file,
        digest=hashlib.sha256(data).hexdigest(),
        rules=(*FIXED, *own, *kept),
        mode=written.mode,
        hide_values=written.hide_values,
        hide_plan_values=written.hide_plan_values,
        owner=written.owner,
        accounts=tuple(written.accounts),
        environments={name: tuple(paths) for name, paths in written.environments.items()},
        tool=written.tool,
        stacks={stack_name(name): _stack(name, entry, written.tool) for name, entry in written.stacks.items()},
        max_plan_age=read_age(written.max_plan_age),
        evidence=msgspec.convert(written.evidence.model_dump(), EvidenceSettings),
        inventory=msgspec.convert(written.inventory.model_dump(), InventorySettings),
        approve_by_comment=tuple(written.approve_by_comment),
        suppressions=tuple(
            Suppression(_selector(entry), entry.owner, entry.reason, entry.until, Location(file, line))
            for index, entry in enumerate(written.suppress)
            for line in [document.line(("suppress", index))]
        ),
        volatile=tuple(map(_selector, written.volatile)),
        catalog=written.catalog,
        groups=groups,
        default_approvers=groups[written.default_approvers],
        ledger=msgspec.convert(written.ledger.model_dump(), LedgerSettings),
        emergency=_emergency(written.emergency, groups) if written.emergency else None,
        safe=tuple(map(_safe, written.safe)),
        keeps_values=bool(written.safe),
    )


def _stack(name: str, entry: StackEntry, tool: Tool) -> StackSettings:
    given = {"folder": stack_name(entry.folder or name), "tool": entry.tool or tool}
    return msgspec.convert(entry.model_dump() | given, StackSettings)


def _selector(entry: SelectorEntry) -> Selector:
    return Selector(entry.attribute, entry.type, entry.address)


def _emergency(entry: EmergencyEntry, groups: dict[str, Group]) -> Emergency:
    return Emergency(groups[entry.group], read_age(entry.max_window) or timedelta())


def _safe(entry: SafeListEntry) -> SafeEntry:
    selector = Selector(entry.attribute, entry.type, entry.address)
    return SafeEntry(name=entry.name, allow=entry.allow, selector=selector, up_to=entry.up_to, per_day=entry.per_day)


def _expression(entry: RuleEntry, document: Document, index: int) -> Callable[[dict[str, Any]], bool] | None:
    if not entry.when or not entry.when.expression:
        return None
    # Imported here, because the CEL library is slow to load and most policies need none of it.
    from gate.policy.expression import CelExpression

    at = ("rules", index, "when", "expression")
    try:
        return CelExpression(entry.when.expression, f"{document.file}:{document.line(at)}")
    except ValueError as error:
        raise document.mistakes([(at, str(error))]) from None


def _rule(entry: RuleEntry, groups: dict[str, Group], expression: Callable[[dict[str, Any]], bool] | None) -> Rule:
    if entry.when:
        when = replace(msgspec.convert(entry.when.model_dump(exclude={"expression"}), When), expression=expression)
    else:
        when = _BUILT_IN[entry.name].when
    wanted = entry.require
    require = Require(groups[wanted.group], wanted.count, wanted.reason) if wanted else None
    return Rule(entry.name, when, require, entry.block, entry.owner or (wanted.group if wanted else None))


def _misspelt_type(name: str, written: PolicyFile) -> str | None:
    """Return the known type that this name becomes when two neighbouring letters are swapped, if there is one.

    No other slip is looked for, because real types that the catalog lacks can differ from a known one in any other way.
    """
    known = provider_catalog(name.partition("_")[0]).types.keys() | written.catalog.keys()
    swaps = (name[:at] + name[at + 1] + name[at] + name[at + 2 :] for at in range(len(name) - 1))
    return None if name in known else next((swap for swap in swaps if swap in known), None)


def _mistakes(written: PolicyFile, groups: dict[str, Group]) -> Iterator[tuple[YamlPath, str]]:
    def unknown_group(name: str) -> str:
        return f"no approvers are called {name!r}. {nearest(name, groups)}"

    configured = {stack_name(stack.folder or name) for name, stack in written.stacks.items() if stack.backend_config}
    for name, stack in written.stacks.items():
        own, folder = stack_name(name), stack_name(stack.folder or name)
        if folder not in (own, posixpath.dirname(own) or "."):
            fitting = stack_name(f"{folder}/{posixpath.basename(own)}")
            yield ("stacks", name), f"a stack is named after its folder. Call this one {fitting!r}."
        if folder in configured and not stack.backend_config:
            yield ("stacks", name), "it would get the backend of another stack in its folder. Give it backend_config."
    for name in written.approvers.keys() & GROUPS.keys():
        yield ("approvers", name), f"{name!r} is a built-in group. Choose another name."
    if written.default_approvers not in groups:
        yield ("default_approvers",), unknown_group(written.default_approvers)
    if written.emergency and written.emergency.group not in groups:
        yield ("emergency", "from"), unknown_group(written.emergency.group)
    elif written.emergency and groups[written.emergency.group].codeowners:
        yield ("emergency", "from"), "an emergency has no file, and so no code owners. Name users or teams."
    if written.safe and not any(map(is_production, written.environments)):
        yield ("safe",), "the safe list never applies to production. Say which stacks that is, under `environments`."
    for index, entry in enumerate(written.safe):
        if entry.name in [earlier.name for earlier in written.safe[:index]] + [rule.name for rule in written.rules]:
            yield ("safe", index), f"two rules are called {entry.name!r}. Rename one."
    seen: set[str] = set()
    for index, rule in enumerate(written.rules):
        at = ("rules", index)
        if rule.name in seen:
            yield at, f"two rules are called {rule.name!r}. Rename one."
        seen.add(rule.name)
        if any(rule.name == fixed.name for fixed in FIXED):
            yield at, f"the built-in rule {rule.name!r} cannot be overridden. Remove this rule."
        elif rule.when is None and rule.name not in _BUILT_IN:
            yield (
                at,
                f"{rule.name!r} needs `when`, unless it overrides a built-in rule. {nearest(rule.name, _BUILT_IN)}",
            )
        for name in rule.when.type if rule.when else ():
            if meant := _misspelt_type(name, written):
                yield (
                    (*at, "when", "type"),
                    f"{name!r} looks like a slip. Did you mean {meant!r}? If not, add it to `catalog`.",
                )
        for name in rule.when.environment if rule.when else ():
            if name not in written.environments:
                yield (
                    (*at, "when", "environment"),
                    f"no environment is called {name!r}. {nearest(name, written.environments)}",
                )
        if rule.require and rule.require.group not in groups:
            yield (*at, "require", "from"), unknown_group(rule.require.group)
        elif rule.require:
            group = groups[rule.require.group]
            people = len({user.lower() for user in group.users})
            if not (group.teams or group.permission or group.codeowners) and people < rule.require.count:
                yield (*at, "require", "count"), f"{group.name!r} has only {people}. Lower the count, or add people."
