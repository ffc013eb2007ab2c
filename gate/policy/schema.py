"""The policy file and the acceptance file, as people write them."""

import re
from datetime import date
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from gate.model.catalog import ResourceType
from gate.model.policy import Mode, Permission, Tool
from gate.model.terms import DRIFT_KINDS, Action, Attributed, Effect, Kind, Severity, SourceName, Trait
from gate.model.times import AGE
from gate.policy.dates import read_date

ACCEPTABLE_ID = r"^[0-9a-f]{12}-[0-9a-f]{16}$"

_Item = TypeVar("_Item")


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _shaped(pattern: str, advice: str) -> AfterValidator:
    """Return a validator that refuses text which would load and then never match, such as `a, b` for a list."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text) or text.lower() in ("true", "false"):
            raise ValueError(f"{text!r} is not {advice}")
        return text

    return AfterValidator(check)


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_Account = Annotated[Text, AfterValidator(lambda name: name.removeprefix("@"))]
Login = Annotated[_Account, _shaped(r"[\w.-]+", "a login. Write several as [one, other], and teams under `teams`")]
Team = Annotated[_Account, _shaped(r"[\w.-]+(/[\w.-]+)*", "a team. Write it as ORGANIZATION/TEAM, or a group's path")]
Type = Annotated[Text, _shaped(r"[a-z0-9_*-]+", "a resource type. Write several as [one, other]")]
Paths = Annotated[Text, _shaped(r"[^!,][^,]*", "a path pattern. Write several as [one, other]; none can be negated")]
Role = Annotated[Text, _shaped(r"arn:[\w-]+:iam::\d{12}:role/\S+", "a role's ARN")]
AccountId = Annotated[str, _shaped(r"\d{12}", "an account id, which has 12 digits")]
OwnAccount = Annotated[
    Text,
    _shaped(r"\d{12}|[a-z][a-z0-9.@_-]+|[0-9a-f]{64}", "an AWS account of 12 digits, a Google project or a domain"),
]
Region = Annotated[Text, _shaped(r"[a-z]+(-[a-z]+)+-\d+", "a region, such as eu-west-1. Write several as [one, other]")]
Sentence = Annotated[Text, _shaped(r"(?s).+", "a reason. Say why this is blocked")]
Age = Annotated[str, StringConstraints(pattern=AGE)]
Day = Annotated[date, BeforeValidator(lambda value: read_date(str(value)))]
Version = Annotated[Literal[1], BeforeValidator(lambda value: 1 if value == "1" else value)]
# One value, or a list of them.
Some = Annotated[list[_Item], Field(min_length=1, json_schema_extra={"x-or-one": True}), BeforeValidator(_listed)]


class Strict(BaseModel):
    """A model that refuses unknown keys."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class GroupEntry(Strict):
    """A group of approvers. Anyone who fits one of these fields may approve."""

    users: Some[Login] = []
    teams: Some[Team] = []
    """ORGANIZATION/TEAM on GitHub, or a group's full path on GitLab. They need a token that can read teams."""
    permission: Permission | None = None
    """This permission on the repository, or a higher one."""
    codeowners: bool = False
    """The code owners of the file that declares the resource."""

    @model_validator(mode="after")
    def _names_someone(self) -> Self:
        if not (self.users or self.teams or self.permission or self.codeowners):
            raise ValueError("this names nobody. Give users, teams, permission or codeowners")
        return self


class WhenEntry(Strict):
    """The condition of a rule. All the given fields must match.

    Without a field that only findings have, planned changes match too.
    """

    kind: Some[Kind] = []
    min_severity: Severity | None = None
    effect: Some[Effect] = []
    attribution: Some[Attributed] = []
    """Who made the drift. `unattributable` is every case in which nobody is named."""
    trait: Some[Trait] = []
    without_trait: Some[Trait] = []
    action: Some[Action] = []
    type: Some[Type] = []
    """Resource types. `*` matches anything."""
    address: Some[Text] = []
    """Resource addresses. `*` matches anything."""
    stack: Some[Paths] = []
    """Stack paths, as in .gitignore but from the root."""
    environment: Some[Text] = []
    expression: Annotated[Text, Field(max_length=2000)] | None = None
    """A CEL condition on `item`, tried on what the other fields match."""

    @model_validator(mode="after")
    def _can_match(self) -> Self:
        if self.effect and self.kind and set(DRIFT_KINDS).isdisjoint(self.kind):
            raise ValueError("only drift and orphaned findings have an effect, so this never matches. Use `action`")
        return self


class RequireEntry(Strict):
    """The approvals that a rule asks for."""

    group: Text = Field(alias="from")
    """A name under `approvers`, or writers, admins or codeowners."""
    count: int = Field(default=1, ge=1)
    reason: bool = False
    """An approval counts only if its review has text."""


class RuleEntry(Strict):
    """A condition, and whether what matches it needs approval, is blocked or is only reported."""

    name: Text
    """The name of a built-in rule overrides that rule."""
    when: WhenEntry | None = None
    """An override may leave this out, to keep the built-in rule's."""
    require: RequireEntry | None = None
    block: Sentence | None = None
    """Why this is blocked."""
    report: bool = False
    """Only report. It switches a built-in rule off; other rules still apply."""
    owner: Text | None = None

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if [bool(self.require), bool(self.block), self.report].count(True) != 1:
            raise ValueError("a rule needs exactly one of require, block and report")
        return self


class SelectorEntry(Strict):
    """An attribute, and all beneath it, on the resources that match the type and the address."""

    attribute: Text
    """A dotted path, such as tags.PatchedAt. `*` matches anything within a step."""
    type: Type = "*"
    address: Text = "*"


class SuppressionEntry(SelectorEntry):
    """Drift to leave out of the findings, with who answers for that and why."""

    owner: Text
    reason: Text
    until: Day | None = None


class StackEntry(Strict):
    """How a stack is planned. A list in place of these keys stands for `paths`."""

    model_config = ConfigDict(json_schema_extra={"x-or-paths": True})

    folder: Text | None = None
    """The root module, if several stacks share it. The stack's name is then FOLDER/NAME."""
    workspace: Annotated[Text, _shaped(r"[\w.~][\w.~-]*", "the name of a workspace")] | None = None
    var_files: Some[Text] = []
    """Files for -var-file, relative to the folder."""
    backend_config: Some[Text] = []
    """Files for -backend-config, relative to the folder, or settings as KEY=VALUE."""
    paths: list[Paths] = []
    """Other paths that affect the stack, from the repository's root. Local modules need not be listed."""
    tool: Tool | None = None
    """The program that plans this stack, if it is not the policy's `tool`."""

    @model_validator(mode="before")
    @classmethod
    def _from_paths(cls, written: Any) -> Any:
        return {"paths": written or []} if written is None or isinstance(written, list) else written


class EvidenceEntry(Strict):
    """How the gate reads audit logs and live values."""

    require: Some[SourceName] = []
    """Sources without which the gate does not decide."""
    automation: Some[Text] = []
    """Roles and users that are not people, by name or ARN. `*` matches anything."""
    roles: dict[AccountId, Role] = {}
    """The role to assume in each account."""
    window_days: int | None = Field(default=None, ge=1, le=3650)
    """How far back from the plan to search. By default 90 days, but all of a folder."""
    time_budget: int = Field(default=120, ge=1, le=3600)
    """Seconds for all the evidence of one run."""


class ManagedElsewhereEntry(Strict):
    """Live resources that something other than these stacks manages. All the given fields must match."""

    type: Type = "*"
    id: Text = "*"
    """The resource's import id, name or ARN. `*` matches anything."""
    tag: dict[Text, str] = {}
    """Tags that it must have. In a value, `*` matches anything."""
    owner: Text
    reason: Text

    @model_validator(mode="after")
    def _selects_something(self) -> Self:
        if not (self.type.strip("*") or self.id.strip("*") or self.tag):
            raise ValueError("this would cover every resource. Give a type, an id or a tag")
        return self


class InventoryEntry(Strict):
    """Where a scan lists live resources, and which of them are managed elsewhere."""

    regions: Some[Region] = []
    """The regions to list. By default, those that the plans are in."""
    accounts: Some[AccountId] = []
    """The accounts to list. By default, those that the plans are in. Their roles are under `evidence.roles`."""
    time_budget: int = Field(default=900, ge=1, le=21600)
    """Seconds for all the listing of one run."""
    managed_elsewhere: list[ManagedElsewhereEntry] = []


class LedgerEntry(Strict):
    """Where records are kept, and whose signatures are trusted."""

    store: Text | None = None
    """A folder, git:BRANCH, git:URL#BRANCH or s3://BUCKET/PREFIX."""
    retention_days: int | None = Field(default=None, ge=1, le=36500)
    """On S3, Object Lock holds each record for this long. The gate itself never deletes one."""
    lock_mode: Literal["compliance", "governance"] = "compliance"
    timestamp_url: Annotated[Text, _shaped(r"https?://\S+", "an http or https address")] | None = None
    """An RFC 3161 authority that timestamps each signature."""
    keys: Some[Annotated[Text, _shaped(r"(?s)-----BEGIN PUBLIC KEY-----.+", "a public key in PEM form")]] = []
    """The public keys whose signatures are trusted, earlier ones included."""


class EmergencyEntry(Strict):
    """Who may authorize a change by hand, and for how long at most."""

    group: Text = Field(alias="from")
    """Who may authorize a change by hand: a name under `approvers`, or writers or admins."""
    max_window: Age = "24h"


class SafeListEntry(Strict):
    """What may pass without a person, outside production."""

    name: Text
    allow: Literal["revert", "increase"]
    """`revert` is for drift that automation made, and `increase` for a number such as that of replicas."""
    type: Type = "*"
    address: Text = "*"
    attribute: Text = "*"
    """For `increase`, the number's path, or `count` for further instances of a resource."""
    up_to: int | None = Field(default=None, ge=1)
    per_day: int | None = Field(default=None, ge=1)
    """How many resources may pass in one day, in UTC. It is counted from the ledger."""

    @model_validator(mode="after")
    def _is_bounded(self) -> Self:
        if self.allow == "revert" and (self.up_to or not self.per_day):
            raise ValueError("`revert` needs per_day, and takes no up_to")
        if self.allow == "increase" and not (self.up_to and self.attribute != "*"):
            raise ValueError("`increase` needs an attribute, and its ceiling as up_to")
        if self.attribute == "count" and self.type == self.address == "*":
            raise ValueError("`count` needs a type or an address")
        return self


class PolicyFile(Strict):
    """A Drift Gate policy."""

    version: Version
    mode: Mode = "enforce"
    """`advisory` reports what would have been stopped."""
    hide_values: bool = False
    """Show which attributes differ, and no values."""
    hide_plan_values: bool = False
    """List the planned changes with the names of their attributes, and no values. Findings keep theirs."""
    owner: Text | None = None
    """Owns the findings to which no rule gives an owner."""
    accounts: Some[OwnAccount] = []
    """AWS accounts, Google projects and Google domains that are your own. A new object may let them in."""
    environments: dict[str, Some[Paths]] = {}
    """Stack paths by environment. Every stack must then be in one."""
    tool: Tool = "terraform"
    """The program with which `gate plan` plans the stacks."""
    stacks: dict[str, StackEntry] = {}
    """Every stack, by name. Each must report when a pull request affects it."""
    max_plan_age: Age | None = None
    """How old a plan may be, such as 90m, 24h or 7d."""
    evidence: EvidenceEntry = EvidenceEntry()
    inventory: InventoryEntry = InventoryEntry()
    """Where to look for resources that no stack manages."""
    approvers: dict[str, GroupEntry] = {}
    default_approvers: Text = "writers"
    """Who approves under the built-in rules."""
    approve_by_comment: Some[Login] = []
    """For a solo maintainer: these people may approve with a comment, even their own pull requests."""
    rules: list[RuleEntry] = []
    suppress: list[SuppressionEntry] = []
    volatile: list[SelectorEntry] = []
    """Attributes whose values may change without dropping approvals."""
    catalog: dict[str, ResourceType] = {}
    """Additions to the shipped catalog, by resource type."""
    ledger: LedgerEntry = LedgerEntry()
    emergency: EmergencyEntry | None = None
    safe: list[SafeListEntry] = []


class AcceptanceEntry(Strict):
    """One accepted finding, with who answers for it, why, and the last day."""

    id: Annotated[str, StringConstraints(pattern=ACCEPTABLE_ID)]
    owner: Text
    reason: Text
    until: Day


class AcceptedFile(Strict):
    """Drift that someone has chosen to live with, for a time."""

    version: Version
    accepted: list[AcceptanceEntry] = []


def json_schema(model: type[BaseModel]) -> dict[str, Any]:
    """Return the model's JSON Schema, in which a single value is allowed wherever the gate reads it as a list."""
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **_allow_one(model.model_json_schema())}


def _allow_one(node: Any) -> Any:
    if not isinstance(node, dict):
        return [_allow_one(item) for item in node] if isinstance(node, list) else node
    node = {key: _allow_one(item) for key, item in node.items()}
    if node.pop("x-or-one", False):
        many = {key: node.pop(key) for key in ("type", "items", "minItems")}
        node.pop("default", None)
        node["anyOf"] = [many["items"], many]
    if node.pop("x-or-paths", False):
        return {"anyOf": [node, node["properties"]["paths"], {"type": "null"}]}
    return node
