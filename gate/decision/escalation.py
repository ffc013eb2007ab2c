"""Whom an item waits for, by name."""

from collections.abc import Iterator, Sequence

from gate.decision.codeowners import code_owners
from gate.decision.rules import Item
from gate.model.decision import Requirement
from gate.model.paths import main_file
from gate.model.policy import Group, Policy
from gate.model.review import ForgeName

_BUILT_IN = ("writers", "admins", "codeowners")


def escalated_to(
    item: Item, required: Sequence[Requirement], owner: str, policy: Policy, codeowners: str, forge: ForgeName
) -> tuple[str, ...]:
    """Return the groups whose approval the item needs, each followed by its people and teams.

    A group such as "writers" names nobody. The item's owner then takes its place, or else the code owners of its file.
    """

    def stand_ins() -> Iterator[str]:
        group = policy.groups.get(owner)
        if group and _members(group):
            yield from (group.name, *_members(group))
        elif not group and owner not in _BUILT_IN:
            yield owner.removeprefix("@")
        else:
            sections = code_owners(codeowners, item.owned_file or main_file(item.stack), forge)
            yield from (name.removeprefix("@") for names in sections for name in names if not name.startswith("@@"))

    names: list[str] = []
    for group in (requirement.approvers for requirement in required):
        names += (group.name, *_members(group)) if _members(group) else tuple(stand_ins()) or (group.name,)
    return tuple(dict.fromkeys(names))


def _members(group: Group) -> tuple[str, ...]:
    return *group.users, *group.teams, *group.owners
