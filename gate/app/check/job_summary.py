"""What a GitHub Actions job shows by itself: the summary, annotations and step outputs."""

import sys
from collections.abc import Mapping
from pathlib import Path

from gate.app.check.commit_status import Published
from gate.app.run_context import RunContext
from gate.app.workspace import write
from gate.model.decision import Decision
from gate.model.errors import GateError
from gate.render import annotations, failure, markdown
from gate.render.safe import prose

# A summary over 1 MiB is dropped without a word.
_SUMMARY_BYTES = 1_000_000


class Runner:
    """The files and the log through which a step talks to the GitHub Actions runner."""

    def __init__(self, context: RunContext) -> None:
        self._environ = context.environ

    def show(self, decision: Decision, published: Published) -> None:
        sys.stderr.write(annotations.render(decision))
        note = f"> {prose(published.note)}\n\n" if published.note else ""
        self._append("GITHUB_STEP_SUMMARY", note + markdown.render(decision, _SUMMARY_BYTES))
        self.set_decision_outputs(decision, published)

    def set_decision_outputs(self, decision: Decision, published: Published, **more: str) -> None:
        self._set_outputs(
            {
                "decision": decision.outcome,
                "enforced-decision": decision.enforced,
                "findings": str(len(decision.report.findings)),
                "record-id": decision.run.id,
                "comment-url": published.comment_url or "",
                **more,
            }
        )

    def show_failure(self, error: GateError) -> None:
        self._append("GITHUB_STEP_SUMMARY", failure.markdown(str(error)))
        self._set_outputs({"decision": "error"})

    def _set_outputs(self, outputs: Mapping[str, str]) -> None:
        self._append(
            "GITHUB_OUTPUT", "".join(f"{name}={''.join(text.splitlines())}\n" for name, text in outputs.items())
        )

    def _append(self, variable: str, text: str) -> None:
        if file := self._environ.get(variable):
            write(Path(file), text.encode(), append=True)
