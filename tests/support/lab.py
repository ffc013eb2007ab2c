"""Real Terraform and OpenTofu against a moto server of our own. All traffic stays on loopback.

with Lab() as lab:
    stack = lab.quick_stack(tmp_path)
    stack.write("main.tf", 'resource "aws_sns_topic" "alerts" { name = "alerts" }')
    stack.apply()
    lab.client("sns").delete_topic(TopicArn="arn:aws:sns:us-east-1:123456789012:alerts")
    plan_json = stack.plan()
"""

import http.client
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from functools import cached_property
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ROOT / ".tools"
REGION = "us-east-1"
ACCOUNT = "123456789012"
OTHER_ACCOUNT = "210987654321"

# Nothing can listen on port 0, so a call made without a lab fails at once and reaches nobody.
NOWHERE = "http://127.0.0.1:0"
START_SECONDS = 60
RUN_SECONDS = 900

PROVIDERS = """\
terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" } # in full, for OpenTofu
  }
}

provider "aws" {
  region                  = "%s"
  s3_use_path_style       = true
  skip_metadata_api_check = true
  max_retries             = 2 # the default spends many minutes on a call that moto lacks
  http_proxy              = "%s" # S3 Control puts the account id before the host name
  https_proxy             = ""
}
"""


class LabError(RuntimeError):
    """moto or Terraform failed. The message holds its output."""


def _dummy_environment(endpoint):
    # Built from nothing, so that the caller's profiles, tokens, proxies and TF_ variables cannot get in.
    return {
        **{name: os.environ[name] for name in ("HOME", "TMPDIR", "LANG") if name in os.environ},
        "PATH": os.pathsep.join([str(TOOLS / "bin"), os.environ.get("PATH", os.defpath)]),
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_DEFAULT_REGION": REGION,
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ENDPOINT_URL_S3_CONTROL": endpoint.replace("127.0.0.1", "localhost"),
        "CHECKPOINT_DISABLE": "1",
    }


def offline_environment(directory, endpoint=NOWHERE):
    """The whole environment for Terraform or OpenTofu. Writes the CLI configuration into `directory`."""
    configuration = Path(directory).resolve() / "terraformrc"
    configuration.parent.mkdir(parents=True, exist_ok=True)
    configuration.write_text(
        "disable_checkpoint = true\n"
        "provider_installation {\n"
        f"  filesystem_mirror {{ path = {json.dumps(str(TOOLS / 'plugins'))} }}\n"
        "}\n"
    )
    return {
        **_dummy_environment(endpoint),
        "TF_CLI_CONFIG_FILE": str(configuration),
        "TF_IN_AUTOMATION": "1",
        "TF_INPUT": "0",
    }


def _wait_for(name, process, log, pattern):
    """Returns the pattern's group, once the process has written a match to its log."""
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        if found := re.search(pattern, log.read_text()):
            return found[1]
        time.sleep(0.05)
    process.kill()
    raise LabError(f"{name} did not start:\n{log.read_text()}")


class Lab:
    """One moto server, alive inside the `with` block."""

    command = (sys.executable, "-m", "tests.simulators.moto_server")

    def __enter__(self):
        self._provider = None
        self._directory = tempfile.TemporaryDirectory(prefix="lab-")
        self.log = Path(self._directory.name) / "moto.log"
        with self.log.open("wb") as log:
            self.server = subprocess.Popen(
                self.command,
                cwd=ROOT,
                env={**_dummy_environment(NOWHERE), "MOTO_IAM_LOAD_MANAGED_POLICIES": "true"},
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
            )
        try:
            self.port = int(_wait_for("moto", self.server, self.log, r"Running on http://127\.0\.0\.1:(\d+)\D"))
        except BaseException:
            self.__exit__()
            raise
        self.endpoint = f"http://127.0.0.1:{self.port}"
        return self

    def __exit__(self, *_):
        self.server.stdin.close()
        for process in filter(None, (self.server, self._provider)):
            process.kill()
            process.wait()
        self._directory.cleanup()

    def client(self, service):
        import boto3  # slow to import, and most users of this module only want its constants
        from botocore.config import Config

        session = boto3.Session(aws_access_key_id="testing", aws_secret_access_key="testing", region_name=REGION)
        config = Config(
            defaults_mode="legacy",  # "auto" would ask the instance metadata service
            inject_host_prefix=False,
            proxies={},
            retries={"total_max_attempts": 1},
            s3={"addressing_style": "path"},
        )
        return session.client(service, endpoint_url=self.endpoint, config=config)

    def reset(self):
        """Empty the server."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=START_SECONDS)
        try:
            connection.request("POST", "/moto-api/reset")
            response = connection.getresponse()
            if response.status != 200:
                raise LabError(f"moto did not reset: {response.status} {response.read().decode()}")
        finally:
            connection.close()

    def stack(self, directory, tool="terraform"):
        return Stack(directory, tool, self.endpoint)

    def quick_stack(self, directory, tool="terraform"):
        """A stack that uses this lab's one running AWS provider.

        Otherwise each command takes the checksum of the provider, which is over a gigabyte, and starts it several
        times. One process holds one configuration, so the stack must have no second `provider "aws"` block.
        """
        stack = self.stack(directory, tool)
        stack.environment["TF_REATTACH_PROVIDERS"] = self._provider_address
        return stack

    @cached_property
    def _provider_address(self):
        program = next(TOOLS.glob("plugins/*/hashicorp/aws/*/*/terraform-provider-aws*"), None)
        if program is None:
            raise LabError("The AWS provider is not installed. Run .ci/install-tools.")
        folder = Path(self._directory.name)
        # Unless told not to, it traces every type in its schema for each command.
        quiet = {f"TF_LOG_{part}": "off" for part in ("SDK", "SDK_PROTO", "SDK_FRAMEWORK", "PROVIDER")}
        with (folder / "provider.log").open("wb") as log:
            self._provider = subprocess.Popen(
                [program, "-debug"],
                cwd=folder,
                env=_dummy_environment(self.endpoint) | quiet | {"GOGC": "400", "TMPDIR": str(folder)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        return _wait_for("The AWS provider", self._provider, folder / "provider.log", r"TF_REATTACH_PROVIDERS='(.*)'")


class Stack:
    """One root module that points at a lab."""

    def __init__(self, directory, tool, endpoint):
        if tool not in ("terraform", "tofu"):
            raise ValueError(f"tool must be terraform or tofu, not {tool!r}")
        self.directory = Path(directory).resolve()
        self.tool = tool
        self.environment = offline_environment(self.directory, endpoint)
        self._initialised = False
        self.write("providers.tf", PROVIDERS % (REGION, endpoint))

    def write(self, name, text):
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        self._initialised = False  # the text may call a new module
        return path

    def run(self, *args):
        """Run the tool with exactly these arguments, and return its standard output."""
        program = TOOLS / "bin" / self.tool
        if not program.exists():
            raise LabError(f"{self.tool} is not installed. Run .ci/install-tools.")
        command = [self.tool, *map(str, args)]
        done = subprocess.run(
            command,
            executable=program,
            cwd=self.directory,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=RUN_SECONDS,
        )
        if done.returncode:
            raise LabError(f"{' '.join(command)} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout

    def init(self):
        if not self._initialised:
            self.run("init", "-no-color")
            self._initialised = True

    def apply(self, *flags):
        self.init()
        return self.run("apply", "-no-color", "-auto-approve", *flags)

    def plan(self, *flags):
        """Plan into plan.tfplan, and return the path of its JSON form, plan.json."""
        self.init()
        path = self.directory / "plan.json"
        path.unlink(missing_ok=True)  # a failure must not leave the previous plan to be read
        self.run("plan", "-no-color", "-out=plan.tfplan", *flags)
        path.write_text(self.run("show", "-json", "plan.tfplan"), encoding="utf-8")
        return path
