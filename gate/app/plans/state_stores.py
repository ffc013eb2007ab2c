"""Finds the S3 buckets and DynamoDB tables in which the stacks' states and locks are kept. No plan names its own."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from gate.app.plans.folders import TERRAGRUNT_FILE
from gate.app.plans.locate import StackPlan
from gate.app.workspace import files_under, read_optional
from gate.model.inventory import Reference
from gate.model.policy import StackSettings
from gate.plan.source import SUFFIXES

_TYPES = {"bucket": "aws_s3_bucket", "dynamodb_table": "aws_dynamodb_table"}
# One setting with a constant value, in HCL, in JSON or on a command line.
_SETTING = re.compile(rf"""(?<![\w.])({"|".join(_TYPES)})"?\s*[=:]\s*["']?([\w.-]+)(?=["'\s]|$)""")
_TEXT_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*")|(?:#|//).*|(?s:/\*.*?\*/)')
_BACKEND = re.compile(r'\bbackend\s+"?s3"?\s*\{|"backend"\s*:[\s\[]*\{\s*"s3"\s*:[\s\[]*\{|\bremote_state\s*=?\s*\{')
_CONFIGURATION = re.compile(r".*\.tfbackend|(.*[/._-])?backends?([/._-].*)?\.(hcl|conf|config|tfvars)(\.json)?")
_OPTION = re.compile(r"""-backend-config[= ]["']?([^\s"']+)""")
_INITIALIZED = ".terraform/terraform.tfstate"


def state_stores(
    stack_plans: Sequence[StackPlan], settings: Mapping[str, StackSettings], environ: Mapping[str, str]
) -> set[Reference]:
    """Return the buckets and the lock tables that these stacks' backends name, wherever they are configured."""
    options = _OPTION.findall(environ.get("TF_CLI_ARGS_init", ""))
    configured: dict[Path, set[str]] = {}
    for plan in stack_plans:
        own = settings.get(plan.stack)
        folder = plan.root / own.folder if own else plan.source or plan.root / plan.stack
        configured.setdefault(folder, set(options)).update(own.backend_config if own else ())
    roots = {plan.root for plan in stack_plans}
    texts = [text for folder, entries in configured.items() for text in _of_stack(folder, entries, roots)]
    # A pipeline may pass `init` a file from anywhere in the repository.
    for root in roots:
        texts += (_text(file) for file in files_under(root) if _CONFIGURATION.fullmatch(str(file.relative_to(root))))
    return {(_TYPES[key], name) for text in texts for key, name in _SETTING.findall(text)}


def _of_stack(folder: Path, backend_config: set[str], roots: set[Path]) -> Iterator[str]:
    """Yield each text that holds settings of one folder's backend."""
    yield from (entry if "=" in entry else _text(folder / entry) for entry in backend_config)
    code = [file for file in folder.glob("*") if file.name.endswith(SUFFIXES)]
    initialized = [folder / _INITIALIZED]
    if (folder / TERRAGRUNT_FILE).exists():
        inside = [above for above in (folder, *folder.parents) if any(map(above.is_relative_to, roots))]
        code += (file for above in inside for file in above.glob("*.hcl"))
        initialized += folder.glob(f".terragrunt-cache/**/{_INITIALIZED}")
    for text in map(_text, code):
        yield from (_block(text, found.end()) for found in _BACKEND.finditer(text))
    yield from map(_initialized_with, initialized)


def _text(file: Path) -> str:
    """Return a file's text without its comments, or nothing if there is no such file."""
    data = (read_optional(file) if file.is_file() else None) or b""
    return _TEXT_OR_COMMENT.sub(r"\1", data.decode(json.detect_encoding(data), errors="replace"))


def _block(text: str, start: int) -> str:
    """Return the text from `start` to the brace that closes the block which is open there."""
    depth = 1
    for brace in re.finditer(r"[{}]", text[start:]):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return text[start : start + brace.start()]
    return ""


def _initialized_with(file: Path) -> str:
    """Return the settings that `terraform init` recorded, which include those from its command line."""
    try:
        backend: Any = json.loads(_text(file))["backend"]
        return json.dumps(backend["config"]) if backend["type"] == "s3" else ""
    except (ValueError, LookupError, TypeError):
        return ""
