"""The stack and the module that an unmanaged resource should go to."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from gate.findings.unmanaged.classify import CloudLocations, Holdings, is_near
from gate.model.inventory import Declared, LiveObject
from gate.model.paths import Names, module_calls
from gate.model.plan import Plan
from gate.model.terms import GLOBAL

# A key is often kept far from all that it encrypts, so it says nothing of where that belongs.
_KEPT_APART = "aws_kms_key"


class Placement(NamedTuple):
    """Where an unmanaged resource should go, and why. `stack` is None if it needs a new stack."""

    stack: str | None
    module: str
    reason: str
    guess: bool
    # The address of the block that already describes it, if the code has one.
    address: str | None = None


class Placer:
    """Chooses a stack and a module for each unmanaged resource, by its links to declared ones."""

    def __init__(
        self,
        plans: Mapping[str, Plan],
        declared: Sequence[Declared],
        holdings: Holdings,
        locations: CloudLocations,
        may_show: Callable[[str], bool],
    ) -> None:
        self._plans, self._holdings, self._locations, self._may_show = plans, holdings, locations, may_show
        self._users: dict[str, list[Declared]] = defaultdict(list)
        self._tags: dict[str, set[tuple[str, str]]] = defaultdict(set)
        self._modules: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for resource in declared:
            if resource.status == "managed":
                for key in resource.mentions:
                    self._users[key].append(resource)
                self._tags[resource.stack].update(resource.tags.items())
                self._modules[resource.stack, resource.type][resource.module] += 1
        self._callers = Counter(self._folder(stack, calls) for stack in plans for calls in plans[stack].module_sources)

    def place(self, live: LiveObject, needed: Sequence[tuple[LiveObject, Placement]]) -> Placement:
        """Choose a placement by the strongest link to a stack, or by likeness if there is no link.

        `needed` are the unmanaged resources that it depends on, and where they go.
        """
        stacks = {stack for stack, locations in self._locations.items() if live.account in locations}
        if not stacks:
            return Placement(None, "", f"No given stack is known to be in {live.account}, so it needs a new one.", True)
        for ties, says in self._ties(live):
            in_account = (declared for declared in ties if declared.stack in stacks)
            if found := sorted(in_account, key=lambda declared: declared.address):
                tied = {declared.stack for declared in found}
                stack = self._likeliest(live, tied)
                first = next(declared for declared in found if declared.stack == stack)
                reason = says.format(first.address) + (
                    " Another stack has such a link too, so this is a guess." if len(tied) > 1 else ""
                )
                if first.status == "planned":
                    return Placement(stack, first.module, reason, len(tied) > 1, first.address)
                return self._inside(stack, first.module, reason, len(tied) > 1)
        for other, placement in needed:
            if placement.stack and other.type != _KEPT_APART:
                reason = f"It depends on {other.id}, which goes there."
                return self._inside(placement.stack, placement.module, reason, placement.guess)
        return self._guess(live, stacks)

    def _ties(self, live: LiveObject) -> Iterator[tuple[list[Declared], str]]:
        """Yield each group of declared resources that is linked to this one, strongest first, with the reason."""
        named = [declared for key in live.keys for declared in self._holdings.of((live.type, key), live)]
        planned = [
            declared
            for declared in named
            if declared.status == "planned" and (declared.region or self._is_in(declared.stack, live))
        ]
        yield planned, "The plan would create it as {}."
        for reference in (need for need in live.needs if need[0] != _KEPT_APART):
            needed = [declared for declared in self._holdings.of(reference, live) if declared.status == "managed"]
            yield needed, "It depends on {}."
        users = (declared for key in (live.id, live.arn) for declared in self._users.get(key or "", ()))
        yield [declared for declared in users if is_near(declared, live)], "{} refers to it."

    def _is_in(self, stack: str, live: LiveObject) -> bool:
        return live.region == GLOBAL or live.region in self._locations[stack].get(live.account, ())

    def _likeness(self, live: LiveObject, stack: str) -> tuple[bool, int, int]:
        return self._is_in(stack, live), len(self._shared_tags(live, stack)), self._modules[stack, live.type].total()

    def _shared_tags(self, live: LiveObject, stack: str) -> list[str]:
        return sorted(key for key, value in live.tags.items() if (key, value) in self._tags[stack])

    def _likeliest(self, live: LiveObject, stacks: set[str]) -> str:
        return max(sorted(stacks), key=lambda stack: self._likeness(live, stack))

    def _guess(self, live: LiveObject, stacks: set[str]) -> Placement:
        stack = self._likeliest(live, stacks)
        in_region, _, alike = self._likeness(live, stack)
        signs = ["is in the same account" + (" and region" if in_region and live.region != GLOBAL else "")]
        if tags := list(filter(self._may_show, self._shared_tags(live, stack))):
            signs.append(f"has the same tags ({', '.join(tags[:3])})")
        if alike:
            signs.append(f"holds {alike:,} of this type")
        # Only where the type lives in one module.
        module = next(iter(modules)) if len(modules := self._modules[stack, live.type]) == 1 else ""
        return self._inside(
            stack, module, f"A guess, as nothing links it to a stack. This one {', and '.join(signs)}.", True
        )

    def _inside(self, stack: str, module: str, reason: str, guess: bool) -> Placement:
        """Place a resource in a module, or in the root module if that module is shared or is not local.

        A resource added to a module that is called twice would be created by the other call.
        """
        calls = module_calls(module)
        folders = [self._folder(stack, calls[:depth]) for depth in range(1, len(calls) + 1)]
        if "[" in module or any(folder is None or self._callers[folder] != 1 for folder in folders):
            why = f"{module} is shared or comes from elsewhere, so it goes to the root module."
            return Placement(stack, "", f"{reason} {why}", guess)
        return Placement(stack, module, reason, guess)

    def _folder(self, stack: str, calls: Names) -> str | None:
        sources = [self._plans[stack].module_sources.get(calls[:depth], "") for depth in range(1, len(calls) + 1)]
        local = all(source.startswith(("./", "../")) for source in sources)
        return posixpath.normpath(posixpath.join(stack, *sources)) if local else None
