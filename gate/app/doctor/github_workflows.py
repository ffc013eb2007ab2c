"""Finds the gate in a repository's workflows, and what in them would keep it from running."""

import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any

from gate.app.doctor.jobs import (
    GateJob,
    as_list,
    as_mapping,
    commands_in,
    environment_of,
    options_in,
    placeholders,
    read_yaml,
)
from gate.model.checkup import Check, failed, unchecked

_INPUTS = ("key", "policy", "ledger", "audit-log", "live")
# A copy of the action can have any name, and is then known by these inputs.
_OWN_INPUTS = {"ledger-token", "team-token", "audit-log"}


class Workflow:
    """One workflow file."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path, self._data, self.content = path, data, read_yaml(data) or {}
        on = self.content.get("on")
        self.events = {
            str(event): as_mapping(as_mapping(on).get(event))
            for event in as_mapping(on) or as_list(on)
            if isinstance(event, str)
        }
        self.jobs = {name: as_mapping(job) for name, job in as_mapping(self.content.get("jobs")).items()}

    @property
    def is_broken_gate(self) -> bool:
        return not self.jobs and b"drift-gate" in self.path.encode() + self._data

    def permissions(self, job: GateJob) -> dict[str, str] | None:
        """Return what the job's token may do, with `*` for every scope, or None if the workflow does not say."""
        given = job.definition.get("permissions", self.content.get("permissions"))
        return {"*": given.removesuffix("-all")} if isinstance(given, str) else given and as_mapping(given)

    def runs_for(self, branch: str) -> bool:
        """Return whether a pull request for this branch passes the workflow's branch filter."""
        filters = self.events.get("pull_request", {})
        if any(fnmatchcase(branch, str(pattern)) for pattern in as_list(filters.get("branches-ignore"))):
            return False
        patterns = map(str, as_list(filters.get("branches")) or ["*"])
        matching = [pattern for pattern in patterns if fnmatchcase(branch, pattern.removeprefix("!"))]
        return bool(matching) and not matching[-1].startswith("!")


class Workflows:
    """All the workflows of one commit."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.all = [Workflow(path, data) for path, data in files.items()]
        self.jobs: list[GateJob] = []
        self._homes: dict[str, Workflow] = {}
        # The repositories and refs that the action comes from.
        self.actions: set[str] = set()
        for workflow in self.all:
            self.actions |= {step["uses"] for job in workflow.jobs.values() for step in gate_steps(job)}
        for workflow in self.all:
            for name, definition in workflow.jobs.items():
                if job := self._gate_job(workflow, name, definition):
                    self.jobs.append(job)
                    self._homes[job.name] = workflow

    def home(self, job: GateJob) -> Workflow:
        return self._homes[job.name]

    @property
    def deciding(self) -> list[GateJob]:
        return [job for job in self.jobs if "decide" in job.commands]

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(workflow.path for workflow in self._homes.values()))

    @property
    def calls_others(self) -> bool:
        """Whether a job is a workflow of another repository, in which the gate might run."""
        return any("@" in str(job.get("uses")) for workflow in self.all for job in workflow.jobs.values())

    def starters(self, job: GateJob, event: str) -> list[Workflow]:
        """Return the workflows through which an event starts the job: its own, or those that it follows."""
        home = self.home(job)
        followed = as_list(home.events.get("workflow_run", {}).get("workflows"))
        chain = (found for found in self.all if found is home or found.content.get("name", found.path) in followed)
        return [workflow for workflow in chain if event in workflow.events]

    def problems(self, branch: str) -> Iterator[Check]:
        for workflow in self.all:
            if workflow.is_broken_gate:
                yield failed(
                    f"{workflow.path} is not a valid workflow.", "Correct it. GitHub names the line under Actions."
                )
            elif workflow.path in self.paths:
                yield from placeholders(workflow.path, workflow.content)
        by_key: dict[str, dict[str, None]] = {}
        for job in self.deciding:
            by_key.setdefault(job.options.get("key", ""), {})[self.home(job).path] = None
            yield from self._triggers(job, branch)
        for paths in (paths for paths in by_key.values() if len(paths) > 1):
            yield failed(
                f"{' and '.join(paths)} decide under one name, and overwrite each other's status.",
                "Take the gate out of all but one. If you have moved to the hardened layout, keep its decide workflow.",
            )

    def _triggers(self, job: GateJob, branch: str) -> Iterator[Check]:
        home, starters = self.home(job), self.starters(job, "pull_request")
        if "workflow_call" in home.events and not starters:
            yield unchecked(f"when {home.path} runs", "other workflows call it", "See that they run on pull_request.")
            return
        if not any(workflow.runs_for(branch) for workflow in starters):
            yield failed(
                f"{home.path} does not run for a pull request to {branch}.",
                "Under `on`, list pull_request with no filter that leaves that branch out. A workflow that follows "
                "another must name it under workflow_run.",
            )
        for workflow in starters:
            filters = workflow.events["pull_request"]
            if filters.keys() & {"paths", "paths-ignore"} or (
                "types" in filters and not all(kind in as_list(filters["types"]) for kind in ("opened", "synchronize"))
            ):
                yield failed(
                    f"{workflow.path} skips some pull requests or pushes, whose required status then never comes.",
                    "Take `paths` and `paths-ignore` out, and list opened and synchronize under `types`. The gate "
                    "itself plans only the stacks that are affected.",
                )
        if not any(self.starters(other, "pull_request_review") for other in self.deciding):
            yield failed(
                "No review starts the gate, so an approval leaves the status pending.",
                f"In {home.path}, add pull_request_review under `on`.",
            )

    def _gate_job(self, workflow: Workflow, name: str, definition: dict[str, Any]) -> GateJob | None:
        commands: set[str] = set()
        options: dict[str, str] = {}
        for step in map(as_mapping, as_list(definition.get("steps"))):
            ran, given = commands_in(str(step.get("run", "")))
            if str(step.get("uses")) in self.actions:
                inputs = {key: str(value) for key, value in as_mapping(step.get("with")).items()}
                ran, given = _commands_of(inputs), options_in(inputs.get("args", ""))
                given |= {key: inputs[key] for key in _INPUTS if inputs.get(key)}
            commands, options = commands | ran, options | given
        job = GateJob(
            name=f"the job {name} of {workflow.path.rpartition('/')[2]}",
            commands=frozenset(commands),
            options=options,
            environment=environment_of(definition),
            for_pulls="pull_request" in workflow.events,
            extras=_extras(workflow, definition),
            definition=definition | {"workflow env": workflow.content.get("env")},
        )
        return job if commands else None


def _extras(workflow: Workflow, job: Mapping[str, Any]) -> str | None:
    """The action installs what GATE_EXTRAS names, and what its input audit-log does."""
    steps = gate_steps(job)
    named = [as_mapping(holder.get("env")).get("GATE_EXTRAS", "") for holder in (workflow.content, job, *steps)]
    named += (as_mapping(step.get("with")).get("audit-log", "") for step in steps)
    text = " ".join(map(str, named))
    return text if steps and "${{" not in text else None


def _commands_of(inputs: Mapping[str, str]) -> set[str]:
    command = inputs.get("command", "check")
    if command == "recheck" or (command == "check" and inputs.get("reports")):
        return {"decide"}
    return {"check", "decide"} if command == "check" and inputs.get("publish") != "false" else {command}


def gate_steps(job: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Return the steps of a job that can be seen to use the gate's action."""
    steps = (step for step in map(as_mapping, as_list(job.get("steps"))) if isinstance(step.get("uses"), str))
    return [step for step in steps if "drift-gate" in step["uses"] or _OWN_INPUTS & as_mapping(step.get("with")).keys()]


def passed_as(job: GateJob, name: str) -> str | None:
    """Return what the job gives the gate as a variable such as GATE_TEAM_TOKEN, by an input or by `env`."""
    steps = [as_mapping(step) for step in as_list(job.definition.get("steps"))]
    input = name.removeprefix("GATE_").lower().replace("_", "-")
    environments = [*(step.get("env") for step in steps), job.definition.get("env"), job.definition["workflow env"]]
    given = [as_mapping(step.get("with")).get(input) for step in gate_steps(job.definition)]
    return next(map(str, filter(None, [*given, *(as_mapping(env).get(name) for env in environments)])), None)


def secret_in(expression: str) -> str | None:
    found = re.fullmatch(r"\$\{\{\s*secrets\.(\w+)\s*\}\}", expression.strip())
    return found[1].upper() if found else None
