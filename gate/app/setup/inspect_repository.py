"""What a repository holds, for `gate init`."""

import json
import os
import re
import subprocess
from collections import defaultdict
from importlib import metadata
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import yaml
from msgspec import Struct

from gate.app.workspace import files_under, read_optional
from gate.model.errors import GateError
from gate.model.review import ForgeName
from gate.plan.source import SUFFIXES

_GIT_URL = re.compile(
    r"(?:git\+)?(?:\w+://)?(?:[^/@]+@)?([\w.-]+\.[\w.-]+)(?::\d+)?[:/]([\w.-]+(?:/[\w.-]+)+)/?(?:@([\w./-]+))?"
)
_LOCAL_MODULE = re.compile(r'\bsource"?\s*[=:]\s*"(\.\.?/[^"]*)"')
_BACKEND = re.compile(r'^\s*(?:terraform\s*\{\s*)?(?:backend\s+"|cloud\s*\{)', re.MULTILINE)
_PROVIDER = re.compile(r'^\s*provider\s+"', re.MULTILINE)
_NOT_DEPLOYED = {"modules", "examples", "fixtures", "testdata"}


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

    stacks: list[str]
    # The folders of the local modules that stacks call.
    modules: list[str]
    skipped: list[str]
    # Those that Terraform does not load by itself.
    variable_files: list[str]
    # A stage that the GitLab pipeline has.
    stage: str
    tool: str
    forge: ForgeName
    remote: Origin | None
    has_codeowners: bool


def survey(root: Path) -> RepositoryLayout:
    """Find a repository's stacks, its tool and its forge from its files."""
    code: dict[Path, str] = defaultdict(str)
    found = files_under(root)
    for file in found:
        if file.name.endswith((*SUFFIXES, "terragrunt.hcl")):
            code[file.parent] += file.read_text(encoding="utf-8-sig", errors="replace") + "\n"
    called = {
        Path(os.path.normpath(folder / path)) for folder, text in code.items() for path in _LOCAL_MODULE.findall(text)
    }
    units = {file.parent for file in found if file.name == "terragrunt.hcl"}
    # A terragrunt.hcl above other units is their shared configuration.
    units -= {parent for unit in units for parent in unit.parents}
    aside = {folder for folder in code if _NOT_DEPLOYED & set(folder.relative_to(root).parts)}
    plain = {folder for folder in code.keys() - aside if not (folder / "terragrunt.hcl").exists()}
    # Whatever keeps state is a stack, even if an example calls it.
    stacks = (units - aside) | {folder for folder in plain if _BACKEND.search(code[folder])}
    stacks |= {folder for folder in plain - called if _PROVIDER.search(code[folder]) and not units}
    stacks = stacks or plain - called or plain
    locks = "".join(file.read_text(errors="replace") for file in found if file.name == ".terraform.lock.hcl")
    tofu = "opentofu" in locks or any(file.suffix == ".tofu" or file.name == ".opentofu-version" for file in found)
    remote = _remote(root)
    on_gitlab = (
        "gitlab" in remote.host
        if remote and re.search("github|gitlab", remote.host)
        else (root / ".gitlab-ci.yml").exists()
    )
    return RepositoryLayout(
        stacks=sorted(stack.relative_to(root).as_posix() for stack in stacks),
        modules=sorted(
            folder.relative_to(root).as_posix() for folder in called if folder.is_relative_to(root) and folder != root
        ),
        skipped=sorted(folder.relative_to(root).as_posix() for folder in plain - stacks - called),
        variable_files=[
            file.relative_to(root).as_posix()
            for file in found
            if file.suffix == ".tfvars" and not file.name.endswith(("terraform.tfvars", ".auto.tfvars"))
        ],
        stage=_stage(root / ".gitlab-ci.yml"),
        tool="terragrunt" if units else "tofu" if tofu else "terraform",
        forge="gitlab" if on_gitlab else "github",
        remote=remote,
        has_codeowners=any((root / folder / "CODEOWNERS").exists() for folder in (".", ".github", ".gitlab", "docs")),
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


def _stage(pipeline: Path) -> str:
    try:
        documents = list(yaml.load_all(read_optional(pipeline) or b"", Loader=yaml.BaseLoader))
    except yaml.YAMLError:
        raise GateError(f"{pipeline} is not valid YAML. Correct it first.") from None
    stages = [name for document in documents if isinstance(document, dict) for name in document.get("stages") or ()]
    stages = [name for name in stages if isinstance(name, str) and not name.startswith(".")]
    return next((name for name in ("plan", "test", *stages) if name in stages), "test")


def _remote(checkout: Path) -> Origin | None:
    command = ["git", "config", "--file", str(checkout / ".git/config"), "remote.origin.url"]
    try:
        return parse_origin(subprocess.run(command, capture_output=True, text=True, check=False).stdout)
    except OSError:
        return None
