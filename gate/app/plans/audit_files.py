"""Sorts the files that --audit-log gives by the cloud whose events they hold."""

import io
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from gate.evidence.aws.cloudtrail.exports import ForeignFileError, trail_records
from gate.evidence.azure import records as azure
from gate.evidence.errors import UnreachableError
from gate.evidence.google import entries as google
from gate.evidence.json_files import LogFile, NotJsonError, json_values, local_file, local_folder
from gate.evidence.rest.exports import ExportForms
from gate.evidence.rest.writes import as_object

Cloud = Literal["aws", "azure", "google"]
# `other` holds no events. `broken` cannot be read, so it may hold any cloud's.
Kind = Cloud | Literal["other", "broken"]

FORMS: dict[Cloud, ExportForms] = {"azure": azure.FORMS, "google": google.FORMS}
APIS: dict[str, Cloud] = {"cloudtrail": "aws", "azure": "azure", "google": "google"}

_TRAIL_FILE = re.compile(r"(^|/)\d{12}_CloudTrail[_-][^/]*\.json(\.gz)?$")
_CSV_HEADING = re.compile(r"(operation ?name|insertId|protoPayload)[^\n]*[,;\t]", re.IGNORECASE)
_WRAPPERS = ("Records", "Events", "events", "logEvents", *azure.FORMS.wrappers, *google.FORMS.wrappers)


def is_local(audit_log: str) -> bool:
    return audit_log not in APIS and not audit_log.startswith("s3://")


class AuditFiles:
    """The files and folders among the audit logs that were given."""

    def __init__(self, audit_logs: Sequence[str]) -> None:
        self.paths = list(filter(is_local, audit_logs))
        self.missing = [
            f"Tried to read {path}, which does not exist. Check --audit-log."
            for path in self.paths
            if not Path(path).exists()
        ]
        self._kinds: dict[str, Kind] = {}
        # Why each file that is broken, or holds no events, cannot serve.
        self.faults: dict[str, str] = {}

    def folder(self, name: str) -> tuple[list[str], list[LogFile]]:
        """Return the folders and files in a folder, or a file itself."""
        path = Path(name)
        if path.is_dir():
            return local_folder(name)
        # A pipe can be read only once.
        return [], [local_file(path) if path.is_file() else LogFile(name, lambda: io.BytesIO(_piped(path)))]

    def walk(self, names: Sequence[str] | None = None) -> Iterator[LogFile]:
        for name in self.paths if names is None else names:
            folders, files = self.folder(name)
            yield from files
            yield from self.walk(folders)

    def kind(self, file: LogFile) -> Kind:
        if file.name not in self._kinds:
            self._kinds[file.name] = "aws" if _TRAIL_FILE.search(file.name) else self._look_into(file)
        return self._kinds[file.name]

    def _look_into(self, file: LogFile) -> Kind:
        try:
            if cloud := next(filter(None, map(_cloud_of, islice(json_values(file, _WRAPPERS), 1))), None):
                return cloud
        except NotJsonError as error:
            if _CSV_HEADING.search(error.start):
                self.faults[file.name] = (
                    "is a CSV file, such as a console's download, and lacks the request of each event"
                )
                return "broken"
        except UnreachableError:
            self.faults[file.name] = "is damaged or cannot be opened"
            return "broken"
        try:
            next(trail_records(file, lambda remark: None), None)
        except ForeignFileError:
            self.faults[file.name] = "holds no audit events"
            return "other"
        except UnreachableError:
            self.faults[file.name] = "is not a whole audit log in JSON"
            return "broken"
        return "aws"


@cache
def _piped(path: Path) -> bytes:
    return path.read_bytes()


def _cloud_of(value: Any) -> Cloud | None:
    for cloud, forms in FORMS.items():
        first = as_object(next(forms.unwrapped(value), None))
        if forms.is_record(first) or any(first.get(key) == [] for key in forms.wrappers):
            return cloud
    # Google's first page can have no entries yet.
    return "google" if as_object(value).keys() == {"nextPageToken"} else None
