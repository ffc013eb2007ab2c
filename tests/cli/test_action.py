import os

import pytest

from tests.support.action import ACTION, preinstall, run_action


@pytest.fixture
def action(here, hub, tmp_path):
    def action(case, **inputs):
        here.use_case(case)
        inputs = {name.replace("_", "-"): text for name, text in inputs.items()}
        done, outputs = run_action(
            here.root, tmp_path, os.environ | hub.environment(tmp_path), inputs, preinstall(tmp_path)
        )
        return done.returncode, outputs["decision"]

    return action


@pytest.mark.parametrize(
    ("case", "fail_on", "expected"),
    [
        ("table-destroyed", "block", (0, "needs_approval")),
        ("table-destroyed", "needs_approval", (3, "needs_approval")),
        ("import-replaces", "block", (1, "block")),
        ("import-replaces", "never", (0, "block")),
        ("plan-errored", "never", (2, "error")),
        ("untouched", "sometimes", (2, "error")),
    ],
)
def test_fail_on(action, case, fail_on, expected):
    assert action(case, fail_on=fail_on) == expected


def test_without_a_status_the_step_itself_holds_the_merge(action, hub):
    hub.writable.clear()
    assert action("table-destroyed") == (3, "needs_approval")


def test_inputs_never_become_script_text(action, here):
    assert action("untouched", stack='"; touch ran; $(touch ran)') == (0, "pass")
    assert not (here.root / "ran").exists()
    assert not any("${{" in step["run"] for step in ACTION["runs"]["steps"])


@pytest.mark.parametrize("name", ["signing-key", "ledger-token", "team-token", "fix-token"])
def test_a_secret_comes_from_its_input_or_else_the_environment(here, hub, tmp_path, name):
    variable, steps = f"GATE_{name.upper().replace('-', '_')}", preinstall(tmp_path)
    (tmp_path / "drift-gate/bin/python").write_text(f"#!/bin/sh\nprintenv {variable}\n")
    environment = os.environ | hub.environment(tmp_path) | {variable: "inherited"}
    seen = [run_action(here.root, tmp_path, environment, given, steps)[0].stdout for given in ({}, {name: "given"})]
    assert seen == ["inherited\n", "given\n"]
