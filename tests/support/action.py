"""Runs the steps of action.yml by themselves, for tests that need no workflow. runners.py runs whole ones."""

import re
import subprocess
import sys
from pathlib import Path

import yaml

from tests.support.plans import ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
PYTHON = f'#!/bin/sh\nshift\nPYTHONPATH="{ROOT}" exec "{sys.executable}" -P "$@"\n'


def preinstall(runner_temp):
    """Puts this interpreter where the first step would install one, and returns the steps that are left."""
    python = runner_temp / "drift-gate/bin/python"
    python.parent.mkdir(parents=True, exist_ok=True)
    python.write_text(PYTHON)
    python.chmod(0o755)
    return slice(1, None)


def run_action(directory, runner_temp, environment, inputs=(), steps=slice(None)):
    """Returns the last step that ran, and the action's outputs."""
    environment = dict(environment)
    context = {"github.token": environment.pop("GITHUB_TOKEN")}
    context |= {f"env.{name}": text for name, text in environment.items()}

    def expand(text):
        def value(found):
            return next(filter(None, (context.get(name.strip()) for name in found[1].split("||"))), "")

        return re.sub(r"\$\{\{(.*?)\}\}", value, text)

    given = {"python": sys.executable, **dict(inputs)}
    assert given.keys() <= ACTION["inputs"].keys()
    context |= {
        f"inputs.{name}": given.get(name, expand(one.get("default", ""))) for name, one in ACTION["inputs"].items()
    }
    environment |= {"GITHUB_ACTION_PATH": str(ROOT), "RUNNER_TEMP": str(runner_temp)}
    for step in ACTION["runs"]["steps"][steps]:
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
            cwd=directory,
            env=environment | {name: expand(text) for name, text in step["env"].items()},
            capture_output=True,
            text=True,
            timeout=600,
        )
        for line in Path(environment["GITHUB_OUTPUT"]).read_text().splitlines():
            name, _, text = line.partition("=")
            context[f"steps.{step.get('id')}.outputs.{name}"] = text
        if done.returncode:
            break
    return done, {name: expand(one["value"]) for name, one in ACTION["outputs"].items()}
