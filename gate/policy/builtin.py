"""The rules that apply with or without a policy file. A policy overrides them by name."""

from msgspec.structs import replace

from gate.model.digest import digest
from gate.model.policy import Group, Policy, Require, Rule, When

WRITERS = Group("writers", permission="write")
ADMINS = Group("admins", permission="admin")
GROUPS = {group.name: group for group in (WRITERS, ADMINS, Group("codeowners", codeowners=True))}

FIXED = (
    Rule(
        "import-replace",
        When(kind=("import_replace",)),
        block="Applying would destroy the object that is being imported. No approval lifts this.",
        fixed=True,
    ),
    Rule(
        "invalid-policy",
        When(kind=("policy_change",), trait=("invalid",)),
        block="Once merged, this file would stop the gate for every pull request.",
        fixed=True,
    ),
)


def default_rules(approvers: Group) -> tuple[Rule, ...]:
    """Return the built-in rules that a policy may override."""
    require = Require(approvers)
    return (
        Rule(
            "import-change",
            When(kind=("import_change",), without_trait=("cosmetic",)),
            block="An import must leave the object as it is.",
        ),
        Rule("stale-plan", When(kind=("stale_plan",)), block="The plan does not match what is live."),
        Rule("partial-plan", When(kind=("partial_plan",)), require),
        Rule("empty-state", When(kind=("empty_state",)), require),
        Rule("source-conflict", When(kind=("source_conflict",)), require),
        Rule("import-cosmetic", When(kind=("import_change",), trait=("cosmetic",)), require),
        Rule("drift-on-target", When(kind=("drift",), trait=("target",)), require),
        Rule("serious-drift", When(kind=("drift",), min_severity="high"), require),
        Rule("orphaned", When(kind=("orphaned",), without_trait=("retired",)), require),
        Rule("destroy", When(kind=("destroy",), min_severity="medium"), require),
        Rule("weakens", When(kind=("weakens",)), require),
        Rule("risky-suppression", When(kind=("risky_suppression",), trait=("added", "hides_drift")), require),
        Rule("policy-change", When(kind=("policy_change",)), require),
    )


def default_policy(approvers: Group = WRITERS) -> Policy:
    """Return the policy of a repository that has no policy file."""
    rules = (*FIXED, *default_rules(approvers))
    return Policy(
        origin="built-in default", digest=digest(rules), rules=rules, groups=GROUPS, default_approvers=approvers
    )


def repair_policy() -> Policy:
    """Return the policy for a pull request that only mends a broken one: the built-in rules, with admins to approve."""
    return replace(default_policy(ADMINS), origin="built-in repair policy")
