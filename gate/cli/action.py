"""The GitHub Action's entry point: action.yml passes its inputs in the environment."""

import json
import os
import shlex
import sys
import tempfile
from pathlib import Path

from gate.app.check.job_summary import Runner
from gate.app.check.request import Request, Vouched
from gate.app.run_context import RunContext
from gate.app.workspace import write
from gate.cli.check import read_expected, run_check
from gate.cli.exits import EXIT_CODES, reporting_errors, show
from gate.cli.options import read_key
from gate.model.errors import GateError
from gate.render.safe import plain

_FAILS_ON = {"block": {"block"}, "needs_approval": {"block", "needs_approval"}, "never": set()}
# The inputs that each command takes as options of the same name, beside policy, and for all but plan, ledger.
_OPTIONS = {
    "plan": ("stack", "since"),
    "verify": ("source", "stack", "audit-log", "live", "key", "override"),
    "confirm": ("source", "stack"),
    "authorize": ("resource", "attribute", "value", "reason", "ticket", "window", "stack"),
    "scan": ("source", "stack", "audit-log", "live", "expect"),
    "report": (),
}
_WITH_PLANS = ("verify", "confirm", "scan")


def main() -> int:
    """Run the command that the action's inputs describe, and return its exit code."""
    with reporting_errors():
        command = _choice("command", "check", "recheck", "stacks", *_OPTIONS)
    own = {"check": _check, "recheck": _recheck, "stacks": _stacks}
    return own[command]() if command in own else _other(command)


def _stacks() -> int:
    from gate.app.plans.listed import Choice, chosen_stacks

    with reporting_errors():
        choice = Choice(policy=_path("policy"), since=_given("since") or None)
        names = json.dumps(list(chosen_stacks(choice, RunContext(os.environ))))
        write(Path(os.environ["GITHUB_OUTPUT"]), f"stacks={names}\n".encode(), append=True)
    show(plain(f"Stacks: {names}"))
    return 0


def _recheck() -> int:
    """Decide again on the kept report. If it may not be used, set no decision, which tells the workflow to plan."""
    from gate.app.check.kept_report import kept_report

    with reporting_errors():
        if not (file := _path("keep")):
            raise GateError("the command recheck needs the input keep. Give it the file that check kept.")
        try:
            kept = kept_report(file, _path("policy"), read_key(_given("key")), RunContext(os.environ))
        except GateError as reason:
            show(plain(f"A new plan is needed: {reason}"))
            return 0
    return _check(kept)


def _other(command: str) -> int:
    from gate.cli.main import main as gate

    with reporting_errors():
        fails_on = _FAILS_ON[_choice("fail-on", *_FAILS_ON)]
        arguments = [command, *_options(command)]
    try:
        gate([*arguments, "--", *_lines("plan")] if command in _WITH_PLANS else arguments, prog_name="gate")
    except SystemExit as done:
        # Whatever fail-on says, an apply that is not covered must stop.
        tolerated = {code for outcome, code in EXIT_CODES.items() if outcome not in fails_on and command == "scan"}
        return 0 if done.code in tolerated else int(done.code or 0)
    return 0


def _options(command: str) -> list[str]:
    names = ("policy", *(() if command == "plan" else ["ledger"]), *_OPTIONS[command])
    options = [f"--{name}={_given(name)}" for name in names if _given(name)]
    if command == "plan":
        options.append(f"--out={_given('plan')}")
    if command in ("verify", "confirm") and os.environ.get("RUNNER_TEMP"):
        options.append(f"--pending={os.environ['RUNNER_TEMP']}/drift-gate-pending")
    if command == "authorize":
        options += [f"--{flag}" for flag in ("after", "end") if _choice(flag, "false", "true") == "true"]
    try:
        return options + shlex.split(_given("args"))
    except ValueError:
        raise GateError("the input args has a quote that is not closed. Correct it.") from None


def _check(kept: Vouched | None = None) -> int:
    runner = Runner(RunContext(os.environ))
    report = Path(tempfile.mkdtemp(prefix="drift-gate-", dir=os.environ.get("RUNNER_TEMP"))) / "report.json"
    with reporting_errors():
        try:
            request, fail_on = _request(report, kept), _choice("fail-on", *_FAILS_ON)
        except GateError as error:
            runner.show_failure(error)
            raise
    decision, published = run_check(request, "text")
    with reporting_errors():
        runner.set_decision_outputs(decision, published, report=str(report))
    # Without a pending status to hold the merge, a green job would read as a pass.
    if fail_on == "block" and request.publish and not published.status_set and not published.superseded:
        fail_on = "needs_approval"
    return EXIT_CODES[decision.outcome] if decision.outcome in _FAILS_ON[fail_on] else 0


def _request(report: Path, kept: Vouched | None) -> Request:
    if _given("args"):
        raise GateError("the input args is not for the command check. Use the other inputs.")
    return Request(
        inputs=() if kept else tuple(map(Path, _lines("reports") or _lines("plan"))),
        stored=bool(kept or _given("reports")),
        keep=None if kept else _path("keep"),
        kept=kept,
        policy=_path("policy"),
        source=_path("source"),
        stack=_given("stack") or None,
        audit_log=tuple(_lines("audit-log")),
        live=_given("live") or None,
        ledger=_given("ledger") or None,
        key=read_key(_given("key")),
        expected=read_expected([_given("expect")]) if _given("expect") else None,
        publish=_choice("publish", "true", "false") == "true",
        report_only=_choice("publish", "true", "false") == "false",
        outputs=(("json", report),),
    )


def _given(name: str) -> str:
    return os.environ.get(f"INPUT_{name.upper().replace('-', '_')}", "").strip()


def _path(name: str) -> Path | None:
    return Path(_given(name)) if _given(name) else None


def _lines(name: str) -> list[str]:
    return [line.strip() for line in _given(name).splitlines() if line.strip()]


def _choice(name: str, default: str, *others: str) -> str:
    chosen = _given(name).lower().replace("-", "_") or default
    if chosen != default and chosen not in others:
        raise GateError(f"the input {name} is {chosen!r}. Use one of: {', '.join((default, *others))}.")
    return chosen


if __name__ == "__main__":
    sys.exit(main())
