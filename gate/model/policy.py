"""A policy with its names resolved and the built-in rules merged in."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import Any, Literal, get_args

import msgspec
from msgspec import Struct

from gate.model.catalog import ResourceType, as_first_released
from gate.model.digest import digest
from gate.model.paths import Names, matches, parse_names
from gate.model.source import Location
from gate.model.terms import Action, Attributed, Effect, Kind, Severity, SourceName, Trait

Permission = Literal["write", "maintain", "admin"]
PERMISSIONS: tuple[Permission, ...] = get_args(Permission)
Mode = Literal["enforce", "advisory"]

GATE_FOLDER = ".gate/"
POLICY_FILE = ".gate/policy.yml"
CASES_FILE = ".gate/tests.yml"
ACCEPTED_FILE = ".gate/accepted.yml"


class Group(Struct, frozen=True):
    """Anyone who fits one of the fields may approve."""

    name: str
    users: tuple[str, ...] = ()
    teams: tuple[str, ...] = ()
    permission: Permission | None = None
    codeowners: bool = False
    # The logins and teams that CODEOWNERS gives for one file. Unlike the others, they need write access.
    owners: tuple[str, ...] = ()


class When(Struct, frozen=True):
    """Every field that is set must match, and a list matches when one entry does."""

    kind: tuple[Kind, ...] = ()
    min_severity: Severity | None = None
    effect: tuple[Effect, ...] = ()
    attribution: tuple[Attributed, ...] = ()
    trait: tuple[Trait, ...] = ()
    without_trait: tuple[Trait, ...] = ()
    action: tuple[Action, ...] = ()
    type: tuple[str, ...] = ()
    address: tuple[str, ...] = ()
    stack: tuple[str, ...] = ()
    environment: tuple[str, ...] = ()
    expression: Callable[[dict[str, Any]], bool] | None = None

    @property
    def findings_only(self) -> bool:
        return bool(
            self.kind or self.min_severity or self.effect or self.attribution or self.trait or self.without_trait
        )


class Require(Struct, frozen=True):
    group: Group
    count: int = 1
    reason: bool = False


class Rule(Struct, frozen=True):
    """With neither `require` nor `block`, what it matches is only reported."""

    name: str
    when: When
    require: Require | None = None
    block: str | None = None
    owner: str | None = None
    # No policy lifts it, not even by advisory mode.
    fixed: bool = False


class Selector(Struct, frozen=True):
    """An attribute, and all beneath it, on some resources."""

    attribute: str
    type: str = "*"
    address: str = "*"

    def selects(self, type: str, address: str) -> bool:
        return matches(type, [self.type]) and matches(address, [self.address])

    def covers(self, names: Names) -> bool:
        return len(parse_names(self.attribute)) <= len(names) and self.touches(names)

    def touches(self, names: Names) -> bool:
        return all(matches(name, [step]) for step, name in zip(parse_names(self.attribute), names, strict=False))

    def __str__(self) -> str:
        return f"{self.attribute} on {self.type if self.address == '*' else self.address}"


class Suppression(Struct, frozen=True):
    selector: Selector
    owner: str
    reason: str
    until: date | None
    location: Location

    def expired(self, today: date) -> bool:
        return self.until is not None and self.until < today


class Acceptance(Struct, frozen=True):
    id: str
    owner: str
    reason: str
    # The last day on which it holds, in UTC.
    until: date


class EvidenceSettings(Struct, frozen=True):
    require: tuple[SourceName, ...] = ()
    automation: tuple[str, ...] = ()
    # By account.
    roles: dict[str, str] = {}
    window_days: int | None = None
    time_budget: int = 120


class ManagedElsewhere(Struct, frozen=True, kw_only=True):
    type: str = "*"
    id: str = "*"
    tag: dict[str, str] = {}
    owner: str
    reason: str


class InventorySettings(Struct, frozen=True):
    regions: tuple[str, ...] = ()
    accounts: tuple[str, ...] = ()
    time_budget: int = 900
    managed_elsewhere: tuple[ManagedElsewhere, ...] = ()


class LedgerSettings(Struct, frozen=True):
    store: str | None = None
    retention_days: int | None = None
    lock_mode: Literal["compliance", "governance"] = "compliance"
    timestamp_url: str | None = None
    # Public keys, in PEM form.
    keys: tuple[str, ...] = ()


class Emergency(Struct, frozen=True):
    group: Group
    max_window: timedelta


class SafeEntry(Struct, frozen=True, kw_only=True):
    name: str
    allow: Literal["revert", "increase"]
    selector: Selector
    up_to: int | None = None
    per_day: int | None = None


class Policy(Struct, frozen=True, kw_only=True):
    origin: str
    digest: str
    rules: tuple[Rule, ...]
    mode: Mode = "enforce"
    hide_values: bool = False
    owner: str | None = None
    # Accounts that are the stacks' own, besides those that a plan shows.
    accounts: tuple[str, ...] = ()
    environments: dict[str, tuple[str, ...]] = {}
    # Each stack, and the paths outside it that affect it.
    stacks: dict[str, tuple[str, ...]] = {}
    max_plan_age: timedelta | None = None
    evidence: EvidenceSettings = EvidenceSettings()
    inventory: InventorySettings = InventorySettings()
    approve_by_comment: tuple[str, ...] = ()
    suppressions: tuple[Suppression, ...] = ()
    volatile: tuple[Selector, ...] = ()
    catalog: dict[str, ResourceType] = {}
    groups: dict[str, Group] = {}
    default_approvers: Group = Group("writers", permission="write")
    ledger: LedgerSettings = LedgerSettings()
    emergency: Emergency | None = None
    safe: tuple[SafeEntry, ...] = ()
    # Planned changes carry their masked values, though no expression reads them.
    keeps_values: bool = False
    # Updates and replacements do, for a record. No decision depends on this.
    shows_updates: bool = False
    # The ids of the findings that the acceptances file and the ledger accept.
    accepted_ids: frozenset[str] = frozenset()
    # With this, approvals are bound to hidden values too.
    seal_key: bytes | None = None

    @property
    def uses_codeowners(self) -> bool:
        return any(rule.require and rule.require.group.codeowners for rule in self.rules)

    @property
    def uses_values(self) -> bool:
        return self.keeps_values or any(rule.when.expression for rule in self.rules)

    @property
    def settings_digest(self) -> str:
        """Of all that finding reads. The rest can change between finding and deciding."""
        suppressed = [(suppression.selector, suppression.until) for suppression in self.suppressions]
        catalog = {type: as_first_released(entry) for type, entry in self.catalog.items()}
        shown = self.hide_values, suppressed, self.volatile, catalog, self.uses_codeowners, self.uses_values
        return digest(*shown, *self.evidence.automation, *self.accounts)


def is_production(environment: str) -> bool:
    return environment.lower().startswith(("prod", "prd"))


def version_of(rule: Rule | SafeEntry | Emergency) -> str:
    """Changes with what the rule says, and with who is in its group."""
    return digest(msgspec.to_builtins(rule, enc_hook=str))[:12]
