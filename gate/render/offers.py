"""The fixes that a check offers, in the words that the comment and the terminal share."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence

from gate.model.decision import Decision
from gate.model.fix import FixCommand, Offer
from gate.model.phrases import Quote
from gate.model.report import Finding
from gate.model.terms import DRIFT_KINDS
from gate.render.fix import diff


class Offers:
    """A decision's offers. Each is given out once, with the first of its findings to be shown."""

    def __init__(self, decision: Decision) -> None:
        self._offers = dict(enumerate(decision.report.offers))
        self._findings = {finding.id: finding for finding in decision.report.findings} if self._offers else {}
        self._places: dict[str, list[int]] = defaultdict(list)
        for place, offer in self._offers.items():
            for id in offer.findings:
                self._places[id].append(place)

    def take(self, findings: Sequence[Finding]) -> Iterator[tuple[Offer, list[Finding]]]:
        """Yield the offers for these findings that are still left, each with all the findings that it is for."""
        for place in (place for finding in findings for place in self._places.get(finding.id, ())):
            if offer := self._offers.pop(place, None):
                yield offer, [self._findings[id] for id in offer.findings if id in self._findings]


def purpose(offer: Offer, findings: Sequence[Finding]) -> str:
    """Say what the fix does, in words that can follow "to"."""
    if findings[0].kind not in DRIFT_KINDS:
        return "mend the import"
    if offer.command and offer.command.revert:
        return "undo it"
    if any(finding.opens_critically for finding in findings):
        return "put this critical opening in the code"
    return "put it in the code"


def command_lines(command: FixCommand) -> list[str]:
    """Return the shell command that writes a fix. Its lines work as they are, and joined into one."""
    policy = _options(("policy", command.policy))
    options = _options(
        *(("only", name) for name in command.only),
        ("source", command.source),
        ("stack", command.stack),
        *(("var-file", file) for file in command.var_files),
    )
    ending = f"{options}{policy}{' --revert' * command.revert} --write"
    if command.plan is not None:
        return [f"gate fix {shlex.quote('./' * command.plan.startswith('-') + command.plan)}{ending}"]
    # A plan holds secrets, so it goes where nobody commits it.
    planning = f'plans=$(mktemp -d) && gate plan --out "$plans"{_options(("stack", command.planned))}{policy} &&'
    return [planning, f'gate fix "$plans"{ending}']


def _options(*pairs: tuple[str, str | None]) -> str:
    return "".join(f" --{name} {shlex.quote(value)}" for name, value in pairs if value)


def patch_lines(offer: Offer) -> list[str]:
    """Return the patch's lines. Each starts as a diff's lines do, whatever a stored report holds."""
    lines = diff(offer.patch).replace("\r", "").removesuffix("\n").split("\n") if offer.patch.text else []
    return [line if line.startswith((" ", "+", "-", "@", "\\ ")) else f" {line}" for line in lines]


def remarks(offer: Offer, findings: Sequence[Finding], quote: Quote, sentence: Quote) -> Iterator[str]:
    """Yield what a person must know beside the patch. `quote` formats a name, and `sentence` a reason."""
    if offer.command and not offer.patch.text:
        yield "The patch is too long to show here."
    if offer.patch.hides_lines:
        yield "The patch hides a line that may hold a secret, so only the command can apply it."
    if offer.command and not offer.command.revert and any(finding.effect == "overwrites" for finding in findings):
        yield "The live value takes the place of the one that this apply would set."
    yield from map(sentence, offer.afterwards)
    for refusal in offer.refusals:
        place = f" Edit {quote(f'{refusal.location.file}:{refusal.location.line}')}." if refusal.location else ""
        yield f"{'Left for a person' if offer.command else 'There is no patch'}: {sentence(refusal.reason)}{place}"
