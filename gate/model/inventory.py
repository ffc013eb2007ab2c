"""What is live, what the plans hold, and what is in none of them."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from gate.model.policy import ManagedElsewhere
from gate.model.record import Listed
from gate.model.report import Finding
from gate.model.terms import Severity

# Why something live is counted neither as under code nor as unmanaged.
Reason = Literal[
    "aws",
    "parent",
    "cloudformation",
    "managed_elsewhere",
    "other_account",
    "state",
    "being_deleted",
    "being_forgotten",
    "newer_than_plan",
]
# A listed type, and an id or ARN.
Reference = tuple[str, str]

# A finding's stack, when no given stack is known to be in the resource's account.
NEW_STACK = "(new stack)"


class LiveObject(Struct, frozen=True, kw_only=True):
    """A resource as its service lists it. Its tags are in clear text, so it is never part of a result."""

    # What `import` takes.
    id: str
    arn: str | None = None
    # Another name by which it is known, such as an address's IP.
    name: str | None = None
    tags: dict[str, str] = {}
    created: datetime | None = None
    needs: tuple[Reference, ...] = ()
    left_out: Reason | None = None
    exposure: str | None = None
    # The type to import it as, where one call lists several of Terraform's types.
    import_as: str | None = None
    type: str = ""
    account: str = ""
    region: str = ""
    severity: Severity = "medium"
    # The commands that read it, each as a tuple of words.
    read_with: tuple[tuple[str, ...], ...] = ()

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(key for key in (self.id, self.arn, self.name) if key)


class Declared(Struct, frozen=True, kw_only=True):
    """An AWS object that a plan manages, or would create."""

    stack: str
    address: str
    module: str
    # As it is listed, so an aws_alb is an aws_lb.
    type: str
    status: Literal["managed", "forgotten", "planned"]
    # None where the plan does not say.
    account: str | None
    region: str | None
    # The live objects that it stands for.
    holds: tuple[Reference, ...]
    # The ids and ARNs among its values.
    mentions: frozenset[str]
    tags: dict[str, str]
    # From version 6 of the provider, an import id can name a region.
    takes_region: bool


class Coverage(Struct, frozen=True, kw_only=True):
    """Whether one type could be listed in one account and region."""

    account: str
    region: str
    type: str
    status: Literal["read", "unreachable"]
    # How many are live. Only when it was read.
    count: int | None = None
    # What was tried and the IAM actions that this needs. Only when it is unreachable.
    tried: str | None = None
    permissions: tuple[str, ...] = ()

    @property
    def place(self) -> str:
        return f"{self.account} {self.region}"


class Unmanaged(Struct, frozen=True, kw_only=True):
    """A live resource that none of the given stacks manages."""

    # The id of its finding.
    finding: str
    account: str
    region: str
    type: str
    id: str
    arn: str | None
    # Its Name tag, where that may be shown. No other tag's value is kept.
    name: str | None
    created: datetime | None
    severity: Severity
    exposure: str | None


class AdoptionStep(Struct, frozen=True):
    text: str
    # For a POSIX shell, in the stack's folder.
    commands: tuple[str, ...] = ()
    hcl: str | None = None


class Adoption(Struct, frozen=True, kw_only=True):
    """A proposal for importing one unmanaged resource: where it goes, and the steps to take."""

    resource: Unmanaged
    # None when no given stack is known to be in its account.
    stack: str | None
    # Empty for the root module.
    module: str
    address: str
    reason: str
    guess: bool
    import_id: str
    block: str
    steps: tuple[AdoptionStep, ...]
    # The findings of what should be adopted first.
    after: tuple[str, ...]


class ElsewhereUse(Struct, frozen=True):
    """A `managed_elsewhere` entry of the policy, and how many live resources it matched."""

    entry: ManagedElsewhere
    count: int


class Inventory(Struct, frozen=True, kw_only=True):
    """The result of listing what is live and comparing it with the plans."""

    coverage: tuple[Coverage, ...]
    # How the accounts and regions were chosen, and what the comparison could not see.
    notes: tuple[str, ...] = ()
    # Why nothing is called unmanaged. The fields below are then empty.
    withheld: str | None = None
    unmanaged: tuple[Unmanaged, ...] = ()
    findings: tuple[Finding, ...] = ()
    # Each comes after what it depends on.
    adoptions: tuple[Adoption, ...] = ()
    left_out: dict[Reason, int] = {}
    managed_elsewhere: tuple[ElsewhereUse, ...] = ()
    under_code: int = 0
    # From 0 to 1, of what is under code or unmanaged in the types that were read. None when that is nothing.
    share_under_code: float | None = None

    @property
    def unreachable(self) -> tuple[Coverage, ...]:
        return tuple(coverage for coverage in self.coverage if coverage.status == "unreachable")

    @property
    def complete(self) -> bool:
        """Whether everything was listed and compared.

        Only then does a resource that is no longer reported prove to be adopted or gone.
        """
        return bool(self.coverage) and not self.withheld and not self.unreachable

    def for_the_record(self) -> Listed:
        """Return the part of the inventory that a scan's record keeps."""
        whole = {coverage.place for coverage in self.coverage if not self.withheld} - {
            coverage.place for coverage in self.unreachable
        }
        return Listed(
            complete=self.complete,
            places=tuple(sorted(whole)),
            found={resource.finding: f"{resource.account} {resource.region}" for resource in self.unmanaged},
        )
