"""Which approvals count.

1. The approver is a person whom the rule allows, is not the author, and added nothing of their own.
2. The approval is still in force: it is that person's latest verdict.
3. It was given after the gate showed the requirement's fingerprint, and the gate has shown that fingerprint ever since.
4. If the apply keeps the drift, the approval is at most 14 days old.
5. It gives a reason, if the rule asks for one.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from gate.decision.rules import Item
from gate.model.decision import Approval, Requirement
from gate.model.digest import digest
from gate.model.policy import ROLE_NAMES, FileOwners, Group, owning_roles
from gate.model.report import Finding
from gate.model.review import Directory, ForgeName, Review, Reviewing, ReviewState, display_name

# An approval of drift that the apply keeps lasts this long. With a `Reason:` line, it is an acceptance too.
ACCEPTED_BY_APPROVAL = timedelta(days=14)

_WITHDRAWN: dict[ReviewState, str] = {
    "dismissed": "it was dismissed",
    "revoked": "it was revoked",
    "changes_requested": "requested changes afterwards",
}
_AGAIN = {"gitlab": "revoke the approval and approve again"}
_GIVE_REASON = {"gitlab": "add a note that gives it"}


def fingerprint(findings: Sequence[Finding], context: object, opaque: bool, reviewing: Reviewing | None) -> str:
    """Return a digest of what an approval is given for: these findings, in this pull request, in this context.

    `context` holds a digest of the stack's planned changes, and `opaque` says that one of them has a hidden or unknown
    value. No digest shows such a value, so the pull request's diff then becomes part of the fingerprint.
    """
    pull = reviewing and (reviewing.pull.repository, reviewing.pull.number, reviewing.pull.base)
    diff = reviewing.diff_digest if reviewing and (opaque or any(finding.opaque for finding in findings)) else None
    return digest(pull, sorted(map(bound_digest, findings)), context, diff)[:32]


def bound_digest(item: Item) -> str:
    """Return what an approval of the item is bound to: its digest, and the seal of its hidden values."""
    return item.digest + (item.seal or "")


def is_kept(item: Item) -> bool:
    """Return whether the item is drift that the apply keeps."""
    return isinstance(item, Finding) and item.effect == "keeps"


def weigh(
    requirement: Requirement,
    reviewing: Reviewing,
    by_comment: Sequence[str],
    oldest: datetime | None,
    *,
    all_in_time: bool,
) -> Requirement:
    """Return the requirement with the approvals that count, and with the reason why each other one does not.

    `by_comment` names those who may approve with a comment. Approvals from before `oldest` have run out. With
    `all_in_time`, no approval or reason is refused for having come before the findings were shown.
    """
    group = requirement.approvers
    published = None if all_in_time else reviewing.published.get(requirement.fingerprint)
    again = _AGAIN.get(reviewing.forge, "approve again")
    unreadable = _unreadable_teams(group, reviewing.directory)
    no_reason = f"this rule needs a reason: {_GIVE_REASON.get(reviewing.forge, 'approve again, with text')}"
    approvals = []
    for review, latest in _last_approvals(reviewing.reviews, by_comment):
        # A note from before the findings were shown is about something else.
        stale = review.reason_time and published and review.reason_time <= published
        reason = "" if stale else review.reason
        why_not = (
            _WITHDRAWN.get(latest.verdict)
            or _involved(review, reviewing)
            or why_outside(review.login, group, reviewing.directory, reviewing.forge)
            or (None if all_in_time else _too_early(review, published, again))
            or _too_old(review, oldest, again)
            or (no_reason if requirement.needs_reason and not reason else None)
        )
        approvals.append(Approval(review.login, review.time, reason, why_not))
    return replace(
        requirement,
        approvals=tuple(approval for approval in approvals if not approval.why_not),
        not_counted=tuple(approval for approval in approvals if approval.why_not),
        cannot_check=(*requirement.cannot_check, *(_team_fix(team, reviewing.forge) for team in unreadable)),
    )


def _last_approvals(reviews: Sequence[Review], by_comment: Sequence[str]) -> list[tuple[Review, Review]]:
    """Return each person's last review that is not a request for changes, paired with their latest review of all."""
    allowed = {login.lower() for login in by_comment}
    ordered = sorted(
        (
            review
            for review in reviews
            if not review.by_comment or (review.login.lower() in allowed and not review.code)
        ),
        key=lambda review: review.time,
    )
    latest = {review.login.lower(): review for review in ordered}
    last = {review.login.lower(): review for review in ordered if review.verdict != "changes_requested"}
    return [(review, latest[login]) for login, review in last.items()]


def _involved(review: Review, reviewing: Reviewing) -> str | None:
    """Return why this reviewer may not approve this pull request at all, or None if they may."""
    if not review.person:
        return "only a person can approve"
    if review.by_comment:
        return None
    if review.login.lower() == reviewing.pull.author.lower():
        return "the author cannot approve"
    if reviewing.contributors is None:
        return "cannot check who added commits, as there are too many to list: squash them"
    if review.login.lower() in reviewing.contributors:
        return "added or rewrote a commit of this pull request"
    if review.name and display_name(review.name) in reviewing.contributors:
        return "a commit of this pull request bears their name"
    return None


def _unreadable_teams(group: Group, directory: Directory) -> list[str]:
    teams = [*group.teams, *(owner for owner in group.owners if "/" in owner)]
    return [team for team in teams if not directory.can_read_team(team)]


def why_outside(login: str, group: Group, directory: Directory, forge: ForgeName) -> str | None:
    """Return why the person does not count as a member of the group, or None if they do."""
    unreadable = _unreadable_teams(group, directory)
    if (
        (group.permission and directory.has_permission(login, group.permission))
        or login.lower() in map(str.lower, group.users)
        or any(directory.in_team(login, team) for team in group.teams if team not in unreadable)
        or any(directory.has_role(login, role) for role in owning_roles(group))
    ):
        return None
    owns_through = directory.owns_through if isinstance(group, FileOwners) else directory.in_team
    if login.lower() in map(str.lower, group.owners) or any(
        owns_through(login, team) for team in _owning_teams(group, directory, forge)
    ):
        return None if directory.has_permission(login, "write") else "a code owner needs write access"
    if unreadable:
        return f"cannot check whether they are in {', '.join(unreadable)}"
    named = group.users or group.teams or group.owners or owning_roles(group)
    outside = f"not one of {group.name}" if named else f"has no {group.permission} access"
    return _nearly_an_owner(login, group, directory, forge) or outside


def _owning_teams(group: Group, directory: Directory, forge: ForgeName) -> Iterator[str]:
    # On GitLab, an owner without a slash is a person or a top-level group.
    return (owner for owner in group.owners if ("/" in owner or forge == "gitlab") and directory.can_read_team(owner))


def _nearly_an_owner(login: str, group: Group, directory: Directory, forge: ForgeName) -> str | None:
    """Return what someone lacks who may well take themselves for a code owner."""
    for team in _owning_teams(group, directory, forge):
        if directory.in_team(login, team):
            return f"{team} makes code owners only of its direct members, and must hold the project or be invited to it"
    if (roles := owning_roles(group)) and directory.has_permission(login, roles[0]):
        names = " or ".join(ROLE_NAMES[role] for role in roles)
        return f"a code owner must be a direct member of the project, with exactly the role {names}"
    return None


def _too_early(review: Review, published: datetime | None, again: str) -> str | None:
    # GitHub's clock has whole seconds, so the same moment proves nothing.
    if published is None or review.time <= published:
        return f"given before these findings and changes were shown: {again}"
    return None


def _too_old(review: Review, oldest: datetime | None, again: str) -> str | None:
    if oldest and review.time < oldest:
        return f"approving drift that is kept lasts {ACCEPTED_BY_APPROVAL.days} days: {again}"
    return None


def _team_fix(team: str, forge: ForgeName) -> str:
    setting = "team-token (GATE_TEAM_TOKEN)" if forge == "github" else "GATE_TEAM_TOKEN"
    return (
        f"Cannot check the team {team}: the token cannot read it, or it does not exist. Set {setting} "
        "to a token that can read its members, or list users in the policy."
    )
