"""The page of `gate audit`, and a page for each story. They have no script, and leave out no row."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping

from gate import __version__
from gate.model.audit import Audit, AuditException, change_id
from gate.model.record import Record
from gate.render import ledger_audit, words
from gate.render.apply_comment import stack_label
from gate.render.audit import story, wording
from gate.render.html import security_policy, source, templates
from gate.render.overview import wording as item_wording

_LONGEST_TEXT = 4000


class Pages:
    """The pages of one audit. `paths` says where each record is, and `signer` names the key that signs the folder."""

    def __init__(self, audit: Audit, records: Mapping[str, Record], paths: Mapping[str, str], signer: str | None):
        self._audit, self._records = audit, records
        self._by_kind: dict[str, list[AuditException]] = defaultdict(list)
        by_change: dict[str | None, list[AuditException]] = defaultdict(list)
        for exception in audit.exceptions:
            self._by_kind[exception.kind].append(exception)
            by_change[exception.change].append(exception)
        style = source("gate.render.overview", "style.css") + source(__package__, "audit.css")
        self._templates = templates(__package__, _LONGEST_TEXT)
        self._templates.filters |= {"stack": stack_label, "sha256": _sha256}
        self._templates.globals |= {
            "audit": audit,
            "say": wording,
            "item": item_wording,
            "words": words,
            "change_id": change_id,
            "before_and_after": story.before_and_after,
            "paths": paths,
            "by_change": by_change,
            "rows": {change_id(audited.change): audited for audited in audit.changes},
            "told": {change_id(audited.change) for audited in audit.told},
            "signer": signer,
            "version": __version__,
            "style": style,
            "policy": security_policy(style),
        }

    def all(self) -> Iterator[tuple[str, str]]:
        """Yield each page with its path."""
        ledger = self._audit.ledger
        yield (
            "index.html",
            self._templates.get_template("index.html").render(
                by_kind=self._by_kind,
                faults=list(ledger_audit.fault_lines(ledger.faults)) if ledger else [],
                keys=ledger.keys if ledger else (),
            ),
        )
        template = self._templates.get_template("story.html")
        for audited in self._audit.told:
            page = template.render(row=audited, steps=story.steps(audited, self._records))
            yield wording.story_path(audited.change), page


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
