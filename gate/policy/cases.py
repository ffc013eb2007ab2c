"""A team's own test cases for its policy, as people write them."""

from typing import Literal

from pydantic import Field

from gate.policy.schema import Login, Some, Strict, Team, Text, Version


class ApprovalEntry(Strict):
    """An approval that a test case supposes, with the approver's permission and teams."""

    by: Login
    reason: str = ""
    permission: Literal["read", "write", "maintain", "admin"] = "write"
    teams: Some[Team] = []


class CaseEntry(Strict):
    """One test case: a plan, its approvals, and the outcome that the policy should give."""

    name: Text
    plan: Text
    audit_log: Text | None = None
    stack: Text | None = None
    author: Login = "author"
    approvals: list[ApprovalEntry] = []
    expect: Literal["pass", "needs_approval", "block", "error"]
    rules: list[Text] | None = None


class CasesFile(Strict):
    """The file that `gate policy test` runs."""

    version: Version
    policy: Text = "policy.yml"
    codeowners: str = ""
    cases: list[CaseEntry] = Field(min_length=1)
