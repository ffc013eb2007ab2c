"""`gate doctor`: finds the repository, and runs every check on it."""

import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from gate.app.doctor.checks import checking
from gate.app.doctor.evidence import evidence
from gate.app.doctor.files import GateFiles
from gate.app.doctor.interface import ForgeChecks
from gate.app.doctor.jobs import ADD_THE_GATE
from gate.app.doctor.ledger import LedgerChecks
from gate.app.doctor.people import People
from gate.app.plans.listed import git_output
from gate.app.policy.files import read_policy
from gate.app.run_context import RunContext
from gate.forge.detect import FORGES
from gate.forge.interface import RefusedError, Repository
from gate.forge.settings import Settings
from gate.model.checkup import Check, Checkup, Topic, failed, ok, unchecked
from gate.model.errors import GateError, InvalidFileError
from gate.model.policy import POLICY_FILE, Policy
from gate.policy.builtin import default_policy

_REMOTE = re.compile(r"(?:\w+://)?(?:[^/@]+@)?([\w.-]+)(?::\d+)?[:/]((?:[\w.-]+/)+[\w.-]+?)(?:\.git)?/?")


def examine(name: str | None, forge: str | None, ref: str | None, context: RunContext) -> Checkup:
    """Check the repository's settings, and its files as they are on `ref` or else on the default branch."""
    root = context.root()
    remote = _REMOTE.fullmatch(
        (git_output(root, "config", "remote.origin.url") or b"").decode(errors="replace").strip()
    )
    from_origin = remote and not name and not context.provenance.forge
    repository = context.open_repository(remote[2] if remote and from_origin else name, forge)
    if remote and from_origin:
        _check_server(remote[1], repository, context.environ)
    try:
        branch = ref or repository.history.default_branch()
    except RefusedError:
        raise GateError(f"the token cannot read {repository.name}. Check the name, and the token's access.") from None
    commit = repository.history.commit(branch).id
    settings, checks = _open(repository, context.environ, commit)
    with tempfile.TemporaryDirectory() as nowhere:
        # `git:BRANCH` means a branch of the checkout's origin, and without a checkout, of the repository so named.
        is_elsewhere = name and remote and remote[2].lower() != name.lower()
        named = RunContext(_with_its_address(repository, context.environ))
        doctor = _Doctor(repository, settings, checks, commit, Path(nowhere) if is_elsewhere else root, named)
        return Checkup(repository.name, branch, doctor.checks())


def _check_server(host: str, repository: Repository, environ: Mapping[str, str]) -> None:
    """Refuse to send the token of a company's own server to the public one."""
    git = FORGES[repository.forge].GIT
    variables = ("GITHUB_API_URL",) if repository.forge == "github" else ("CI_SERVER_URL", "CI_API_V4_URL")
    public = urlsplit(git.public).hostname
    if not any(map(environ.get, variables)) and host != public and not host.endswith(f".{public}"):
        example = f"https://{host}" + ("/api/v3" if repository.forge == "github" else "")
        raise GateError(
            f"the checkout's origin is on {host}. Set {variables[0]}, such as to {example}. If that name stands for "
            f"{public}, give --repo."
        )


def _with_its_address(repository: Repository, environ: Mapping[str, str]) -> dict[str, str]:
    """Add the variables by which git finds the repository, so that the token goes to no server but the API's."""
    forge = FORGES[repository.forge]
    api = environ.get("GITHUB_API_URL" if repository.forge == "github" else "CI_API_V4_URL", "")
    server = re.sub(r"/api/v[34]/?$", "", api) if "/api/v" in api else api.replace("://api.", "://", 1)
    return {**environ, forge.GIT.variable: environ.get(forge.GIT.variable) or server, forge.REPOSITORY: repository.name}


def _open(repository: Repository, environ: Mapping[str, str], commit: str) -> tuple[Settings, ForgeChecks]:
    # Each forge's client library is slow to load.
    if repository.forge == "gitlab":
        from gate.app.doctor.gitlab import GitLabChecks
        from gate.forge.gitlab import repository as gitlab
        from gate.forge.gitlab.settings import GitLabSettings

        project = GitLabSettings(gitlab.connect(environ), repository.name)
        return project, GitLabChecks(project, environ, commit)
    from gate.app.doctor.github import GitHubChecks
    from gate.forge.github import repository as github
    from gate.forge.github.settings import GitHubSettings

    settings = GitHubSettings(github.connect(environ, "GITHUB_TOKEN"), repository.name)
    return settings, GitHubChecks(settings, repository, commit)


class _Doctor:
    def __init__(
        self,
        repository: Repository,
        settings: Settings,
        forge: ForgeChecks,
        commit: str,
        root: Path,
        context: RunContext,
    ) -> None:
        self._repository, self._settings, self._forge = repository, settings, forge
        self._commit, self._root, self._context = commit, root, context
        self._commands: set[str] = set()
        path = POLICY_FILE
        # The checks of the pipeline say why it cannot be read.
        with suppress(GateError):
            self._commands = {command for job in forge.jobs for command in job.commands}
            path = next(filter(None, (job.options.get("policy") for job in forge.jobs)), path)
        self._files = GateFiles(settings, repository.forge, commit, path.removeprefix("./"))
        self._policy: Policy | None = None

    def checks(self) -> dict[Topic, list[Check]]:
        read, forge = list(self._read_policy()), self._forge
        policy, context = self._policy or default_policy(), self._context
        ledger = LedgerChecks(policy, forge, self._root, context)
        people = People(policy, self._repository.forge, self._settings, forge, self._files)
        found: dict[Topic, Iterable[Check]] = {
            "pipeline": [*read, *forge.pipeline(policy), *self._issues()],
            "token": self._given_the_gate("the token", lambda: forge.token(policy)),
            "required": [*self._guarded("whether the gate is required", forge.required), *_mode(policy)],
            "protection": self._guarded("the gate's files", lambda: forge.protection(self._files)),
            "people": self._given_the_policy("the teams and people", people.checks),
            "key": self._given_the_gate("the key", ledger.key),
            "ledger": self._given_the_policy("the ledger", ledger.ledger),
            "evidence": self._given_the_gate("the evidence", lambda: evidence(policy, forge.jobs, context)),
        }
        return {topic: list(dict.fromkeys(checks)) for topic, checks in found.items()}

    @checking("{what}")
    def _guarded(self, what: str, checks: Callable[[], Iterable[Check]]) -> Iterable[Check]:
        return checks()

    def _given_the_policy(self, what: str, checks: Callable[[], Iterable[Check]]) -> Iterable[Check]:
        if self._policy is None:
            return [unchecked(what, "there is no policy that can be read", "Mend the policy first.")]
        return self._guarded(what, checks)

    def _given_the_gate(self, what: str, checks: Callable[[], Iterable[Check]]) -> Iterable[Check]:
        if "decide" not in self._commands:
            return [unchecked(what, "no job was found that runs the gate", "Mend the pipeline first.")]
        return self._given_the_policy(what, checks)

    @checking("the policy")
    def _read_policy(self) -> Iterator[Check]:
        path = self._files.policy
        if "$" in path or path.startswith(("/", "../")):
            raise GateError("only the job itself can tell which file that is")
        try:
            self._policy = read_policy(lambda file, most: self._settings.file(file, self._commit, most), path, ())
        except InvalidFileError as error:
            yield failed(f"The policy has a mistake: {error}", "Correct it. `gate policy validate` checks your copy.")
            return
        if self._policy:
            yield ok(f"The policy {path} is valid.")
        elif "decide" in self._commands and "plan" not in self._commands and path == POLICY_FILE:
            self._policy = default_policy()
            yield ok(f"There is no {path}, so the built-in policy applies.")
        else:
            yield failed(f"There is no {path}.", ADD_THE_GATE)

    def _issues(self) -> Iterator[Check]:
        if "scan" in self._commands and not self._settings.has_issues:
            yield failed("Issues are turned off, so the scan cannot keep its own.", "Turn them on in the settings.")


def _mode(policy: Policy) -> Iterator[Check]:
    if policy.mode == "advisory":
        yield failed(
            "The policy is in advisory mode, so the gate passes what it would hold.",
            "When your trial is over, take `mode: advisory` out of the policy.",
        )
