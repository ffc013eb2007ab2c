"""The jobs of a pipeline that run the gate, in one form for both forges, and the checks that need no more than that."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import yaml
from msgspec import Struct

from gate.app.doctor.checks import checking
from gate.forge.settings import Variable
from gate.model.checkup import Check, failed, ok

KEY, TEAM_TOKEN = "GATE_SIGNING_KEY", "GATE_TEAM_TOKEN"
ADD_THE_GATE = "Run `gate init`, commit its files, and merge them. To check them before the merge, give --ref BRANCH."

_COMMAND = re.compile(r"(?:^|[\s;&|(/])gate (check|decide|plan|stacks|verify|confirm|authorize|scan)\b(.*)")
_OPTION = re.compile(r"""--(key|policy|ledger|audit-log|live|inventory)[= ]+["']?([^\s"']+)""")
# The examples and the manual have these in place of a real owner, host or account.
_PLACEHOLDER = re.compile(r"(?<![\w$/{-])(?:OWNER|GROUP|HOST)/[\w.-]+|(?<=/)(?:OWNER|GROUP|HOST)/[\w.-]+|::ACCOUNT\w*:")
_SIGN_IN = re.compile(r"GATE_(?:(?:PLAN|APPLY)_(?:AWS_ROLE|GOOGLE_ACCOUNT|AZURE_CLIENT)|GOOGLE_PROVIDER|AZURE_\w+)\b")
_GUID = r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
# By the end of its name, what a variable of the cloud sign-in holds.
_FORMS = {
    "AWS_ROLE": ("the ARN of an AWS role", r"arn:aws[\w-]*:iam::\d{12}:role/\S+"),
    "GOOGLE_ACCOUNT": ("the address of a Google service account", r"\S+@\S+\.gserviceaccount\.com"),
    "GOOGLE_PROVIDER": ("the full name of a workload identity provider", r"projects/\d+/\S+/providers/\S+"),
    "AZURE_CLIENT": ("the client id of an Azure identity", _GUID),
    "AZURE_TENANT": ("the id of an Azure tenant", r"\S+"),
    "AZURE_SUBSCRIPTION": ("the id of an Azure subscription", _GUID),
}


class GateJob(Struct, frozen=True, kw_only=True):
    """A job that runs the gate."""

    name: str
    # As the gate names them. A check that publishes its decision counts as both `check` and `decide`.
    commands: frozenset[str]
    # By their names on the command line, without the dashes.
    options: dict[str, str]
    environment: str | None
    # Whether it runs a pull request's own code.
    for_pulls: bool
    # What tells the install which extras to add, or None where the job installs the gate in a way of its own.
    extras: str | None
    definition: dict[str, Any]

    def __str__(self) -> str:
        return self.name

    @property
    def text(self) -> str:
        return "\n".join(texts_in(self.definition))

    @property
    def signs(self) -> bool:
        return bool(self.commands & {"decide", "verify", "confirm", "authorize", "scan"})

    @property
    def asks_about_people(self) -> bool:
        return bool(self.commands & {"decide", "verify", "authorize"})


def read_yaml(text: bytes | str) -> dict[str, Any] | None:
    """Return a pipeline with every value as text, or None if it is not a mapping in valid YAML."""
    try:
        found = yaml.load(text, Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def as_mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    """Return a list without any nesting. A single value becomes a list of one."""
    return [item for part in value for item in as_list(part)] if isinstance(value, list) else [value] if value else []


def texts_in(value: Any) -> Iterator[str]:
    """Yield every value at any depth. Where aliases repeat a part, it is read once."""
    waiting, seen = [value], set()
    while waiting:
        if isinstance(part := waiting.pop(), str):
            yield part
        elif isinstance(part, dict | list) and id(part) not in seen:
            seen.add(id(part))
            waiting += reversed(part.values() if isinstance(part, dict) else part)


def environment_of(job: Mapping[str, Any]) -> str | None:
    named = job.get("environment")
    return str(as_mapping(named).get("name", named)) if named else None


def commands_in(script: str) -> tuple[set[str], dict[str, str]]:
    """Return the gate's commands that a shell script runs, and their options."""
    commands: set[str] = set()
    options: dict[str, str] = {}
    for line in script.replace("\\\n", " ").splitlines():
        if not line.lstrip().startswith(("#", "echo ")) and (found := _COMMAND.search(line)):
            commands.add(found[1])
            if found[1] == "check" and "--report-only" not in line and "--no-publish" not in line:
                commands.add("decide")
            options |= options_in(found[2])
    return commands, options


def options_in(arguments: str) -> dict[str, str]:
    """Return the options that matter here. Several audit logs are joined by spaces."""
    found = _OPTION.findall(arguments)
    logs = " ".join(value for name, value in found if name == "audit-log")
    return dict(found) | ({"audit-log": logs} if logs else {})


def placeholders(where: str, definition: Any) -> Iterator[Check]:
    for found in dict.fromkeys(_PLACEHOLDER.findall("\n".join(texts_in(definition)))):
        yield failed(f"{where} still has the placeholder {found}.", "Put your own name in place of its capitals.")


def sign_in_variables(
    jobs: Sequence[GateJob], before: str, find: Callable[[GateJob, str], Variable | None], where: str
) -> Iterator[Check]:
    """Check the variables from which jobs sign in to a cloud. `before` is the pattern that comes before a name."""
    for job in jobs:
        for name in dict.fromkeys(re.findall(f"{before}({_SIGN_IN.pattern})", job.text)):
            yield from _sign_in_variable(job, name, find, where)


@checking("the variable {name}")
def _sign_in_variable(
    job: GateJob, name: str, find: Callable[[GateJob, str], Variable | None], where: str
) -> Iterator[Check]:
    what, form = next((form for end, form in _FORMS.items() if name.endswith(end)), ("its value", r"\S+"))
    variable, fix = find(job, name), f"{where}, set {name} to {what}."
    if variable is None:
        yield failed(f"The variable {name} is not set, so the job cannot sign in to the cloud.", fix)
    elif variable.value is not None and (variable.is_file or not re.fullmatch(form, variable.value.strip())):
        yield failed(f"The variable {name} does not hold {what}.", fix)
    else:
        yield from unreachable(variable, job) or [ok(f"The variable {name} is set.")]


def unreachable(variable: Variable, job: GateJob) -> list[Check]:
    """Return the failure of a protected variable that a merge request's job needs, if it is one."""
    if not (variable.protected and job.for_pulls):
        return []
    text = f"The variable {variable.name} is protected, so it does not reach a merge request's pipeline."
    return [failed(text, 'Under Settings > CI/CD > Variables, turn off "Protect variable" for it.')]
