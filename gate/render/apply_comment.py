"""What the pull request's comment says of its applies. That goes above the decision, and takes over its heading."""

import re
from collections.abc import Collection, Mapping
from typing import get_args

from gate.model.phrases import count, some
from gate.model.standing import Apply, ApplyStage
from gate.render import words
from gate.render.layout import table_head
from gate.render.safe import code, link, table_row

_DECISION = "<!-- drift-gate-decision -->\n"
_CUT = "\n\nThe rest was cut to make room. It is in the output of the job that decided.\n"
_MOST_ROWS = 20
_HEADINGS: dict[ApplyStage, tuple[str, str]] = {
    "failed": ("❌", "the apply failed in"),
    "refused": ("⛔", "the apply was refused for"),
    "applied": ("⏳", "the apply has no outcome yet in"),
    "confirmed": ("✅", "applied and confirmed in"),
}
_NEXT_STEPS: dict[ApplyStage, str] = {
    "failed": "Some of this may be live. Fix the cause that the job shows, and run the job again.",
    "refused": "The refused job changed nothing. Its output lists what stopped it, and the way forward.",
}


def what_happened(apply: Apply) -> str:
    """Say in a few words what an apply's stage means."""
    if apply.stage == "refused":
        return "the policy blocks the plan" if apply.blocked else f"{count(apply.left, 'item')} not covered"
    said = {
        "applied": "let through, and gate confirm has not given an outcome",
        "failed": "not reconciled" + (f": {count(apply.left, 'item')} not cleared" if apply.left else ""),
        "confirmed": "the state has absorbed drift" if apply.absorbed else "the next plan had no changes",
    }[apply.stage]
    return f"overridden in an outage; {said}" if apply.overridden else said


def stack_label(name: str) -> str:
    return "the root stack" if name == "." else name


def with_applies(comment: str, notes: Mapping[str, Apply], expected: Collection[str], limit: int) -> str:
    """Return the comment with these applies in place of any that it had, within `limit` bytes.

    `notes` has each apply by its hidden line, and `expected` names the stacks that the pull request changes.
    """
    first, _, rest = comment.partition("\n")
    if rest.startswith("<!-- drift-gate-apply "):
        decision = rest.partition(f"\n{_DECISION}")[2]
    else:
        decision = re.sub(r"^#+ (.*)", r"\n---\n\nBefore the apply: \1", rest, count=1, flags=re.MULTILINE)
    top = "\n".join([first, *notes, *_section(notes.values(), expected), _DECISION])
    room = limit - len(top.encode())
    if len(decision.encode()) > room:
        decision = decision.encode()[: max(room - len(_CUT), 0)].rpartition(b"\n")[0].decode() + _CUT
    return top + decision


def _section(noted: Collection[Apply], expected: Collection[str]) -> list[str]:
    applies = sorted(noted, key=lambda apply: (get_args(ApplyStage).index(apply.stage), apply.stack))
    worst, waiting = applies[0].stage, sorted(set(expected).difference(apply.stack for apply in applies))
    icon, lead = _HEADINGS[worst]
    heading = f"{lead} {some([apply.stack for apply in applies if apply.stage == worst], _stack, 3)}"
    if waiting and worst == "confirmed":
        icon, heading = "⏳", f"{heading}, and not yet in {some(waiting, _stack, 3)}"
    rows = [
        *(
            table_row(_stack(apply.stack), f"**{apply.stage}**", what_happened(apply), _when(apply))
            for apply in applies
        ),
        *(table_row(_stack(stack), "not applied yet", "", "") for stack in waiting),
    ]
    more = [f"\nAnd {count(len(rows) - _MOST_ROWS, 'more stack')}."] if rows[_MOST_ROWS:] else []
    return [
        f"## {icon} Drift Gate: {heading}\n",
        *([f"{_NEXT_STEPS[worst]}\n"] if worst in _NEXT_STEPS else []),
        *table_head("Stack", "Stands", "What happened", "When"),
        *rows[:_MOST_ROWS],
        *more,
        "",
    ]


def _stack(name: str) -> str:
    return stack_label(name) if name == "." else code(name, 100)


def _when(apply: Apply) -> str:
    time = f"[{words.when(apply.time)}]({link(apply.url)})" if apply.url else words.when(apply.time)
    return f"{time}, at {code(apply.commit[:12])}"
