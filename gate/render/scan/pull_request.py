"""The title and the description of the pull request that codifies a stack's drift.

Neither names the day or the job, so they stay the same for as long as the drift and its evidence do.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from gate.model.fix import Fix
from gate.model.phrases import count, some
from gate.model.report import Finding
from gate.render import attribution
from gate.render.safe import code, prose
from gate.render.scan.parts import bullets, more, section

NOTHING_LEFT = "The scan found no more open drift in this stack that it can put in the code."
RETIRED = "The policy no longer lists its stack, or the code that it edits is gone."
_MOST_ITEMS = 50
_LONGEST = 300


def title(stack: str) -> str:
    """Return the title. It is a commit's subject too, so it has nothing that could mention, close or skip anything."""
    # GitLab cuts a subject of 100 characters short.
    return "Codify the drift in " + ("the root stack" if stack == "." else re.sub(r"[^\w./-]", "_", stack)[-50:])


def description(stack: str, fixed: Sequence[tuple[Finding, Fix]], advice: str, limit: int) -> str:
    """Return the description in at most `limit` bytes. `advice` says how to start the gate, if it does not itself."""
    most = _MOST_ITEMS
    while True:
        text = "\n\n".join(filter(None, _blocks(stack, fixed, advice, most))) + "\n"
        if len(text.encode()) <= limit or not most:
            return text
        most //= 2


def _blocks(stack: str, fixed: Sequence[tuple[Finding, Fix]], advice: str, most: int) -> Iterator[str]:
    done = [(finding, fix) for finding, fix in fixed if fix.action not in (None, "nothing")]
    yield (
        f"The scheduled scan found {count(len(done), 'resource')} in {code(stack, _LONGEST)} changed outside "
        "Terraform. This puts the live values in the code."
    )
    yield "**Merge it to keep the changes. Close it if they should be undone.**"
    yield (
        "**Whoever made a change must leave the approval to someone else, and the gate cannot enforce that.** It does "
        "not know which account here belongs to a cloud identity, so it would count their approval. Before you merge, "
        "compare the approvers with the people below."
    )
    if absorbed := [finding.address for finding, _ in done if finding.kind == "absorbed"]:
        yield (
            f"An earlier apply wrote the drift of {some(absorbed, partial(code, limit=_LONGEST), 3)} into the state. "
            "Declaring it ends the finding, so no rule on drift asks for an approval of that part."
        )
    yield f"> {advice}" if advice else ""
    yield section("What changed, and who changed it", *(_evidence(*pair, most) for pair in done[:most]))
    yield more(len(done), most)
    left = [(finding, refusal) for finding, fix in fixed for refusal in fix.refusals]
    lines = (
        f"{code(finding.address, _LONGEST)}: {prose(refusal.reason, 2 * _LONGEST)}"
        + (f" Edit {code(f'{place.file}:{place.line}', _LONGEST)}." if (place := refusal.location) else "")
        for finding, refusal in left[:most]
    )
    yield section("Left for a person", bullets(lines), more(len(left), most))
    yield (
        "Later scans keep this up to date, and close it when the drift is gone. "
        "If you push to its branch, they leave it alone."
    )


def _evidence(finding: Finding, fix: Fix, most: int) -> str:
    def quote(text: str) -> str:
        return code(text, _LONGEST)

    def sentence(text: str) -> str:
        return prose(text, 2 * _LONGEST)

    changes = [quote(attribute.summary) for attribute in finding.attributes]
    who = list(attribution.lines(finding, quote, sentence)) or ["No audit log was read, so nobody is named."]
    lines = [*changes[:most], more(len(changes), most), *who[:most], *map(sentence, fix.afterwards[:most])]
    heading = f"**{quote(finding.address)}** ({finding.severity}, finding {quote(finding.id)})"
    return f"{heading}\n\n{bullets(filter(None, lines))}"
