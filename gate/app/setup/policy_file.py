"""The policy that `gate init` writes, and what it adds to one that exists."""

import json
import re
import textwrap
from collections.abc import Mapping

import msgspec

from gate.app.policy.files import read_policy
from gate.app.setup.inspect_repository import RepositoryLayout
from gate.app.setup.templates import filled
from gate.app.setup.yaml_file import YamlFile
from gate.model.policy import POLICY_FILE, Policy, StackSettings, Tool

LEDGER_BRANCH = "gate-ledger"

_PRODUCTION = re.compile(r"(?<![a-z])(?<!non[-_])(?<!pre[-_])(prod|production|prd)(?![a-z])", re.IGNORECASE)
_EMERGENCY = "# Who may authorize a change by hand, and for how long.\nemergency: {from: %s, max_window: 24h}\n"


def first_policy(layout: RepositoryLayout, owner: str | None) -> YamlFile:
    text = filled(
        "policy.yml",
        owner=(owner or layout.code_owner or "admins").removeprefix("@"),
        approvers="writers" if layout.codeowners is None else "codeowners",
        production=[name for name, stack in layout.found.stacks.items() if _is_production(name, stack)],
    )
    return YamlFile(POLICY_FILE, text.encode())


def loaded(file: YamlFile) -> Policy:
    policy = read_policy(lambda path, most: file.data, POLICY_FILE, ())
    assert policy
    return policy


def add_stacks(file: YamlFile, stacks: Mapping[str, StackSettings], tool: Tool) -> None:
    """Say how to plan the stacks, as far as the policy does not yet."""
    if "tool" not in file.content and tool != "terraform":
        file.add_section(f"tool: {tool}\n")
    if "stacks" not in file.content:
        lines = "".join(f"  {_quoted(name)}:{_entry(name, stack, tool)}\n" for name, stack in stacks.items())
        file.add_section(f"# Every pipeline plans these. A pull request plans those that it affects.\nstacks:\n{lines}")


def add_ledger(file: YamlFile, public_key: str) -> None:
    key = textwrap.indent(public_key, " " * 6)
    file.add_section(f"# Every decision is recorded.\nledger:\n  store: git:{LEDGER_BRANCH}\n  keys:\n    - |\n{key}")


def add_emergency(file: YamlFile) -> None:
    if "approvers" in file.content:
        file.add_section(_EMERGENCY % "admins")
    else:
        file.add_section("approvers:\n  oncall: {permission: maintain}\n")
        file.add_section(_EMERGENCY % "oncall")


def _is_production(name: str, stack: StackSettings) -> bool:
    """The only stack of a folder has that folder's name, and it may be its files that say so."""
    files = (*stack.var_files, *stack.backend_config) if name == stack.folder else ()
    return any(map(_PRODUCTION.search, (name, *files)))


def _entry(name: str, stack: StackSettings, tool: Tool) -> str:
    usual = msgspec.to_builtins(StackSettings(name, tool=tool))
    own = {key: value for key, value in msgspec.to_builtins(stack).items() if value != usual[key]}
    return "".join(f"\n    {key}: {_quoted(value)}" for key, value in own.items()) or " []"


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
