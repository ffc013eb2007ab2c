"""The inputs of `decide`, for tests that call it with no plan and no forge."""

from datetime import UTC, datetime, timedelta

from gate.decision.acceptances import Acceptances
from gate.model.decision import Run
from gate.model.policy import PERMISSIONS, Group, Policy, Rule, When
from gate.model.report import Attribute, Finding, PlannedChange, Report, Stack

SHOWN = datetime(2026, 1, 5, tzinfo=UTC)
RUN = Run(id="run", time=SHOWN + timedelta(days=1), gate_version="1", repository="acme/estate", pull_request=1)
NO_ACCEPTANCES = Acceptances((), (), RUN.time.date())
PEOPLE = {"reviewer": "write", "lead": "maintain", "admin": "admin", "author": "admin", "stranger": None}


class Directory:
    def has_permission(self, login, permission):
        return PEOPLE[login] in PERMISSIONS[PERMISSIONS.index(permission) :]

    def can_read_team(self, team):
        return True

    def in_team(self, login, team):
        return login in ("lead", "admin")

    owns_through = in_team

    def has_role(self, login, role):
        return PEOPLE[login] == role


def report_of(stack, stories):
    findings, changes = [], []
    for story in stories:
        item = {"stack": stack, "address": f"acme_thing.{story}", "type": "acme_thing"}
        action = {"keeps": None, "destroy": "delete"}.get(story, "update")
        if action:
            changes.append(PlannedChange(**item, action=action, digest=f"{stack} change {story}"))
        if story != "plain":
            what = {"kind": "destroy"} if story == "destroy" else {"kind": "drift", "effect": story}
            name = f"{stack} {story}"
            findings.append(Finding(**item, **what, id=name, digest=name, severity="high", summary="", action=action))
    unused = {"tool_version": None, "planned_at": None, "settings_digest": "", "types": (), "noise": {}, "gaps": ()}
    return Report(
        (Stack(name=stack, plan_digest=f"{stack} {stories}", resources=4, **unused),), (*findings,), (*changes,)
    )


WRITERS, OWNERS = Group("writers", permission="write"), Group("codeowners", codeowners=True)


def policy_of(require, **settings):
    return Policy(origin="", digest="", rules=(Rule("all", When(), require),), **settings)


def attribute(**fields):
    return Attribute(path="size", summary="", severity="medium", **fields)
