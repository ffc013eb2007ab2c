"""Finds the gate in a project's merged pipeline, and what in it would keep the gate from running or from counting."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from gate.app.doctor.gitlab_rules import Variables, job_runs, outcomes, starts
from gate.app.doctor.jobs import GateJob, as_list, as_mapping, commands_in, environment_of, options_in
from gate.model.checkup import Check, failed, unchecked
from gate.model.phrases import some

_NO_JOBS = {"default", "include", "stages", "variables", "workflow", "image", "services", "cache"}
_MERGE_REQUEST = '$CI_PIPELINE_SOURCE == "merge_request_event"'
# For each command, the source of its pipeline, what to call that, and the condition that lets it start.
_PIPELINES = {
    "decide": ("merge_request_event", "a merge request's pipeline", _MERGE_REQUEST),
    "verify": ("push", "the default branch's pipeline", "$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH"),
    "authorize": ("web", "the pipeline of the emergency form", '$CI_PIPELINE_SOURCE == "web"'),
    "scan": ("schedule", "a scheduled pipeline", '$CI_PIPELINE_SOURCE == "schedule"'),
}
_FEATURE = "some-change"


class Pipeline:
    """A project's pipeline, judged for an ordinary merge request and for the default branch."""

    def __init__(self, merged: Mapping[str, Any], project: str, branch: str) -> None:
        self.content, self._project, self._branch = merged, project, branch
        self._rules = as_mapping(merged.get("workflow")).get("rules")
        self._all = {
            name: job
            for name, job in merged.items()
            if isinstance(job, dict) and name[:1] != "." and name not in _NO_JOBS
        }
        self.jobs = list(filter(None, map(self._gate_job, self._all)))

    @property
    def deciding(self) -> list[GateJob]:
        return [job for job in self.jobs if "decide" in job.commands]

    def variables(self, job: Mapping[str, Any]) -> dict[str, str]:
        """Return the variables that the pipeline's own text gives a job."""
        given = as_mapping(self.content.get("variables")) | as_mapping(job.get("variables"))
        return {
            name: str(value.get("value", "") if isinstance(value, dict) else value) for name, value in given.items()
        }

    def problems(self) -> Iterator[Check]:
        """Yield what keeps one of the gate's jobs from running."""
        for job in self.jobs:
            for command in sorted(job.commands & _PIPELINES.keys()):
                yield from self._why_not(job.definition["name"], *_PIPELINES[command])

    def leniency(self) -> Iterator[Check]:
        """Yield what lets a merge request's pipeline succeed although the gate or the project's own jobs do not."""
        for job in self.deciding:
            rules = outcomes(job.definition.get("rules"), self._scene("merge_request_event", job.definition))
            if any(_may_fail(job.definition, rule) for rule in list(filter(None, rules)) or [{}]):
                yield failed(
                    f"The pipeline can succeed although {job} does not.",
                    "Take `allow_failure` and `when: manual` out of that job and its rules.",
                )
        if self.deciding and (dropped := [name for name in self._all if self._is_for_branches_only(name)]):
            yield failed(
                f"Only a merge request's own pipeline holds the merge, and it lacks {some(dropped, str, 10)}.",
                f"Let each of those jobs also run if {_MERGE_REQUEST}.",
            )

    def _why_not(self, name: str, source: str, kind: str, condition: str) -> Iterator[Check]:
        started = starts(self._rules, self._scene(source, {})) if self._rules else True
        add = f"Put `- if: {condition}` first under `workflow: rules`."
        if started is False:
            yield failed(f"The `workflow` rules do not start {kind}, so the job {name} never runs.", add)
            return
        if started is None:
            yield unchecked(f"that {kind} starts", "the `workflow` rules depend on what is known only then", add)
        needs = [need for need in as_list(self._all[name].get("needs")) if as_mapping(need).get("optional") != "true"]
        for job in (name, *(str(as_mapping(need).get("job", need)) for need in needs)):
            runs = self._runs(job, source) if job in self._all else True
            add = f"Put `- if: {condition}` first under that job's `rules`."
            if runs is False:
                yield failed(f"The job {job} is left out of {kind}.", add)
            elif runs is None:
                yield unchecked(f"that the job {job} is in {kind}", "its rules depend on what is known only then", add)

    def _is_for_branches_only(self, name: str) -> bool:
        job = self._all[name]
        if job.get("environment") or self._runs(name, "merge_request_event") is not False:
            return False
        rules = outcomes(job.get("rules"), self._scene("push", job, _FEATURE))
        counts = not all(_may_fail(job, rule) for rule in list(filter(None, rules)) or [{}])
        return counts and self._runs(name, "push", _FEATURE) is True

    def _runs(self, name: str, source: str, branch: str | None = None) -> bool | None:
        job = self._all[name]
        return job_runs(job, self._scene(source, job, branch), has_workflow_rules=bool(self._rules))

    def _scene(self, source: str, job: Mapping[str, Any], branch: str | None = None) -> Variables:
        """Return the variables of an ordinary pipeline from this source, by default for the default branch."""
        is_request = source == "merge_request_event"
        branch = _FEATURE if is_request else branch or self._branch
        request = {
            "ID": "1",
            "IID": "1",
            "TITLE": "Change something",
            "DRAFT": "false",
            "LABELS": "",
            "EVENT_TYPE": "detached",
            "SOURCE_BRANCH_NAME": branch,
            "TARGET_BRANCH_NAME": self._branch,
            "PROJECT_PATH": self._project,
            "SOURCE_PROJECT_PATH": self._project,
        }
        return {
            **self.variables(job),
            **{f"CI_MERGE_REQUEST_{name}": value if is_request else None for name, value in request.items()},
            **dict.fromkeys(("CI_COMMIT_TITLE", "CI_COMMIT_MESSAGE"), "Change something"),
            **dict.fromkeys(("CI_COMMIT_REF_NAME", "CI_COMMIT_REF_SLUG"), branch),
            **dict.fromkeys(("CI_COMMIT_TAG", "CI_EXTERNAL_PULL_REQUEST_IID", "CI_PIPELINE_TRIGGERED")),
            **({"GATE_RESOURCE": "sg-1"} if source == "web" else {}),
            "CI_PIPELINE_SOURCE": source,
            "CI_PROJECT_PATH": self._project,
            "CI_PROJECT_NAMESPACE": self._project.rpartition("/")[0],
            "CI_DEFAULT_BRANCH": self._branch,
            "CI_COMMIT_BRANCH": None if is_request else branch,
            "CI_COMMIT_REF_PROTECTED": str(branch == self._branch).lower(),
            "CI_OPEN_MERGE_REQUESTS": f"{self._project}!1" if is_request else None,
        }

    def _gate_job(self, name: str) -> GateJob | None:
        job = self._all[name]
        commands, options = commands_in("\n".join(map(str, as_list(job.get("script")))))
        if not commands:
            return None
        variables = self.variables(job)
        before = job.get("before_script", as_mapping(self.content.get("default")).get("before_script"))
        return GateJob(
            name=f"the job {name}",
            commands=frozenset(commands),
            options=options
            | options_in(" ".join(text for key, text in variables.items() if re.fullmatch("GATE_(VERIFY_)?ARGS", key))),
            environment=environment_of(job),
            for_pulls="decide" in commands or self._runs(name, "merge_request_event") is not False,
            extras=variables.get("GATE_EXTRAS", "") if "scripts/install" in str(job.get("script")) else None,
            definition=job | {"name": name, "before_script": before},
        )


def _may_fail(job: Mapping[str, Any], rule: Mapping[str, Any]) -> bool:
    """Return whether the pipeline can succeed without the job, when this rule brings it in."""
    # Unlike a rule's, a job's own `when: manual` allows it to fail.
    allowed = rule.get("allow_failure", job.get("allow_failure", str(job.get("when") == "manual")))
    if isinstance(allowed, dict):
        return any(code in ("1", "2", "3") for code in as_list(allowed.get("exit_codes")))
    return str(allowed).lower() == "true"
