"""The changes that may be older than the audit log reaches."""

from collections.abc import Iterator

from gate.decision.history import known_since
from gate.model.episodes import Episodes
from gate.model.report import Report
from gate.model.scan import Unexplained


def unexplained(report: Report, episodes: Episodes) -> Iterator[Unexplained]:
    """Yield each changed attribute for which a complete search of the audit log found no event."""
    for finding in report.findings:
        parts = [(attribute.path, attribute.attribution) for attribute in finding.attributes] or [
            ("", finding.attribution)
        ]
        for path, start in {path: found.searched_from for path, found in parts if found.no_event}.items():
            yield Unexplained(finding.id, path, start, known_since(finding, path, episodes))
