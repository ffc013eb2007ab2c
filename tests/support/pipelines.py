"""What the tests of the shipped pipelines share."""

import os
import subprocess
import sys

from tests.support.plans import ROOT

TEMPLATE = ROOT / ".gitlab-ci-template.yml"
# terraform_data needs no provider, and so no cloud.
CODE = 'resource "terraform_data" "a" {\n  input = "a"\n}\n'
COMMIT = "git -c user.name=test -c user.email=test@example.com commit -qm test"
EVERY_CHANGE = "rules: [{name: every-change, when: {action: create}, require: {from: writers}}]\n"


def shell(script, directory, environment):
    command = ["bash", "-eo", "pipefail", "-c", script]
    return subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True, timeout=600)


def succeeded(done):
    assert done.returncode == 0, done.stdout + done.stderr


def gitlab_schema(*files):
    options = ["--builtin-schema=vendor.gitlab-ci", "--data-transform=gitlab-ci", "--regex-variant=nonunicode"]
    return subprocess.run([sys.executable, "-m", "check_jsonschema", *options, *files], capture_output=True, text=True)


def package_index(folder, wheels):
    """Lays wheels out as a package index, and returns the variables that point pip at it alone."""
    for wheel in wheels:
        page = folder / wheel.name.partition("-")[0].lower().replace("_", "-") / "index.html"
        page.parent.mkdir(parents=True, exist_ok=True)
        with page.open("a") as links:
            links.write(f'<a href="{wheel.as_uri()}">{wheel.name}</a>\n')
    return {"PIP_CONFIG_FILE": os.devnull, "PIP_INDEX_URL": folder.as_uri()}
