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
# What GitLab calls them.
ROLE_NAMES: dict[Permission, str] = {"write": "Developer", "maintain": "Maintainer", "admin": "Owner"}
Mode = Literal["enforce", "advisory"]
Tool = Literal["terraform", "tofu", "terragrunt"]

GATE_FOLDER = ".gate/"
POLICY_FILE = ".gate/policy.yml"
CASES_FILE = ".gate/tests.yml"
ACCEPTED_FILE = ".gate/accepted.yml"


class Group(Struct, frozen=True):
    """The people who may approve. Anyone who fits one of the fields belongs to it."""

    name: str
    users: tuple[str, ...] = ()
    teams: tuple[str, ...] = ()
    permission: Permission | None = None
    codeowners: bool = False
    # The logins and teams that own a file or a finding. Unlike the others, they need write access.
    owners: tuple[str, ...] = ()


class FileOwners(Group, frozen=True):
    """A group with the owners that CODEOWNERS gives for one file. The forge's own rule says who in a team is one."""

    # Only GitLab has these. Unlike `permission`, a role does not take in the higher ones.
    roles: tuple[Permission, ...] = ()


def owning_roles(group: Group) -> tuple[Permission, ...]:
    return group.roles if isinstance(group, FileOwners) else ()


class When(Struct, frozen=True):
    """The condition of a rule. Every field that is set must match, and a list matches when one entry does."""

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
        """Whether the condition uses a field that planned changes do not have."""
        return bool(
            self.kind or self.min_severity or self.effect or self.attribution or self.trait or self.without_trait
        )


class Require(Struct, frozen=True):
    """The approvals that a rule asks for: from whom, how many, and whether each must give a reason."""

    group: Group
    count: int = 1
    reason: bool = False


class Rule(Struct, frozen=True):
    """A condition, and what follows for the items that match it.

    With neither `require` nor `block`, they are only reported.
    """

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
        """Return whether the path is the selector's attribute, or lies beneath it."""
        return len(parse_names(self.attribute)) <= len(names) and self.touches(names)

    def touches(self, names: Names) -> bool:
        """Return whether the path is the selector's attribute, lies beneath it or contains it."""
        return all(matches(name, [step]) for step, name in zip(parse_names(self.attribute), names, strict=False))

    def __str__(self) -> str:
        return f"{self.attribute} on {self.type if self.address == '*' else self.address}"


class Suppression(Struct, frozen=True):
    """An entry of the policy that leaves some drift out of the findings."""

    selector: Selector
    owner: str
    reason: str
    until: date | None
    location: Location

    def expired(self, today: date) -> bool:
        return self.until is not None and self.until < today


class Acceptance(Struct, frozen=True):
    """A decision to live with one finding until a given day."""

    id: str
    owner: str
    reason: str
    # The last day on which it holds, in UTC.
    until: date


class StackSettings(Struct, frozen=True):
    """How one stack is planned, and what affects it besides its code."""

    folder: str
    workspace: str | None = None
    # Both are relative to the folder. An entry of `backend_config` is a file, or KEY=VALUE.
    var_files: tuple[str, ...] = ()
    backend_config: tuple[str, ...] = ()
    # Patterns, from the repository's root.
    paths: tuple[str, ...] = ()
    tool: Tool = "terraform"


class EvidenceSettings(Struct, frozen=True):
    require: tuple[SourceName, ...] = ()
    automation: tuple[str, ...] = ()
    # By account.
    roles: dict[str, str] = {}
    window_days: int | None = None
    time_budget: int = 120


class ManagedElsewhere(Struct, frozen=True, kw_only=True):
    """An entry of the policy for live resources that something other than these stacks manages."""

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
    """Who may authorize a change by hand, and for how long at most."""

    group: Group
    max_window: timedelta


class SafeEntry(Struct, frozen=True, kw_only=True):
    """An entry of the safe list: a kind of change that may pass without a person."""

    name: str
    allow: Literal["revert", "increase"]
    selector: Selector
    up_to: int | None = None
    per_day: int | None = None


class Policy(Struct, frozen=True, kw_only=True):
    """The rules and settings under which a run finds and decides."""

    # The file that it was read from, or the name of a built-in policy.
    origin: str
    digest: str
    rules: tuple[Rule, ...]
    mode: Mode = "enforce"
    hide_values: bool = False
    hide_plan_values: bool = False
    owner: str | None = None
    # Accounts that are the stacks' own, besides those that a plan shows.
    accounts: tuple[str, ...] = ()
    environments: dict[str, tuple[str, ...]] = {}
    tool: Tool = "terraform"
    stacks: dict[str, StackSettings] = {}
    max_plan_age: timedelta | None = None
    evidence: EvidenceSettings = EvidenceSettings()
    inventory: InventorySettings = InventorySettings()
    approve_by_comment: tuple[str, ...] = ()
    suppressions: tuple[Suppression, ...] = ()
    # Attributes whose values may change without dropping approvals.
    volatile: tuple[Selector, ...] = ()
    catalog: dict[str, ResourceType] = {}
    groups: dict[str, Group] = {}
    default_approvers: Group = Group("writers", permission="write")
    ledger: LedgerSettings = LedgerSettings()
    emergency: Emergency | None = None
    safe: tuple[SafeEntry, ...] = ()
    # Planned changes carry their masked values, though no expression reads them.
    keeps_values: bool = False
    # The ids of the findings that the acceptances file and the ledger accept.
    accepted_ids: frozenset[str] = frozenset()

    @property
    def uses_codeowners(self) -> bool:
        return any(rule.require and rule.require.group.codeowners for rule in self.rules)

    @property
    def uses_values(self) -> bool:
        return self.keeps_values or any(rule.when.expression for rule in self.rules)

    @property
    def settings_digest(self) -> str:
        """A digest of the settings that shape a report. The others may change before the report is decided."""
        suppressed = [(suppression.selector, suppression.until) for suppression in self.suppressions]
        catalog = {type: as_first_released(entry) for type, entry in self.catalog.items()}
        shown = self.hide_values, suppressed, self.volatile, catalog, self.uses_codeowners, self.uses_values
        no_plan_values = ["hide_plan_values"] if self.hide_plan_values else []
        return digest(*shown, *self.evidence.automation, *self.accounts, *no_plan_values)


def is_production(environment: str) -> bool:
    return environment.lower().startswith(("prod", "prd"))


def version_of(rule: Rule | SafeEntry | Emergency) -> str:
    """Return a short digest that changes with what the rule says, and with who is in its group."""
    return digest(msgspec.to_builtins(rule, enc_hook=str))[:12]
