"""`gate plan`: runs Terraform, OpenTofu or Terragrunt for each stack, and leaves a tree of plans."""

import re
import shlex
import subprocess
from collections.abc import Mapping
from pathlib import Path

from gate.app.plans.folders import is_stack
from gate.app.plans.locate import PLANNED_LIST, TREE_PLAN, schema_file
from gate.app.progress import progress
from gate.app.run_context import RunContext
from gate.app.workspace import absolute, cannot_write, read_optional, write
from gate.model.errors import GateError
from gate.model.policy import StackSettings

_SAVED_PLAN, _APPLY_SCRIPT = "tfplan", "apply.sh"
_WRITTEN = (PLANNED_LIST, _SAVED_PLAN, TREE_PLAN, schema_file(Path(TREE_PLAN)).name, _APPLY_SCRIPT)
_GATE_SECRETS = ("GATE_SIGNING_KEY", "GATE_LEDGER_TOKEN", "GATE_TEAM_TOKEN", "GATE_FIX_TOKEN")
# The gate ships the schemas of HashiCorp's providers, which are also the slow ones to print.
_OTHER_PROVIDER = re.compile(rb'(?m)^provider "(?![^"]*/hashicorp/)')
_HOSTED = re.compile(rb'(?m)^\s*(cloud|backend\s+"remote")\s*\{')


def make_plans(
    stacks: Mapping[str, StackSettings], out: Path, context: RunContext, *, program: str | None, lock: bool, quiet: bool
) -> None:
    """Plan each stack into out/NAME. One that fails leaves an empty plan, and is named once all have been tried."""
    root, out = context.root(), absolute(out)
    for name in stacks:
        if not absolute(out / name).is_relative_to(out):
            raise GateError(f"the stack {name} is outside the repository. Name it by its path from the root.")
    _start_tree(out, stacks)
    if not stacks:
        progress("No stack is affected, so nothing is planned.")
    faults = []
    for name, stack in stacks.items():
        progress(f"Planning {name}")
        try:
            _check_folder(name, stack, root)
            _Planner(stack, root, program or stack.tool, context.environ).plan(out / name, lock=lock, quiet=quiet)
        except GateError as error:
            faults.append(f"the plan of {name} failed: {error}")
    if faults:
        raise GateError("\n".join(faults))


def _start_tree(out: Path, stacks: Mapping[str, StackSettings]) -> None:
    """Leave nothing of an earlier run that could stand in for a plan, and an empty plan until each one is made."""
    try:
        out.mkdir(mode=0o700, parents=True, exist_ok=True)
        files = [file for file in out.rglob("*") if not file.is_dir()]
        if files and not (out / PLANNED_LIST in files and all(file.name in _WRITTEN for file in files)):
            raise GateError(f"{out} holds other files. Give --out a new or an empty folder.")
        for file in files:
            file.unlink()
    except OSError as error:
        raise cannot_write(out, error) from None
    write(out / PLANNED_LIST, "".join(f"{name}\n" for name in stacks).encode())
    for name in stacks:
        write(out / name / TREE_PLAN, b"")


def _check_folder(name: str, stack: StackSettings, root: Path) -> None:
    if not is_stack(root / stack.folder):
        raise GateError(f"{stack.folder} holds no code. Correct or remove the stack under `stacks` in the policy.")
    if name != stack.folder and is_stack(root / name):
        raise GateError(f"its name is also that of a folder with code, and not of {stack.folder}. Rename the stack.")


class _Planner:
    """One program, in one stack's folder and workspace."""

    def __init__(self, stack: StackSettings, root: Path, program: str, environ: Mapping[str, str]) -> None:
        self._stack, self._folder, self._program = stack, root / stack.folder, program
        self._workspace = {"TF_WORKSPACE": stack.workspace} if stack.workspace else {}
        # The code may be a pull request's, and has no use for what lets the gate speak.
        self._environ = {name: value for name, value in environ.items() if name not in _GATE_SECRETS}
        # The action has put the gate's token in place of the job's, which the GitHub provider would use.
        if "GATE_TOOL_GITHUB_TOKEN" in environ:
            self._environ["GITHUB_TOKEN"] = environ["GATE_TOOL_GITHUB_TOKEN"]

    def plan(self, into: Path, *, lock: bool, quiet: bool) -> None:
        stack, saved = self._stack, into / _SAVED_PLAN
        self._init()
        variables = (f"-var-file={file}" for file in stack.var_files)
        self._run("plan", "-input=false", f"-lock={str(lock).lower()}", f"-out={saved}", *variables, keep=quiet)
        if _OTHER_PROVIDER.search(read_optional(self._folder / ".terraform.lock.hcl") or b""):
            write(schema_file(into / TREE_PLAN), self._run("providers", "schema", "-json", keep=True))
        write(into / TREE_PLAN, self._run("show", "-json", str(saved), keep=True))
        variable = [f"{name}={value}" for name, value in self._workspace.items()]
        applying = shlex.join(["env", *variable, self._program, "apply", "-input=false", str(saved)])
        write(into / _APPLY_SCRIPT, f"cd {shlex.quote(str(self._folder))} && exec {applying}\n".encode())

    def _init(self) -> None:
        """Initialize the folder, and enter the workspace. Most backends would create one that is named too early."""
        stack = self._stack
        # HCP Terraform has no default workspace to start in.
        if any(_HOSTED.search(read_optional(file) or b"") for file in self._folder.glob("*.tf")):
            self._environ |= self._workspace
        # Another stack may have left its own backend in this folder.
        backend = ["-reconfigure"] if stack.backend_config else []
        self._run("init", "-input=false", *backend, *(f"-backend-config={entry}" for entry in stack.backend_config))
        if stack.workspace and stack.workspace.encode() not in self._run("workspace", "list", keep=True).split():
            raise GateError(
                f"there is no workspace {stack.workspace}. Correct the policy, or create it with "
                f"`{self._program} workspace new {stack.workspace}`."
            )
        self._environ |= self._workspace

    def _run(self, *arguments: str, keep: bool = False) -> bytes:
        """Run a command, and with `keep`, return what it prints. Otherwise that goes to the log."""
        is_wrapped = Path(self._program).name == "terragrunt" and arguments[0] in ("workspace", "providers")
        command = [self._program, *(["run", "--"] if is_wrapped else []), *arguments]
        output = subprocess.PIPE if keep else None
        try:
            done = subprocess.run(
                command, cwd=self._folder, env=self._environ, stdin=subprocess.DEVNULL, stdout=output, check=False
            )
        except OSError as error:
            raise GateError(
                f"{self._program} cannot be run: {error.strerror}. Install it, or correct `tool` in the policy."
            ) from None
        if done.returncode:
            raise GateError(
                f"`{self._program} {arguments[0]}` exited with {done.returncode}. Its own message is above."
            )
        return done.stdout or b""
