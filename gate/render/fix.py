"""What `gate fix` tells a person beside its diff."""

from collections.abc import Iterator, Sequence

from gate.model.fix import Fix, Patch
from gate.model.phrases import count
from gate.render.safe import plain

_DONE = {
    "codifies": "the code takes the live value",
    "mends": "the code takes the live values, so that the import changes nothing",
    "adopts": "what was added by hand gets a resource and an import block",
    "reverts": "the code undoes the change",
}


def summary(fixes: Sequence[Fix], files: Sequence[str], patch: Patch, *, written: bool) -> str:
    """Say what became of each finding, and what to do next. `files` are those that differ."""
    return "\n".join(
        map(plain, [*(line for fix in fixes for line in _lines(fix)), *_ending(fixes, files, patch, written)])
    )


def diff(patch: Patch) -> str:
    """Return the diff, with no terminal escape or workflow command that the code or a live value may hold."""
    lines = patch.text.split("\n")
    return "\n".join(
        "\t".join(map(_shown, line.removesuffix("\r").split("\t"))) + "\r" * line.endswith("\r") for line in lines
    )


def _shown(text: str) -> str:
    return "\ufeff".join(map(plain, text.split("\ufeff")))


def _lines(fix: Fix) -> Iterator[str]:
    if fix.action in _DONE:
        yield f"Fixed{' in part' if fix.refusals else ''}: {fix.address}: {_DONE[fix.action]}."
    yield from (f"  {text}" for text in fix.afterwards)
    if fix.refusals:
        yield f"Left for a person: {fix.address} ({fix.finding})"
    for refusal in fix.refusals:
        place = f" Edit {refusal.location.file}:{refusal.location.line}." if refusal.location else ""
        yield f"  {refusal.reason}{place}"


def _ending(fixes: Sequence[Fix], files: Sequence[str], patch: Patch, written: bool) -> Iterator[str]:
    left = sum(bool(fix.refusals) for fix in fixes)
    if written and files:
        yield f"Wrote {', '.join(files)}. Plan again, and check the new plan."
    elif files:
        yield "No file was changed. Add --write to apply the diff."
        if patch.hides_lines:
            yield "The diff hides a line that may hold a secret, so only --write can apply it."
        elif patch.lacks_context:
            yield "The diff leaves out context that may hold a secret, so git apply needs --unidiff-zero."
    elif any(fix.action in _DONE for fix in fixes):
        yield "The code already has these fixes. Plan again."
    elif not left:
        yield "Nothing to fix."
    if left:
        yield f"{count(left, 'finding')} left for a person."
