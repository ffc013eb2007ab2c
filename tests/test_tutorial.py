"""The tutorial's commands print what its page shows."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.plans import ROOT

TUTORIAL = (ROOT / "docs/tutorial.md").read_text()


def matches(shown, printed):
    """Whether `printed` is `shown`, where `...` stands for a part of a line, or on a line of its own for any lines."""
    pattern = "".join(
        r"(.*\n)+" if line == "..." else ".+".join(map(re.escape, line.split("..."))) + r"\n"
        for line in shown.splitlines()
    )
    return re.fullmatch(pattern, printed) is not None


class Terminal:
    """A reader's shell. The gate runs in this process, which is quicker and keeps the tests' clock."""

    def __init__(self, workspace, monkeypatch):
        self._workspace, self._monkeypatch = workspace, monkeypatch
        self._exit_code = None

    def run(self, command):
        """Run one command, and return what it printed."""
        match shlex.split(command):
            case ["gate", *arguments]:
                result = self._workspace.gate(*arguments)
                self._exit_code = result.exit
                return result.stdout + result.stderr
            case ["echo", "$?"]:
                return f"{self._exit_code}\n"
            case ["cd", folder]:
                self._monkeypatch.chdir(folder)
                return ""
            case words:
                return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def test_the_commands_print_what_the_page_shows(here, monkeypatch):
    shutil.copytree(ROOT / "examples", here.root / "examples")
    terminal, commands_run = Terminal(here, monkeypatch), 0
    for language, block in re.findall(r"```(console|yaml)\n(.*?)```", TUTORIAL, re.S):
        if language == "yaml":
            Path(".gate/policy.yml").write_text(block)
            continue
        for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
            command, _, shown = step.partition("\n")
            printed = terminal.run(command)
            assert matches(shown, printed), f"$ {command}\n{printed}"
            commands_run += 1
    assert commands_run == TUTORIAL.count("\n$ ") > 0


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("one two\nthree\n", True),
        ("one ...\n...\n", True),
        ("one two\n", False),
        ("one ...\n", False),
        ("...\nfour\n", False),
        ("", False),
    ],
)
def test_only_three_dots_leave_output_out(shown, expected):
    assert matches(shown, "one two\nthree\n") is expected
