"""Writes the example pipelines, which are what `gate init` writes for one stack on AWS."""

import tempfile
from pathlib import Path

from msgspec.structs import replace

from gate.app.setup.github_workflows import draft_workflows
from gate.app.setup.gitlab_pipeline import draft_pipeline
from gate.app.setup.inspect_repository import Origin, survey
from gate.app.setup.options import Draft, Options
from gate.model.policy import LedgerSettings
from gate.policy.builtin import default_policy

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"


def examples():
    """Return the content of each example, by its path."""
    plain = default_policy()
    with_ledger = replace(plain, ledger=LedgerSettings("git:gate-ledger"))
    github, gitlab = Origin("github.com", "OWNER/drift-gate", "main"), Origin("gitlab.com", "GROUP/drift-gate", "main")
    jobs = Options(apply=True, emergency=True, scan=True)
    found = {}
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        (root / "main.tf").write_text('provider "aws" {}\n')
        for folder, write, options, origin, policy in (
            ("workflows", draft_workflows, jobs, github, with_ledger),
            # This takes the place of the first one's drift-gate.yml, which needs no ledger.
            ("workflows", draft_workflows, Options(), github, plain),
            ("hardened", draft_workflows, Options(hardened=True), github, plain),
            ("gitlab", draft_pipeline, jobs, gitlab, plain),
        ):
            write(draft := Draft(), root, survey(root), options, origin, policy)
            draft.files.pop(".gitlab-ci.yml", None)
            prefix = "drift-gate-" if folder == "gitlab" else ""
            found |= {
                EXAMPLES / folder / Path(path).name.removeprefix(prefix): data for path, data in draft.files.items()
            }
    return found


if __name__ == "__main__":
    for file, content in examples().items():
        file.write_bytes(content)
