import json
import os
import shutil
import tempfile
from datetime import datetime
from functools import cached_property

import pytest
from click.testing import CliRunner
from hypothesis import settings

from gate.cli.main import main
from tests.simulators.github import GitHub
from tests.simulators.gitlab import GitLab
from tests.support.lab import offline_environment
from tests.support.plans import CASES

pytest_plugins = [f"tests.support.{name}" for name in ("team", "scans", "aws", "stores", "pipelines", "catalog")]

settings.register_profile("gate", derandomize=True, deadline=None, database=None)
settings.load_profile("gate")

# These run whole pipelines or real stores, or repeat a run for every call that can fail or for many texts. They are in
# the order in which they must start, so that the workers end together.
SLOW = (
    "tests/end_to_end/",
    "tests/ledger/stores/",
    "tests/forge/test_faults.py",
    "tests/evidence/aws/inventory/test_listing.py",
    "tests/evidence/aws/test_faults.py",
    "tests/render/test_any_text.py",
)


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: is run by `make test-slow`, and not by `make test`")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: [not item.nodeid.startswith(start) for start in SLOW])
    for item in items:
        if item.nodeid.startswith(SLOW) or item.get_closest_marker("tools") or _is_story_on_gitlab(item):
            item.add_marker("slow")


def _is_story_on_gitlab(item):
    """Most stories run on both forges. One forge shows a fault in a story, and tests/forge shows one in a client."""
    forge = item.callspec.params.get("hub") if hasattr(item, "callspec") else None
    return forge == "gitlab" and not item.nodeid.startswith("tests/forge/")


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more worker than there are cores, because some tests mostly wait for a time-out or a rate limit."""
    return (yield) + 1


class Result:
    def __init__(self, done, files=(), environment=()):
        assert not isinstance(done.exception, Exception), done.exception
        assert "This is a bug" not in done.stderr, done.stderr
        self.exit, self.stdout, self.stderr = done.exit_code, done.stdout, done.stderr
        self.files, self.environment = dict(files), dict(environment)

    @cached_property
    def report(self):
        assert self.exit != 2, self.stderr
        return json.loads(self.stdout)

    @property
    def findings(self):
        return self.report["findings"]

    @property
    def only(self):
        assert len(self.findings) == 1, self.findings
        return self.findings[0]

    @property
    def drift(self):
        [found] = [one for one in self.findings if one["kind"] == "drift"]
        return found

    @property
    def kinds(self):
        return sorted((one["kind"], one["address"]) for one in self.findings)

    @property
    def noise(self):
        return self.report["stacks"][0]["noise"]

    @property
    def everything(self):
        return "\n".join([self.stdout, self.stderr, *self.files.values()])

    @property
    def why_not(self):
        return {one["login"]: one["why_not"] for need in self.report["requirements"] for one in need["not_counted"]}


class Workspace:
    """A checkout in which the real command runs."""

    def __init__(self, root):
        self.root = root

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        content = json.dumps(content) if isinstance(content, dict) else content
        file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def use_case(self, name, folder="."):
        shutil.copytree(CASES / name, self.root / folder, dirs_exist_ok=True)

    def gate(self, *arguments, **options):
        return Result(CliRunner().invoke(main, arguments, **options))

    def check(self, plan=None, *arguments, code=None, policy=None, env=None, command="check"):
        """`plan` is a case's name, a plan, or None to keep the last one."""
        if isinstance(plan, str):
            self.use_case(plan)
        elif plan is not None:
            self.write("plan.json", plan)
        if code is not None:
            self.write("main.tf", code)
        if policy is not None:
            self.write(".gate/policy.yml", "version: 1\n" + policy)
        files = {format: self.root.parent / f"out.{format}" for format in ("text", "markdown")}
        for file in files.values():
            file.unlink(missing_ok=True)
        plans = [] if command != "check" or (arguments and not arguments[0].startswith("-")) else ["plan.json"]
        outputs = [f"--output={format}={file}" for format, file in files.items()]
        done = CliRunner().invoke(main, [command, *plans, "--format=json", *outputs, *arguments], env=env)
        written = {format: file.read_text() for format, file in files.items() if file.exists()}
        for name, variable in (("summary", "GITHUB_STEP_SUMMARY"), ("outputs", "GITHUB_OUTPUT")):
            if env and variable in env:
                written[name] = (self.root / env[variable]).read_text()
        return Result(done, written, env or {})


@pytest.fixture(scope="session")
def _homes(tmp_path_factory):
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(scope="session")
def _no_cloud(tmp_path_factory):
    """A test that forgets its simulator must find no real credentials, and no server but a closed port."""
    environment = offline_environment(tmp_path_factory.mktemp("aws"))
    return {name: value for name, value in environment.items() if name.startswith(("AWS_", "CHECKPOINT_"))}


@pytest.fixture(autouse=True)
def _outside_any_pipeline(monkeypatch, _homes, _no_cloud):
    # pytest's mktemp would list all the earlier folders to number this one.
    home = tempfile.mkdtemp(dir=_homes)
    for name in ("XDG_CACHE_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, home)
    for name in list(os.environ):
        if name.startswith(("GITHUB_", "GITLAB_", "GATE_", "INPUT_", "CI_", "AWS_")):
            monkeypatch.delenv(name)
    for name, value in _no_cloud.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def at(monkeypatch):
    """Sets the gate's clock, which starts on the simulator's first day."""

    def at(day):
        monkeypatch.setattr("gate.app.clock.now", lambda: datetime.fromisoformat(f"{day}T12:00:00Z"))

    at("2026-01-05")
    return at


@pytest.fixture
def here(tmp_path, monkeypatch, at):
    root = tmp_path / "checkout"
    (root / ".git").mkdir(parents=True)
    monkeypatch.chdir(root)
    return Workspace(root)


@pytest.fixture
def hub(request, monkeypatch):
    """GitHub, unless the test is marked with one of the forges in tests/support/forges.py."""
    # Retries wait on the real clock.
    monkeypatch.setattr("urllib3.util.retry.Retry.sleep", lambda self, response=None: None)
    # For each request, this would search the whole environment for a proxy, which loopback must not use anyway.
    monkeypatch.setattr("requests.sessions.get_environ_proxies", lambda url, no_proxy: {})
    with {"github": GitHub, "gitlab": GitLab}[getattr(request, "param", "github")]() as simulator:
        yield simulator


@pytest.fixture
def run(here, hub, tmp_path):
    """One run of the gate in the pull request's workflow."""

    def run(plan=None, *arguments, env=None, code=None, command="check", **variables):
        return here.check(
            plan, *arguments, code=code, command=command, env=(env or hub.environment(tmp_path)) | variables
        )

    return run
