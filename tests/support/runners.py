"""Real runners, act and gitlab-ci-local, which run a checkout's pipelines on this machine against a simulated forge.

Other people's actions are stand-ins, and images are left out. Unless REAL_INSTALL is set in a job, the gate's install
is replaced by one that starts this interpreter.
"""

import re
import shlex
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import yaml

from tests.support.action import PYTHON
from tests.support.lab import TOOLS, offline_environment
from tests.support.pipelines import COMMIT, TEMPLATE, package_index, shell, succeeded
from tests.support.plans import ROOT

RUNNERS = TOOLS / "runners"
RELEASED = ROOT / "tests/samples/pipelines-v1"

_INSTALL = f"""[ -z "${{REAL_INSTALL:-}}" ] || exec sh "{ROOT}/scripts/install" "$@"
mkdir -p "$2/bin" && printf %s {shlex.quote(PYTHON)} > "$2/bin/python" && chmod +x "$2/bin/python"
"""

# By action: the inputs that the real one takes and a workflow gives, and what stands in for it. Each keeps its files in
# $STORE. A cache's name ends in its number, so that the newest sorts last.
_STAND_INS = {
    "hashicorp/setup-terraform": ("terraform_wrapper terraform_version", 'echo terraform >> "$STORE/used"'),
    "aws-actions/configure-aws-credentials": ("role-to-assume aws-region", 'echo "$role_to_assume" >> "$STORE/used"'),
    "actions/cache/save": ("path key", 'cp "$path" "$STORE/cache-$key"'),
    "actions/cache/restore": (
        "path key restore-keys",
        'for file in "$STORE/cache-$restore_keys"*; do if [ -f "$file" ]; then cp "$file" "$path"; fi; done',
    ),
    "actions/upload-artifact": (
        "name path overwrite retention-days if-no-files-found",
        'rm -rf "$STORE/$name"; mkdir "$STORE/$name"\n'
        'if [ -e "$path" ]; then find "$path" -type f -exec cp {} "$STORE/$name" ";"; fi',
    ),
}


def stack_code(state, code):
    """A root module whose state outlives the job, as a real one's does."""
    return (
        f'terraform {{\n  backend "local" {{\n    path = "{state}"\n    workspace_dir = "{state}.d"\n  }}\n}}\n{code}'
    )


class _Runner:
    def __init__(self, here, hub, tmp_path):
        self.here, self.hub, self.tmp_path = here, hub, tmp_path
        hub.now = datetime.now(UTC).replace(microsecond=0)
        self.home = tmp_path / "home"
        self.home.mkdir()
        self.environment = offline_environment(tmp_path) | package_index(tmp_path / "index", TOOLS.glob("wheels/*"))
        self.environment |= {"HOME": str(self.home), "TMPDIR": str(self.home), "GIT_ALLOW_PROTOCOL": "file:http"}
        self.environment["PATH"] = f"{RUNNERS}/bin:{Path(sys.executable).parent}:{self.environment['PATH']}"
        self.gate = tmp_path / "server/acme/drift-gate.git"
        (self.gate / "scripts").mkdir(parents=True)
        for file in (ROOT / "action.yml", TEMPLATE):
            shutil.copy(file, self.gate)
        (self.gate / "scripts/install").write_text(_INSTALL)
        self.shell(f"git init -q --bare {tmp_path}/origin.git && git init -qb main")
        self.shell(f"git remote add origin {tmp_path}/origin.git")

    def shell(self, commands, folder=None):
        succeeded(done := shell(commands, folder or self.here.root, self.environment))
        return done.stdout.strip()

    def commit(self):
        """Commits the checkout's files, and returns the commit."""
        return self.shell(f"git add --all && {COMMIT} --allow-empty && git rev-parse HEAD")

    def propose(self, files):
        """Puts files into the checkout and into the pull request."""
        for name, text in files.items():
            self.here.write(name, text)
        self.hub.push(files)

    def adopt(self, extra=""):
        """Makes the checkout's policy, with any extra text, the base branch's."""
        policy = (self.here.root / ".gate/policy.yml").read_text() + extra
        self.here.write(".gate/policy.yml", policy)
        self.hub.base_files[".gate/policy.yml"] = policy

    def _run(self, command, **variables):
        done = subprocess.run(
            command,
            cwd=self.here.root,
            env=self.environment | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
        done.stderr = ""
        print(done.stdout)  # pytest shows it when a test fails
        return done


class Actions(_Runner):
    """GitHub Actions, by act."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.secrets, self.variables = {}, {}
        self.store = self.tmp_path / "store"
        self.store.mkdir()
        self.environment |= {"STORE": str(self.store), "ACT_DISABLE_VERSION_CHECK": "1"}
        for action, (inputs, script) in _STAND_INS.items():
            variables = {name.replace("-", "_"): f"${{{{ inputs.{name} }}}}" for name in inputs.split()}
            runs = {"using": "composite", "steps": [{"shell": "bash", "env": variables, "run": script}]}
            described = {name: {"description": name} for name in inputs.split()}
            self.here.write(f"../actions/{action}/action.yml", yaml.dump({"inputs": described, "runs": runs}))

    def init(self, *options):
        result = self.here.gate("init", "--from=https://github.com/OWNER/drift-gate", *options)
        assert result.exit == 0, result.stderr
        return result.stdout

    def used(self):
        """Returns the tools that were set up and the roles that were assumed since the last call."""
        file = self.store / "used"
        lines = file.read_text().split() if file.exists() else []
        file.unlink(missing_ok=True)
        return lines

    def run(self, workflow, job, **inputs):
        """Runs a workflow of the checkout for the event that the simulator's variables in `job` describe."""
        self.commit()
        file = self.here.root / ".github/workflows" / workflow
        command = ["act", job["GITHUB_EVENT_NAME"], f"--workflows={file}", f"--eventpath={job['GITHUB_EVENT_PATH']}"]
        command += ["--platform=ubuntu-latest=-self-hosted", "--container-daemon-socket=-", "--no-cache-server"]
        command += ["--action-offline-mode", "--artifact-server-addr=127.0.0.1", "--cache-server-addr=127.0.0.1"]
        command.append(f"--actor={job['GITHUB_ACTOR']}")
        # act would fetch any action that is not given to it.
        for action, ref in set(re.findall(r"uses: ([\w-]+/[\w-]+)[\w/-]*@(\S+)", file.read_text())):
            folder = self.gate if action == "OWNER/drift-gate" else self.tmp_path / "actions" / action
            assert folder.exists() or action == "actions/checkout", action
            command.append(f"--local-repository={action}@{ref}={folder}")
        own = ("GITHUB_TOKEN", "GITHUB_EVENT_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")
        given = {name: value for name, value in job.items() if name not in own} | {"SHA_REF": job["GITHUB_SHA"]}
        if inputs:
            event = Path(job["GITHUB_EVENT_PATH"])
            self.here.write(event, yaml.safe_load(event.read_text()) | {"inputs": inputs})
        secrets = self.secrets | {"GITHUB_TOKEN": job["GITHUB_TOKEN"]}
        for option, values in (("env", given), ("secret", secrets), ("var", self.variables)):
            command += (f"--{option}={name}={value}" for name, value in values.items())
        return self._run(command)


class GitLabCi(_Runner):
    """GitLab CI, by gitlab-ci-local."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        server = self.gate.parents[1]
        self.variables = {"CI_REPOSITORY_URL": f"file://{server}/acme/infra.git"}
        self.shell(f"git init -qb main && git add . && {COMMIT}", self.gate)
        # It takes the server of an include from this remote.
        self.shell("git remote add gcl-origin ssh://git@gitlab.example/acme/infra.git")
        self.shell(f"git config --global url.{server}/.insteadOf ssh://git@gitlab.example:22/")

    def init(self, *options):
        result = self.here.gate("init", "--forge=gitlab", "--from=https://gitlab.example/acme/drift-gate", *options)
        assert result.exit == 0, result.stderr
        return result.stdout

    def artifact(self, job, path):
        return self.here.root / ".gitlab-ci-local/artifacts" / job / path

    def run(self, pipeline, *jobs, **variables):
        """Runs the pipeline that the simulator's variables describe, or with `jobs`, retries those."""
        self.commit()
        command = ["node", RUNNERS / "npm/node_modules/gitlab-ci-local/dist/index.js", *jobs, "--no-color"]
        command += ["--force-shell-executor", "--shell-isolation", "--no-artifacts-to-source"]
        # One test holds the files against GitLab's schema.
        command.append("--no-json-schema-validation")
        given = {"CI_COMMIT_BRANCH": "", "CI_OPEN_MERGE_REQUESTS": ""} | pipeline | self.variables | variables
        command += (f"--variable={name}={value}" for name, value in given.items())
        done = self._run(command, GCL_IGNORE_PREDEFINED_VARS=",".join(given))
        # Each job's exit code, by its name.
        ended = re.findall(r"(?m)^(\S+) +finished in .*?(?:(?:FAIL|WARN) +(\d+) *)?$", done.stdout)
        done.jobs = {name: int(code or 0) for name, code in ended if name != "pipeline"}
        return done
