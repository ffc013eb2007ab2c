"""Weighs the attaching and detaching of a policy by the document that the plan shows for it."""

from functools import cache, cached_property

from msgspec.structs import replace

from gate.findings.compare.edit import Edit
from gate.findings.compare.exposure import is_administration
from gate.findings.compare.iam_policies import read_statements
from gate.findings.compare.statements import IamStatement
from gate.model.paths import matches
from gate.model.plan import Plan

# Where the plan does not show a policy, its name is all that there is to go by.
_ADMIN_NAMES = ("*/admin", "*/administrator*", "*adminaccess", "*admin-access", "*admin_access", "*fulladmin*")
_DENYING_NAMES = (
    "*deny*",
    "*quarantine*",
    "*guardrail*",
    "*restrict*",
    "*enforce*mfa*",
    "*force*mfa*",
    "*require*mfa*",
)


class AttachedPolicies:
    """The managed IAM policies in a plan's state, by ARN."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._statements = cache(self._read)

    def weighed(self, edit: Edit) -> Edit:
        """Weigh an edit again if it attaches an administrator's policy, or detaches one that denies."""
        if _is_policy(edit.new):
            statements = self._statements(edit.new)
            by_name = statements is None and matches(edit.new.lower(), _ADMIN_NAMES)
            if by_name or any(statement.allow and is_administration(statement) for statement in statements or ()):
                return replace(edit, severity="critical")
        elif _is_policy(edit.old):
            statements = self._statements(edit.old)
            if statements is None and matches(edit.old.rpartition("/")[2].lower(), _DENYING_NAMES):
                return replace(edit, severity="high", phrase=f"{edit.phrase}, whose name says that it denies")
            if any(not statement.allow for statement in statements or ()):
                return replace(edit, severity="high", phrase=f"{edit.phrase}, with the Deny that it holds")
        return edit

    def _read(self, arn: str) -> list[IamStatement] | None:
        return read_statements(self._documents[arn]) if arn in self._documents else None

    @cached_property
    def _documents(self) -> dict[str, object]:
        policies = (resource.live() for resource in self._plan.state if resource.type == "aws_iam_policy")
        return {str(policy.get("arn")): policy["policy"] for policy in policies if policy.get("policy")}


def _is_policy(entry: object) -> bool:
    return isinstance(entry, str) and entry.startswith("arn:") and ":policy/" in entry
