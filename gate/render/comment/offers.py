"""The folds that hold a story's patches, each with the command that writes it."""

import re
from collections.abc import Iterator, Sequence

from gate.model.fix import FixCommand, Offer
from gate.model.report import Finding
from gate.render.comment.page import Page, folded
from gate.render.offers import command_lines, patch_lines, purpose, remarks
from gate.render.safe import html_code, plain

_LINES_AN_ITEM = 4
_NOT_LAYOUT = re.compile("[^\t\ufeff]+")
# GitHub's parser gives up on very long fences.
_LONGEST_FENCE = 20


def offers(page: Page, findings: Sequence[Finding]) -> Iterator[str]:
    """Yield a fold for each fix of these findings. One that lifts a block is open."""
    for offer, covered in page.offers.take(findings):
        said = page.capped(list(remarks(offer, covered, page.code, page.prose)))
        note = ["<br>".join(said) + "\n"] if said else []
        if offer.command is None:
            yield from note
            continue
        blocked = any(page.status(finding) == "blocked" for finding in covered)
        title = f"Patch to {purpose(offer, covered)}"
        if covered[1:] or findings[1:]:
            title += f": {html_code(covered[0].address, 120)}" + f" and {len(covered) - 1:,} more" * bool(covered[1:])
        if body := [*_patch(page, offer), *note, *_command(page, offer.command)]:
            yield from folded(title, body, opened=blocked)


def _patch(page: Page, offer: Offer) -> list[str]:
    # A patch or a command that is cut short would be wrong, so each is shown whole or not at all.
    # A file's tabs and byte order mark stay, so that the patch still applies.
    lines = [_NOT_LAYOUT.sub(lambda found: plain(found[0]), line) for line in patch_lines(offer)]
    if len(lines) > page.room.items * _LINES_AN_ITEM or any(len(line) > page.room.text for line in lines):
        page.cut = True
        return []
    return _fenced(page, "diff", lines) if lines else []


def _command(page: Page, command: FixCommand) -> list[str]:
    if len(command.only) > page.room.items:
        page.cut = True
        return []
    lead = []
    if page.decision.run.forge:
        plan = f", with its plan in {page.code(command.plan)}" if command.plan else ""
        lead = [f"Run this at the root of a checkout of this branch{plan}, and commit the result:\n"]
    return lead + _fenced(page, "sh", list(map(plain, command_lines(command))))


def _fenced(page: Page, language: str, lines: Sequence[str]) -> list[str]:
    fence = "`" * max([3, *(len(run) + 1 for line in lines for run in re.findall("`+", line))])
    if len(fence) > _LONGEST_FENCE:
        page.cut = True
        return []
    return [fence + language, *lines, fence]
