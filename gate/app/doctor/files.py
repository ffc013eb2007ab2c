"""The files on which the gate's decisions rest, and who owns them."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from gate.decision.codeowners import code_owners
from gate.forge.interface import CODEOWNERS_FILES
from gate.forge.settings import Settings
from gate.model.checkup import Check, failed
from gate.model.phrases import some
from gate.model.policy import ACCEPTED_FILE
from gate.model.review import ForgeName


class GateFiles:
    """The policy's path and the CODEOWNERS file of one commit."""

    def __init__(self, settings: Settings, forge: ForgeName, commit: str, policy: str) -> None:
        self._settings, self._forge, self._commit, self.policy = settings, forge, commit, policy

    def owners(self, path: str) -> list[str]:
        return [owner for section in code_owners(self._codeowners[1], path, self._forge) for owner in section]

    def unowned(self, pipeline: Iterable[str]) -> Iterator[Check]:
        """Yield a failure if the policy, the acceptances, CODEOWNERS or one of the `pipeline`'s files has no owner."""
        place, text = self._codeowners
        paths = dict.fromkeys((self.policy, ACCEPTED_FILE, *pipeline, place))
        if missing := [path for path in paths if not self.owners(path)]:
            tops = dict.fromkeys("".join(path.partition("/")[:2]) for path in missing)
            lines = ", ".join(f"`/{top} @TEAM`" for top in tops)
            yield failed(
                f"No code owner has to review an edit of {some(missing, str, 6)}.",
                f"{'At the end of' if text else 'In a new file'} {place}, add these lines with your own team: {lines}.",
            )

    @cached_property
    def _codeowners(self) -> tuple[str, str]:
        """The file's path and its text. Without such a file, the usual path and no text."""
        places = CODEOWNERS_FILES[self._forge]
        for place in places:
            if (data := self._settings.file(place, self._commit)) is not None:
                return place, data.decode("utf-8-sig", errors="replace")
        return places[0], ""
