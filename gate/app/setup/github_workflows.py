"""The workflows that `gate init` writes for GitHub."""

import re
from pathlib import Path

from gate.app.setup.inspect_repository import Origin, RepositoryLayout
from gate.app.setup.options import APPLIES, Draft, Options
from gate.app.setup.templates import filled
from gate.app.workspace import read_required
from gate.model.policy import Policy

FOLDER = ".github/workflows"
SINGLE_WORKFLOW = f"{FOLDER}/drift-gate.yml"

_FILES = {
    "gate": ["drift-gate.yml"],
    "hardened": ["drift-gate-plan.yml", "drift-gate-review.yml", "drift-gate-decide.yml"],
    "apply": ["drift-gate-apply.yml"],
    "emergency": ["drift-gate-authorize.yml"],
    "scan": ["drift-gate-scan.yml"],
}
_USES_THE_GATE = re.compile(r"""(?m)^[ -]*uses:\s*["']?([\w.-]+/drift-gate)@([\w./-]+)""")
# The workflows that `gate init` writes mark with this comment each job that writes to the ledger.
_READS_CONTENTS = re.compile(rb"(?<=contents: )read(?= #.*ledger)")


def origin_in_use(layout: RepositoryLayout, host: str) -> Origin | None:
    found = _USES_THE_GATE.search("\n".join(layout.workflows.values()))
    return Origin(host, found[1], found[2]) if found else None


def checking_workflows(layout: RepositoryLayout) -> list[str]:
    """List the workflows that already put the gate on pull requests."""
    return [
        path
        for path, text in layout.workflows.items()
        if path in (SINGLE_WORKFLOW, f"{FOLDER}/drift-gate-decide.yml")
        or (_USES_THE_GATE.search(text) and "statuses: write" in text)
    ]


def pushes_ledger(policy: Policy) -> bool:
    """Say whether the ledger is on a branch of the repository itself."""
    return re.fullmatch(r"git:[^#]+", policy.ledger.store or "") is not None


def draft_workflows(
    draft: Draft, root: Path, layout: RepositoryLayout, options: Options, origin: Origin, policy: Policy
) -> None:
    """Add the workflows that are asked for and missing, and let those that exist push a new ledger."""
    host = layout.remote.host if layout.remote else "github.com"
    on_own_server = host != "github.com" and not host.endswith(".ghe.com")
    values = {
        "action": f"{origin.path}@{origin.ref}",
        "tool": policy.tool,
        "version": layout.version,
        "engine": layout.engine if policy.tool == "terragrunt" else policy.tool,
        "has_submodules": layout.has_submodules,
        "clouds": layout.clouds,
        "region": layout.region,
        "branch": layout.default_branch,
        "pushes_ledger": pushes_ledger(policy),
        "on_own_server": on_own_server,
        # Enterprise Server has no later version.
        "upload": f"actions/upload-artifact@{'v3-node20' if on_own_server else 'v7'}",
    }
    existing = checking_workflows(layout)
    wanted = [part for part in ("hardened", "apply", "emergency", "scan") if getattr(options, part)]
    draft.left += existing
    for part in wanted if existing or options.hardened else ["gate", *wanted]:
        for name in _FILES[part]:
            if (root / FOLDER / name).exists():
                draft.left.append(f"{FOLDER}/{name}")
            else:
                draft.files[f"{FOLDER}/{name}"] = filled(f"github/{name}", **values).encode()
                draft.added.add(part)
    applying = [path for path, text in layout.workflows.items() if APPLIES.search(text)]
    if applying and "apply" in draft.added:
        draft.checks.append(
            f"Remove the apply from {', '.join(applying)}, or it goes ahead whatever `gate verify` says."
        )
    if (options.ledger or options.emergency) and pushes_ledger(policy):
        _let_push(draft, root, layout, existing)


def _let_push(draft: Draft, root: Path, layout: RepositoryLayout, checking: list[str]) -> None:
    for path, text in layout.workflows.items():
        data, edits = _READS_CONTENTS.subn(b"write", read_required(root / path, "Run this again."))
        if edits and (path in checking or _USES_THE_GATE.search(text)):
            draft.files[path] = data
        elif path in checking and "contents: write" not in text:
            draft.checks.append(
                f"In {path}, give the gate's job the permission `contents: write`, and its step the input "
                "`signing-key: ${{ secrets.GATE_SIGNING_KEY }}`."
            )
