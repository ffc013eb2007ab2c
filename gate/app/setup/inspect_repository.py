"""What a repository holds, for `gate init`."""

import json
import os
import re
import subprocess
from collections import Counter
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from msgspec import Struct

from gate.app.plans.affected import Reach
from gate.app.plans.folders import TERRAGRUNT_FILE, start_of
from gate.app.plans.listed import git_output
from gate.app.setup.find_stacks import FoundStacks, find_stacks, is_setting_file
from gate.app.workspace import files_under
from gate.model.policy import Tool
from gate.model.review import ForgeName
from gate.plan.source import SUFFIXES

_GIT_URL = re.compile(
    r"(?:git\+)?(?:\w+://)?(?:[^/@]+@)?([\w.-]+\.[\w.-]+)(?::\d+)?[:/]([\w.-]+(?:/[\w.-]+)+)/?(?:@([\w./-]+))?"
)
_MOST_BYTES = 4 << 20
_CODE = (*SUFFIXES, ".hcl")
_SCRIPTS = (".sh", ".yml", ".yaml", "Makefile", "Jenkinsfile", "justfile", "CODEOWNERS", "-version", ".gitmodules")
_SAMPLE = re.compile(r"(^|/)(examples|fixtures|testdata|tests)/")
# For each cloud, its providers and its backend.
_CLOUDS = {
    "aws": ("aws|awscc", "s3"),
    "azure": ("azurerm|azuread|azapi", "azurerm"),
    "google": ("google|google-beta", "gcs"),
}
_REGION = re.compile(r'region"?\s*[=:]\s*"([a-z]{2}(?:-[a-z]+)+-\d+)"')
_REQUIRED_VERSION = re.compile(r'required_version\s*=\s*"\s*(?:=?\s*(\d+\.\d+\.\d+)|~>\s*(\d+\.\d+)\.\d+)\s*"')
_WRAPS_TERRAFORM = re.compile(r'provider "registry\.terraform\.io/|terraform_binary\s*=\s*"[^"]*terraform"')
_SUBMODULE = re.compile(r'(?m)^\s*path\s*=\s*"?([^"\r\n]+)')
_CODEOWNERS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")


class Origin(Struct, frozen=True):
    """A git repository and a ref in it."""

    host: str
    path: str
    ref: str

    @property
    def url(self) -> str:
        return f"https://{self.host}/{self.path}.git"


class RepositoryLayout(Struct, frozen=True, kw_only=True):
    """What `gate init` needs to know of a repository."""

    found: FoundStacks
    tool: Tool
    # Terraform or OpenTofu: the tool itself, or what Terragrunt runs.
    engine: Tool
    # The version of Terraform or OpenTofu that the code insists on.
    version: str | None
    clouds: list[str]
    # The AWS region that the code names most often.
    region: str
    forge: ForgeName
    remote: Origin | None
    default_branch: str
    # Whether a stack needs the files of a git submodule.
    has_submodules: bool
    # The text of CODEOWNERS, if there is one.
    codeowners: str | None
    # Whom CODEOWNERS names for every file.
    code_owner: str | None
    # The GitHub workflows, by path.
    workflows: dict[str, str]


def survey(root: Path) -> RepositoryLayout:
    """Find a repository's stacks, its tool, its clouds and its forge from its files."""
    texts = _texts(root)
    deployed = (path for path in texts if (path.endswith(_CODE) or is_setting_file(path)) and not _SAMPLE.search(path))
    code = re.sub(r"(?m)^[ \t]*(#|//).*", "", "\n".join(texts[path] for path in deployed))
    with_tofu = any(path.endswith((".tofu", ".opentofu-version")) for path in texts) or "registry.opentofu.org" in code
    has_units = any(path.endswith(TERRAGRUNT_FILE) for path in texts)
    with_terraform = any(path.endswith(".terraform-version") for path in texts) or _WRAPS_TERRAFORM.search(code)
    # Terragrunt's own choice is OpenTofu.
    engine: Tool = "tofu" if with_tofu or (has_units and not with_terraform) else "terraform"
    tool: Tool = "terragrunt" if has_units else engine
    local_states = [
        (folder, state.name)
        for folder in {os.path.dirname(path) or "." for path in texts}  # noqa: PTH120
        for state in (root / folder).glob("terraform.tfstate.d/*/")
    ]
    remote = _remote(root)
    is_named = remote and re.search("github|gitlab", remote.host)
    on_gitlab = "gitlab" in remote.host if remote and is_named else ".gitlab-ci.yml" in texts
    codeowners = next((texts[path] for path in _CODEOWNERS if path in texts), None)
    found = find_stacks(texts, local_states, tool, engine)
    submodules = _SUBMODULE.findall(texts.get(".gitmodules", ""))
    return RepositoryLayout(
        found=found,
        tool=tool,
        engine=engine,
        version=_version(texts, code, tool, engine),
        clouds=[cloud for cloud, names in _CLOUDS.items() if _uses(code, *names)],
        region=next(iter(dict(Counter(_REGION.findall(code)).most_common(1))), "us-east-1"),
        forge="gitlab" if on_gitlab else "github",
        remote=remote,
        default_branch=_default_branch(root),
        has_submodules=bool(submodules and Reach(root, found.stacks).expected(submodules)),
        codeowners=codeowners,
        code_owner=[None, *re.findall(r"(?m)^/?\*{1,2}[ \t]+@([\w./-]+)", codeowners or "")][-1],
        workflows={path: text for path, text in texts.items() if path.startswith(".github/workflows/")},
    )


def parse_origin(url: str, ref: str = "main") -> Origin | None:
    """Read a git URL, without any credentials in it."""
    found = _GIT_URL.fullmatch(url.strip())
    return Origin(found[1], found[2].removesuffix(".git"), found[3] or ref) if found else None


def own_origin() -> Origin | None:
    """Return where this copy of the gate was installed from, as pip recorded it."""
    try:
        recorded = json.loads(metadata.distribution("drift-gate").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None
    url = urlparse(recorded.get("url", ""))
    if url.scheme == "file":
        return _remote(Path(url2pathname(url.path)))
    return parse_origin(url.geturl(), recorded["vcs_info"]["commit_id"]) if "vcs_info" in recorded else None


def _texts(root: Path) -> dict[str, str]:
    """The code, settings and scripts that a pipeline's checkout would have, by path."""
    ignored = git_output(root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory") or b""
    left_out = set(os.fsdecode(ignored).split("\0"))
    folders = tuple(path for path in left_out if path.endswith("/"))
    texts = {}
    for file in (*files_under(root), *files_under(root / ".github"), *files_under(root / ".gitlab")):
        path = file.relative_to(root).as_posix()
        is_wanted = path.endswith((*_CODE, *_SCRIPTS)) or is_setting_file(path)
        if is_wanted and path not in left_out and not path.startswith(folders) and file.is_file():
            data = start_of(file, _MOST_BYTES)
            texts[path] = data.decode(json.detect_encoding(data), errors="replace")
    return texts


def _uses(code: str, providers: str, backend: str) -> bool:
    named = rf'provider\W+({providers})"|(source\W+|provider ")[\w./-]+/({providers})"'
    return re.search(rf'{named}|(resource|data)\W+({providers})_|backend\W+{backend}"', code) is not None


def _version(texts: Mapping[str, str], code: str, tool: Tool, engine: Tool) -> str | None:
    name = ".terraform-version" if engine == "terraform" else ".opentofu-version"
    pinned = {text.strip() for path, text in texts.items() if path.endswith(name)}
    pinned = {version for version in pinned if re.fullmatch(r"\d+\.\d+\.\d+", version)}
    # Terragrunt's action takes only a whole version of OpenTofu.
    required = set() if tool == "terragrunt" else {"".join(version) for version in _REQUIRED_VERSION.findall(code)}
    return max(pinned or required, key=lambda version: list(map(int, version.split("."))), default=None)


def _default_branch(root: Path) -> str:
    if remote := git_output(root, "symbolic-ref", "--short", "refs/remotes/origin/HEAD"):
        return os.fsdecode(remote).strip().removeprefix("origin/")
    branches = os.fsdecode(git_output(root, "branch", "--format=%(refname:short)") or b"").split()
    return next((name for name in ("main", "master", *branches) if name in branches), "main")


def _remote(checkout: Path) -> Origin | None:
    # In a linked worktree, .git is a file, which --file cannot look into.
    where = ["--file", str(checkout / ".git/config")] if (checkout / ".git").is_dir() else ["--local"]
    command = ["git", "-C", str(checkout), "config", *where, "remote.origin.url"]
    try:
        return parse_origin(subprocess.run(command, capture_output=True, text=True, check=False).stdout)
    except OSError:
        return None
