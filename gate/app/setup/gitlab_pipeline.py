"""The jobs that `gate init` writes for GitLab, and how they are fitted into a project's own pipeline."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from gate.app.setup.inspect_repository import Origin, RepositoryLayout
from gate.app.setup.options import APPLIES, Draft, Options
from gate.app.setup.templates import filled
from gate.app.setup.yaml_file import Reference, YamlFile
from gate.app.workspace import read_optional
from gate.model.errors import GateError
from gate.model.phrases import some
from gate.model.policy import Policy

_MAIN = ".gitlab-ci.yml"
# For each part, its template and its file.
_FILES = {
    "gate": ("drift-gate.yml", ".gitlab/drift-gate.yml"),
    "apply": ("apply.yml", ".gitlab/drift-gate-apply.yml"),
    "emergency": ("authorize.yml", ".gitlab/drift-gate-authorize.yml"),
    "scan": ("scan.yml", ".gitlab/drift-gate-scan.yml"),
}
_IMAGES = {"terraform": "hashicorp/terraform", "tofu": "ghcr.io/opentofu/opentofu", "terragrunt": "alpine/terragrunt"}
_MERGE_REQUEST = r"""==\s*["']merge_request_event["']|\$CI_MERGE_REQUEST_I?ID\s*($|\|\||&&)"""
_DEFAULT_BRANCH = r"\$CI_COMMIT_(BRANCH|REF_NAME)\s*(==\s*\$CI_DEFAULT_BRANCH\s*)?($|\|\|)"
# For each part, the rule that lets its pipeline start, and the conditions that already do so.
_STARTS = {
    "gate": ('$CI_PIPELINE_SOURCE == "merge_request_event"', _MERGE_REQUEST),
    "apply": ("$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH", _DEFAULT_BRANCH),
    "emergency": ('$CI_PIPELINE_SOURCE == "web"', rf"""{_DEFAULT_BRANCH}|==\s*["']web["']"""),
    "scan": ('$CI_PIPELINE_SOURCE == "schedule"', rf"""{_DEFAULT_BRANCH}|==\s*["']schedule["']"""),
}
_ANY_BRANCH = re.compile(r"""\$CI_COMMIT_BRANCH\s*($|&&|\|\||!=)|\$CI_COMMIT_REF_NAME\s*!=|==\s*["']push["']""")
_SOME_BRANCHES = re.compile(r"""\$CI_COMMIT_BRANCH\s*(=~|!~|==\s*["'](?!(main|master)["']))""")
_NARROWS = re.compile(r"\$CI_COMMIT_((BRANCH|REF_NAME|REF_SLUG)\s*=[=~]|REF_PROTECTED)")
_KINDS_OF_REF = {"main", "master", "tags", "merge_requests", "schedules", "web", "api", "triggers", "pipelines"}
_NO_JOBS = {"default", "include", "stages", "variables", "workflow", "spec", "image", "services", "cache"}


class _Existing:
    """The project's pipeline: its main file, and the local files that it includes."""

    def __init__(self, root: Path) -> None:
        self.main = YamlFile(_MAIN, read_optional(root / _MAIN) or b"")
        # By path, in the order in which GitLab merges them, so the main file is last.
        self.files: dict[str, YamlFile] = {}
        self.includes_others = False
        self._root, self._seen = root, {_MAIN}
        self._read(self.main)
        self.merged = {key: value for file in self.files.values() for key, value in file.content.items()}
        self.jobs = {name: job for name, job in self.merged.items() if isinstance(job, dict) and name not in _NO_JOBS}

    def _read(self, file: YamlFile) -> None:
        for entry in _listed(file.content.get("include")):
            local = entry.get("local") if isinstance(entry, dict) else None if "://" in str(entry) else entry
            if not isinstance(local, str) or not local.strip("/"):
                self.includes_others |= ".gitlab-ci-template.yml" not in json.dumps(entry)
                continue
            for found in sorted(self._root.glob(re.sub(r"\*\*(?!/)", "**/*", local.lstrip("/")))):
                if (path := found.relative_to(self._root).as_posix()) not in self._seen:
                    self._seen.add(path)
                    self._read(YamlFile(path, read_optional(found) or b""))
        self.files[file.name] = file

    def setting(self, job: Mapping[str, Any], key: str, depth: int = 11) -> Any:
        """Return a job's value for a key, or the one that it inherits."""
        if key in job or not depth:
            return job.get(key)
        parents = [*_listed(job.get("<<")), *(self.jobs.get(str(name)) for name in _listed(job.get("extends"))[::-1])]
        inherited = (self.setting(parent, key, depth - 1) for parent in parents if isinstance(parent, dict))
        return next(filter(None, inherited), None)

    def items(self, value: Any, depth: int = 11) -> list[Any]:
        """Return a list's items, with those of the lists that it holds or refers to."""
        if isinstance(value, Reference):
            keys, value = value, self.merged
            for key in keys:
                value = value.get(key) if isinstance(value, dict) else None
        if not isinstance(value, list | Reference) or not depth:
            return [value] if value else []
        return [
            item for part in (value if isinstance(value, list) else [value]) for item in self.items(part, depth - 1)
        ]

    def with_workflow_rules(self) -> YamlFile | None:
        having = [file for file in self.files.values() if _workflow_rules(file)]
        return having[-1] if having else None

    def branch_only_jobs(self) -> Iterator[str]:
        """Yield the jobs that run for a merge request's branch, and not in the merge request's own pipeline."""
        for name, refs, rules in self._conditions():
            by_refs = refs & {"branches", "pushes"} and "merge_requests" not in refs
            by_rules = any(_ANY_BRANCH.search(condition) for condition in _allowing(rules))
            if by_refs or (by_rules and not _lets_start(rules, _MERGE_REQUEST)):
                yield name

    def needs_branch_pipelines(self) -> bool:
        """Say whether a job is for certain branches, such as develop, which may have an open merge request."""
        return any(
            (refs - _KINDS_OF_REF and "merge_requests" not in refs) or any(map(_SOME_BRANCHES.search, _allowing(rules)))
            for _, refs, rules in self._conditions()
        )

    def unleashed_jobs(self) -> Iterator[str]:
        """Yield the jobs that no ordinary branch starts today, and that a merge request's pipeline would start."""
        file = self.with_workflow_rules()
        workflow = self.items(_workflow_rules(file)) if file else []
        if _lets_start(workflow, _MERGE_REQUEST):
            return
        wide = [rule for rule in workflow if not any(map(_NARROWS.search, _allowing([rule])))]
        is_limited = bool(file) and not _lets_start(wide, _ANY_BRANCH.pattern)
        for name, refs, rules in self._conditions():
            excepted = self._refs(self.jobs[name], "except")
            would_run = not refs and "merge_requests" not in excepted
            # A job that asks for merge requests is meant for them.
            is_meant = any(re.search(_MERGE_REQUEST, condition) for condition in _allowing(rules))
            would_run &= not rules or (_lets_start(rules, _MERGE_REQUEST) and not is_meant)
            if would_run and (is_limited or any(ref == "branches" or ref.startswith("/") for ref in excepted)):
                yield name

    def applying_jobs(self) -> Iterator[str]:
        """Yield the project's own jobs that apply without being started by hand."""
        for name, _, rules in self._conditions():
            job = self.jobs[name]
            starts = [rule.get("when") for rule in rules if isinstance(rule, dict) and rule.get("when") != "never"]
            is_manual = {when or self.setting(job, "when") for when in starts or [None]} == {"manual"}
            if not is_manual and APPLIES.search("\n".join(map(str, self.items(self.setting(job, "script"))))):
                yield name

    def _conditions(self) -> Iterator[tuple[str, set[str], list[Any]]]:
        """Each job's name, the refs under its `only`, and its rules."""
        for name, job in self.jobs.items():
            if not name.startswith("."):
                yield name, self._refs(job, "only"), self.items(self.setting(job, "rules"))

    def _refs(self, job: Mapping[str, Any], key: str) -> set[str]:
        value = self.setting(job, key)
        return {str(ref) for ref in self.items(value.get("refs") if isinstance(value, dict) else value)}


def draft_pipeline(
    draft: Draft, root: Path, layout: RepositoryLayout, options: Options, origin: Origin, policy: Policy
) -> None:
    """Add the jobs that are asked for and missing, include them, and let their pipelines start."""
    existing = _Existing(root)
    branch_only, with_rules = list(existing.branch_only_jobs()), existing.with_workflow_rules()
    stages = [
        name for name in existing.items(existing.merged.get("stages")) if isinstance(name, str) and name[:1] != "."
    ]
    version = layout.version if layout.version and policy.tool != "terragrunt" else "latest"
    values = {
        "origin": origin,
        "image": f"{_IMAGES[policy.tool]}:{version}",
        "wraps_terraform": policy.tool == "terragrunt" and layout.engine == "terraform",
        "has_submodules": layout.has_submodules,
        "clouds": layout.clouds,
        "region": layout.region,
        "plan_stage": next((name for name in ("plan", "test", *stages) if name in stages), "test"),
        "deploy_stage": stages[-1] if stages else "deploy",
        "adds_workflow": not with_rules,
        "skips_branch_pipelines": not (branch_only or existing.needs_branch_pipelines() or existing.includes_others),
    }
    has_gate = any(
        {".drift-gate", ".drift-gate-decide"} & {*map(str, _listed(job.get("extends")))}
        for job in existing.jobs.values()
    )
    if not has_gate and (unleashed := list(existing.unleashed_jobs())):
        raise GateError(
            f"the gate needs merge request pipelines, and those would start {some(unleashed, str, 10)} before any "
            "review, which no ordinary branch does today. Nothing was written. Give each of those jobs `rules` that "
            "say when it runs, such as `- if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH`, and run this again."
        )
    before = {path: file.data for path, file in existing.files.items()}
    # Each goes first in the list, where the project's own includes can override it.
    for part in [part for part in ("scan", "emergency", "apply") if getattr(options, part)] + ["gate"]:
        template, path = _FILES[part]
        if (root / path).exists():
            draft.left.append(path)
        elif part == "gate" and has_gate:
            continue
        else:
            draft.files[path] = filled(f"gitlab/{template}", **values).encode()
            draft.added.add(part)
        if path not in existing.files and path not in json.dumps(existing.main.content.get("include")):
            existing.main.add_first(["include"], f"local: {path}")
        condition, allowed = _STARTS[part]
        if with_rules and part in draft.added and not _lets_start(existing.items(_workflow_rules(with_rules)), allowed):
            with_rules.add_first(["workflow", "rules"], f"if: {condition}")
    draft.files |= {path: file.data for path, file in existing.files.items() if file.data != before[path]}
    applying = ", ".join(existing.applying_jobs())
    if applying and "apply" in draft.added:
        draft.checks.append(f"Remove the apply from {applying}, or it goes ahead whatever `gate verify` says.")
    elif applying and draft.added & {"emergency", "scan"}:
        draft.checks.append(
            f"The form and the schedule start the default branch's pipeline, where {applying} would undo a change by "
            'hand. Give it a first rule with `if: $GATE_RESOURCE || $CI_PIPELINE_SOURCE == "schedule"` and '
            "`when: never`."
        )
    if "gate" in draft.added and origin.host != "github.com":
        draft.checks.append(f"Unless {origin.path} is public, put this project on its job token allowlist.")
    if "gate" in draft.added and branch_only:
        draft.checks.append(
            f"Only a merge request's own pipeline holds the merge, and it would lack {some(branch_only, str, 10)}. "
            f"Let each of those jobs also run if {_STARTS['gate'][0]}."
        )
    if "gate" in draft.added and existing.includes_others and not with_rules:
        draft.checks.append(
            f"{_MAIN} includes files from elsewhere. If they have `workflow` rules, those must let merge request "
            "pipelines start, or the gate never runs."
        )


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _workflow_rules(file: YamlFile) -> list[Any]:
    workflow = file.content.get("workflow")
    return _listed(workflow.get("rules")) if isinstance(workflow, dict) else []


def _allowing(rules: list[Any]) -> list[str]:
    return [str(rule.get("if", "")).strip() for rule in rules if isinstance(rule, dict) and rule.get("when") != "never"]


def _lets_start(rules: list[Any], allowed: str) -> bool:
    """Say whether the first rule that is about this kind of pipeline, or about any, lets it start."""
    for rule in (rule for rule in rules if isinstance(rule, dict)):
        condition, refuses = str(rule.get("if", "")).strip(), rule.get("when") == "never"
        # A refusal with a further condition, as for drafts, leaves the other pipelines to the next rule.
        if (not condition or re.search(allowed, condition)) and not (refuses and "&&" in condition):
            return not refuses
        if refuses and re.fullmatch(r"\$CI_PIPELINE_SOURCE\s*!=\s*\S+", condition) and allowed == _MERGE_REQUEST:
            return "merge_request_event" in condition
    return False
