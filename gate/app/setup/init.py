"""`gate init`: a policy and pipelines for the repository as it is."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from gate.app.policy.files import on_disk, read_policy
from gate.app.run_context import RunContext
from gate.app.setup import policy_file
from gate.app.setup.github_workflows import checking_workflows, draft_workflows, origin_in_use
from gate.app.setup.gitlab_pipeline import draft_pipeline
from gate.app.setup.inspect_repository import Origin, RepositoryLayout, own_origin, parse_origin, survey
from gate.app.setup.new_ledger import NewKey
from gate.app.setup.options import Draft, Options
from gate.app.setup.steps import Situation, steps
from gate.app.setup.yaml_file import YamlFile
from gate.app.workspace import read_optional, write
from gate.decision.codeowners import accounts_among, code_owners
from gate.model.errors import GateError
from gate.model.paths import main_file
from gate.model.policy import POLICY_FILE, Policy, StackSettings
from gate.model.review import ForgeName


def init(options: Options, context: RunContext) -> Iterator[str]:
    """Write what is asked for and missing, and yield what to tell the user."""
    root = context.root()
    layout = survey(root)
    forge = options.forge or layout.forge
    if not layout.found.stacks:
        raise GateError(
            f"there is no Terraform, OpenTofu or Terragrunt code under {root}. Add some first, or run this in its "
            "repository."
        )
    if options.hardened and forge == "gitlab":
        raise GateError("GitLab has no hardened layout. Use --apply, whose job runs only the default branch's code.")
    origin, advice = _origin(layout, forge, options.origin)
    draft = Draft()
    options = replace(options, forge=forge)
    foreseen, _ = _draft_policy(Draft(added={"gate"}), root, layout, options)
    (draft_pipeline if forge == "gitlab" else draft_workflows)(draft, root, layout, options, origin, foreseen)
    policy, key = _draft_policy(draft, root, layout, options)
    if not draft.files:
        yield f"Left as it is: {', '.join(dict.fromkeys(draft.left))}. To have a file written again, delete it first."
        yield from _unlisted(layout, policy) if policy.stacks else ()
        return

    key_file = key.save(context) if key else None
    yield from _write(draft, root)
    is_unstarted = False
    if key:
        try:
            key.start_ledger(context)
            yield f"Started the ledger, on the branch {policy_file.LEDGER_BRANCH} of origin."
        except GateError as error:
            is_unstarted = True
            yield f"The ledger was not started: {error}"
    if draft.added - {"emergency"}:
        yield from _stacks(layout, policy)
    if draft.added and (forge == "github" or "gate" in draft.added):
        yield f"The pipeline gets Drift Gate from {origin.url}, at {origin.ref}.{advice}"
    checking = checking_workflows(layout) if forge == "github" else []
    single = [path for path in checking if not path.endswith("drift-gate-decide.yml")]
    situation = Situation(
        forge=forge,
        added=draft.added,
        clouds=layout.clouds,
        branch=layout.default_branch,
        is_hardened=options.hardened or single != checking,
        has_apply=options.apply or any(path.endswith("drift-gate-apply.yml") for path in layout.workflows),
        replaced=single if "hardened" in draft.added else (),
        new_key=key_file,
        ledger_is_unstarted=is_unstarted,
        on_call=policy.emergency.group.name if policy.emergency else None,
        owning_teams=_owning_teams(layout, policy, forge) if policy.uses_codeowners else [],
    )
    yield ""
    yield "What is left for you, in this order:"
    for number, step in enumerate([*draft.checks, *steps(situation)], 1):
        yield f"{number}. {step}"


def _owning_teams(layout: RepositoryLayout, policy: Policy, forge: ForgeName) -> list[str]:
    """Return the teams that CODEOWNERS names for the policy and for the stacks' code."""
    files = (POLICY_FILE, *(main_file(stack.folder) for stack in policy.stacks.values()))
    sections = (owners for file in files for owners in code_owners(layout.codeowners or "", file, forge))
    return sorted({account for owners in sections for account in accounts_among(owners) if "/" in account})


def _draft_policy(draft: Draft, root: Path, layout: RepositoryLayout, options: Options) -> tuple[Policy, NewKey | None]:
    """Add the policy to the draft if it is new or lacks something. Return it, with the key of a new ledger."""
    # This names a mistake in the policy by its line.
    read_policy(on_disk(root), POLICY_FILE, ())
    before = read_optional(root / POLICY_FILE)
    file = policy_file.first_policy(layout, options.owner) if before is None else YamlFile(POLICY_FILE, before)
    # A pipeline that was there before may name its stacks in another way, so only a new one calls for the list.
    if draft.added - {"emergency"}:
        if "stacks" not in file.content:
            draft.checks += [f"In the policy: {doubt}" for doubt in layout.found.doubts]
            if not draft.added & {"gate", "hardened"}:
                draft.checks.append(
                    "The policy now lists the stacks, so your pull requests' pipeline must give the gate plans of "
                    "those names. To be sure of that, let `gate plan` make them."
                )
        policy_file.add_stacks(file, layout.found.stacks, layout.tool)
    key = None
    if (options.ledger or options.emergency) and "ledger" not in file.content:
        key = NewKey(on_one_line=options.forge == "gitlab")
        policy_file.add_ledger(file, key.public)
    if options.emergency and "emergency" not in file.content:
        policy_file.add_emergency(file)
    if file.data == before:
        draft.left.insert(0, POLICY_FILE)
    else:
        draft.files = {POLICY_FILE: file.data} | draft.files
    return policy_file.loaded(file), key


def _write(draft: Draft, root: Path) -> Iterator[str]:
    if left := [name for name in dict.fromkeys(draft.left) if name not in draft.files]:
        yield f"Left as it is: {', '.join(left)}. To have a file written again, delete it first."
    for name, data in draft.files.items():
        verb = "Edited" if (root / name).exists() else "Wrote"
        write(root / name, data)
        yield f"{verb} {name}."


def _origin(layout: RepositoryLayout, forge: ForgeName, given: str | None) -> tuple[Origin, str]:
    """Where the pipeline gets the gate, and what is left to do about that."""
    origin = parse_origin(given) if given else own_origin()
    if given and not origin:
        raise GateError("--from is not a git URL. Write it as https://HOST/OWNER/drift-gate@REF.")
    remote = layout.remote if layout.remote and (forge, layout.remote.host) != ("gitlab", "github.com") else None
    home = remote or Origin(f"{forge}.com", "OWNER/infra", "main")
    if not given and forge == "github" and (in_use := origin_in_use(layout, home.host)):
        return in_use, " Your other workflows do so too. That ref must be no older than this program."
    # `uses:` and `project:` name no server, so they mean the pipeline's own.
    if origin and (origin.host in ("github.com", home.host) or (given and not remote)):
        return origin, ""
    if origin and given:
        return replace(origin, host=home.host), f" It cannot use {origin.host}, so keep a copy there."
    guess = Origin(home.host, f"{home.path.partition('/')[0]}/drift-gate", "main")
    return guess, " That is a guess: push a copy there, or delete the pipeline's file and run this again with --from."


def _stacks(layout: RepositoryLayout, policy: Policy) -> Iterator[str]:
    yield f"Stacks, planned with {policy.tool}:"
    yield from (f"  {_described(name, stack)}" for name, stack in policy.stacks.items())
    yield from _unlisted(layout, policy)
    if layout.found.skipped:
        yield f"Not taken for stacks: {', '.join(layout.found.skipped)}"


def _unlisted(layout: RepositoryLayout, policy: Policy) -> Iterator[str]:
    if unlisted := [name for name in layout.found.stacks if name not in policy.stacks]:
        yield f"Found, and not under `stacks` in the policy: {', '.join(unlisted)}"


def _described(name: str, stack: StackSettings) -> str:
    parts = [*([f"workspace {stack.workspace}"] if stack.workspace else []), *stack.var_files]
    # A setting could be a password.
    parts += (entry for entry in stack.backend_config if "=" not in entry)
    return f"{name} ({', '.join(parts)})" if parts else name
