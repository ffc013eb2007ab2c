"""`gate init`: a policy and a pipeline for the repository as it is."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from pathlib import Path

from msgspec.structs import replace

from gate.app.setup.inspect_repository import Origin, RepositoryLayout, own_origin, parse_origin, survey
from gate.app.workspace import write
from gate.model.errors import GateError
from gate.model.policy import POLICY_FILE
from gate.model.review import ForgeName

_WORKFLOW, _PIPELINE, _GITLAB_CI = ".github/workflows/drift-gate.yml", ".gitlab/drift-gate.yml", ".gitlab-ci.yml"
_TEMPLATE = ".gitlab-ci-template.yml"

_SETUP = {
    "terraform": "- uses: hashicorp/setup-terraform@v3\n  with:\n    terraform_wrapper: false",
    "tofu": "- uses: opentofu/setup-opentofu@v1\n  with:\n    tofu_wrapper: false",
    "terragrunt": "- uses: gruntwork-io/terragrunt-action@v3\n  with:\n    tg_version: 1.0.6\n    tofu_version: 1.11.5",
}
_IMAGES = {
    "terraform": "hashicorp/terraform:latest",
    "tofu": "ghcr.io/opentofu/opentofu:latest",
    "terragrunt": "alpine/terragrunt:latest",
}
# Whoever works alone has nobody to approve the pull request that adds the gate, so it is enforced afterwards.
_NEXT = {
    "github": "Next: add your cloud sign-in to the workflow, and merge it. Then make the status `gate` required.",
    "gitlab": (
        "Next: give the plan job cloud access, set GITLAB_TOKEN (masked, not protected), and merge this. Then turn on "
        '"Pipelines must succeed".'
    ),
}
_PRODUCTION_RULE = """\
# rules:
#   - name: production-change
#     when: {environment: production, action: [create, update, delete, replace]}
#     require: {from: writers, count: 2}"""


def init(root: Path, forge: ForgeName | None, given_origin: str | None) -> Iterator[str]:
    """Write the files that do not exist yet, and yield what to tell the user."""
    found = survey(root)
    if not found.stacks:
        raise GateError(
            f"there is no Terraform, OpenTofu or Terragrunt code under {root}. Add some first, or run this in its "
            "repository."
        )
    forge = forge or found.forge
    origin, advice = _origin(found, forge, given_origin)
    pipeline, text = (
        (_WORKFLOW, _workflow(found, origin)) if forge == "github" else (_PIPELINE, _pipeline(found, origin))
    )
    wanted = {POLICY_FILE: _policy(found), pipeline: text}
    if existing := [name for name in wanted if (root / name).exists()]:
        yield f"Left as it is: {', '.join(existing)}. To have a file written again, delete it first."
    if forge == "gitlab":
        wanted[_GITLAB_CI] = f"include:\n  - local: {_PIPELINE}\n"
    written = [name for name in wanted if not (root / name).exists()]
    for name in written:
        write(root / name, wanted[name].encode())
        yield f"Wrote {name}."
    if pipeline not in written:
        return
    yield from _stacks(found)
    yield f"The pipeline gets Drift Gate from {origin.url}, at {origin.ref}.{advice}"
    if forge == "gitlab" and _GITLAB_CI not in written:
        yield f"Add `local: {_PIPELINE}` under `include` in {_GITLAB_CI}."
    yield _NEXT[forge]


def _origin(found: RepositoryLayout, forge: ForgeName, given: str | None) -> tuple[Origin, str]:
    """Where the pipeline gets the gate, and what is left to do about that."""
    origin = parse_origin(given) if given else own_origin()
    if given and not origin:
        raise GateError("--from is not a git URL. Write it as https://HOST/OWNER/drift-gate@REF.")
    remote = found.remote if found.remote and (forge, found.remote.host) != ("gitlab", "github.com") else None
    home = remote or Origin(f"{forge}.com", "OWNER/infra", "main")
    # `uses:` and `project:` name no server, so they mean the pipeline's own.
    if origin and (origin.host in ("github.com", home.host) or (given and not remote)):
        return origin, ""
    if origin and given:
        return replace(origin, host=home.host), f" It cannot use {origin.host}, so keep a copy there."
    guess = Origin(home.host, f"{home.path.partition('/')[0]}/drift-gate", "main")
    return guess, " That is a guess: push a copy there, or delete the pipeline's file and run this again with --from."


def _stacks(found: RepositoryLayout) -> Iterator[str]:
    yield f"Stacks, planned with {found.tool}: {', '.join(found.stacks)}"
    if found.skipped:
        yield f"Not taken for stacks: {', '.join(found.skipped)}"
    if found.variable_files:
        yield f"The plan step passes no -var-file. Add one if it needs {', '.join(found.variable_files[:3])}."


def _policy(found: RepositoryLayout) -> str:
    modules = _flow(f"{folder}/**" for folder in found.modules)
    production = [stack for stack in found.stacks if re.search(r"(^|[/_-])(prod|production|prd)($|[/_-])", stack)]
    environments = f'environments:\n  production: {_flow(production or found.stacks)}\n  any: ["**"]'
    if not production:
        environments = "\n".join(f"# {line}" for line in environments.split("\n"))
    return _fill(
        "policy.yml",
        {
            "stacks": "\n".join(f"{json.dumps(stack)}: {modules}" for stack in found.stacks),
            "approvers": "codeowners" if found.has_codeowners else "writers",
            "environments": f"{environments}\n\n{_PRODUCTION_RULE}",
        },
    )


def _workflow(found: RepositoryLayout, origin: Origin) -> str:
    parts = {"stacks": "\n".join(found.stacks), "setup": _SETUP[found.tool], "tool": found.tool}
    return _fill("github.yml", parts | {"action": f"{origin.path}@{origin.ref}"})


def _pipeline(found: RepositoryLayout, origin: Origin) -> str:
    ref = json.dumps(origin.ref)
    if origin.host == "github.com":
        include = f"- remote: https://raw.githubusercontent.com/{origin.path}/{origin.ref}/{_TEMPLATE}"
        source = f"GATE_REPOSITORY: {origin.url}"
    else:
        include = f"- project: {origin.path}\n  ref: {ref}\n  file: {_TEMPLATE}"
        source = f"GATE_PROJECT: {origin.path}"
    parts = {"stacks": "\n".join(found.stacks), "image": _IMAGES[found.tool], "tool": found.tool, "include": include}
    return _fill("gitlab.yml", parts | {"stage": json.dumps(found.stage), "source": source, "ref": ref})


def _flow(texts: Iterator[str] | Sequence[str]) -> str:
    return json.dumps(list(texts))


def _fill(template: str, parts: Mapping[str, str]) -> str:
    """Replaces each @name, and indents what it stands for as far as its line."""

    def filled(found: re.Match[str]) -> str:
        return found[1] + found[2] + parts[found[3]].replace("\n", f"\n{found[1]}")

    text = (files("gate") / "templates" / template).read_text(encoding="utf-8")
    return re.sub(rf"^( *)(.*?)@({'|'.join(parts)})\b", filled, text, flags=re.MULTILINE)
