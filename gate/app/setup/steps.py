"""The steps that `gate init` leaves to a person, in an order in which none waits for a later one."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from shlex import quote

from msgspec import Struct

from gate.model.phrases import some
from gate.model.review import ForgeName

_IDENTITIES = {
    "aws": "GATE_{role}_AWS_ROLE to the ARN of an AWS role",
    "google": "GATE_{role}_GOOGLE_ACCOUNT to the address of a Google service account",
    "azure": "GATE_{role}_AZURE_CLIENT to the client id of an Azure identity",
}
_SHARED_SETTINGS = {
    "google": "Set GATE_GOOGLE_PROVIDER to the full name of its workload identity provider.",
    "azure": "Set GATE_AZURE_TENANT and GATE_AZURE_SUBSCRIPTION to their ids.",
}


class Situation(Struct, frozen=True, kw_only=True):
    """What `gate init` has written, and into what."""

    forge: ForgeName
    added: set[str]
    clouds: Sequence[str]
    branch: str
    is_hardened: bool
    has_apply: bool
    # The workflows that the hardened layout takes the place of.
    replaced: Sequence[str]
    new_key: Path | None
    ledger_is_unstarted: bool
    on_call: str | None
    # The teams in CODEOWNERS whose approval the policy asks for.
    owning_teams: Sequence[str]


def steps(done: Situation) -> Iterator[str]:
    is_first = "gate" in done.added or ("hardened" in done.added and not done.replaced)
    yield from _roles(done)
    if done.forge == "gitlab" and is_first:
        yield (
            "Set the CI/CD variable GITLAB_TOKEN (masked, not protected) to a project access token with the api scope "
            "and the Developer role. Where your tier has none, use the token of a separate account, never your own."
        )
    if is_first and done.owning_teams:
        yield _teams(done)
    yield from _environments(done)
    yield from _key(done)
    if "emergency" in done.added:
        yield f"Check that `{done.on_call}` under `emergency` in the policy is whoever is on call."
        if done.forge == "gitlab":
            yield (
                'Under Settings > CI/CD > Variables, set "Minimum role to use pipeline variables" to their role, or '
                "GitLab will refuse the form."
            )
    request = "merge request" if done.forge == "gitlab" else "pull request"
    later = " The hardened layout starts with the next one." if "hardened" in done.added else ""
    yield f"Commit these files in a {request}, and merge it.{later}"
    if done.replaced:
        yield (
            f"Only then, in a second pull request, take the gate out of {', '.join(done.replaced)}: delete the file if "
            "it does nothing else. If there is a signing key, then move it into the environments."
        )
    if "scan" in done.added and done.forge == "gitlab":
        yield f"Add a daily schedule for {done.branch} under Build > Pipeline schedules."
    if is_first:
        # Whoever works alone has nobody to approve the pull request that adds the gate, so it is enforced afterwards.
        enforce = 'Turn on "Pipelines must succeed".' if done.forge == "gitlab" else "Make the status `gate` required."
        yield f"{enforce} If you work alone, first put your login under `approve_by_comment` in the policy."
    yield "Run `gate doctor`. It checks these steps, and says how to protect the policy and the pipeline from edits."


def _roles(done: Situation) -> Iterator[str]:
    kind, issuer = ("CI/CD", "GitLab") if done.forge == "gitlab" else ("repository", "GitHub")
    trusted = f"the branch {done.branch}" if done.forge == "gitlab" else "the environment drift-gate-apply"
    for cloud in done.clouds:
        start = f"Set the {kind} variable {_IDENTITIES[cloud]}"
        shared = f" {_SHARED_SETTINGS[cloud]}" if cloud in _SHARED_SETTINGS else ""
        if done.added & {"gate", "hardened", "scan"}:
            trust = f"that can only read, and that trusts {issuer}'s OIDC tokens for this repository."
            yield f"{start.format(role='PLAN')} {trust}{shared}"
        if "apply" in done.added:
            yield f"{start.format(role='APPLY')} that can apply, and that trusts them only for {trusted}.{shared}"


def _teams(done: Situation) -> str:
    start = f"The policy asks the code owners to approve, and CODEOWNERS names {some(done.owning_teams, str, 3)}."
    if done.forge == "gitlab":
        return (
            f"{start} Invite each such group to the project as Developer, unless it holds the project. If GITLAB_TOKEN "
            "cannot read its members, set GATE_TEAM_TOKEN to a token that can."
        )
    return f"{start} A workflow's token reads no team, so set the secret GATE_TEAM_TOKEN to a token with read:org."


def _environments(done: Situation) -> Iterator[str]:
    names = ["drift-gate"] if done.added & {"hardened", "emergency", "scan"} else []
    names += ["drift-gate-apply"] if "apply" in done.added else []
    if names and done.forge == "github":
        key = " Each needs GATE_SIGNING_KEY, if you have one." if done.is_hardened and not done.new_key else ""
        yield f"Under Settings > Environments, create {' and '.join(names)}, for the branch {done.branch} only.{key}"


def _key(done: Situation) -> Iterator[str]:
    if not done.new_key:
        return
    file = quote(str(done.new_key))
    if done.ledger_is_unstarted:
        yield f'Start the ledger: GATE_SIGNING_KEY="$(cat {file})" gate ledger init'
    if done.forge == "gitlab":
        yield f"Set the CI/CD variable GATE_SIGNING_KEY (masked, not protected) to the text of {file}."
    # Until the single workflow is gone, it has to sign too, and it has no environment.
    elif done.is_hardened and not done.replaced:
        names = ["drift-gate", *(["drift-gate-apply"] if done.has_apply else [])]
        commands = " && ".join(f"gh secret set GATE_SIGNING_KEY --env {name} < {file}" for name in names)
        yield f"Give the key to each of the gate's environments: {commands}"
    else:
        yield f"Give the key to the workflows: gh secret set GATE_SIGNING_KEY < {file}"
    yield "Keep that key somewhere safe, delete the file, and protect the branch gate-ledger from force pushes."
