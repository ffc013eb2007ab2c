"""The vocabulary of findings. Each tuple is in order, worst first."""

from collections.abc import Iterable
from typing import Literal, get_args

Severity = Literal["critical", "high", "medium", "low"]
Effect = Literal["destroys", "recreates", "overwrites", "reverts", "keeps", "codifies"]
Kind = Literal[
    "import_replace",
    "import_change",
    "stale_plan",
    "destroy",
    "orphaned",
    "drift",
    "absorbed",
    "weakens",
    "partial_plan",
    "empty_state",
    "source_conflict",
    "policy_change",
    "risky_suppression",
    "recurrence",
    "unmanaged",
]
Action = Literal["replace", "delete", "forget", "update", "create", "import", "move", "invoke"]
Trait = Literal[
    "target",
    "cosmetic",
    "holds_data",
    "added",
    "hides_drift",
    "probable_import",
    "invalid",
    "unconfirmed",
    "retired",
    "unread",
]
Noise = Literal["empty", "reordered", "equivalent", "filled_in", "computed", "autoscaled", "echo"]
SourceName = Literal["audit_log", "live"]
Actor = Literal["person", "automation", "provider", "unknown"]
# `unattributable` is every case in which nobody is named, so that a log that cannot be read lifts no rule.
Attributed = Literal["person", "automation", "provider", "unattributable", "ambiguous", "unreachable"]
Outcome = Literal["block", "needs_approval", "pass"]

SEVERITIES: tuple[Severity, ...] = get_args(Severity)
EFFECTS: tuple[Effect, ...] = get_args(Effect)
KINDS: tuple[Kind, ...] = get_args(Kind)

# The region of what has none, such as a role.
GLOBAL = "global"

# The kinds that tell of a change made outside Terraform.
BY_HAND: tuple[Kind, ...] = ("drift", "orphaned")
# Those, and such a change once an apply has written it into the state.
DRIFT_KINDS: tuple[Kind, ...] = (*BY_HAND, "absorbed")
# The kinds that an entry in accepted.yml can cover.
ACCEPTABLE: tuple[Kind, ...] = (*DRIFT_KINDS, "risky_suppression")
# The effects of an apply that leaves the live value as it is.
LEFT_IN_PLACE: tuple[Effect, ...] = ("keeps", "codifies")


def worst(severities: Iterable[Severity]) -> Severity:
    return min(severities, key=SEVERITIES.index)


def at_least(severity: Severity, floor: Severity) -> bool:
    return SEVERITIES.index(severity) <= SEVERITIES.index(floor)


def rank(severity: Severity, effect: Effect | None) -> tuple[int, int]:
    """Return a sort key that puts the worst first."""
    return SEVERITIES.index(severity), EFFECTS.index(effect) if effect else len(EFFECTS)
