"""Writes the fixes into the files: all of them, or none."""

import codecs
from contextlib import suppress
from pathlib import Path

from gate.app.workspace import read_optional, write
from gate.model.errors import GateError


def with_mark(file: Path, old: str | None, new: str) -> tuple[str | None, str]:
    """Return a file's old and new text, with the byte order mark that the file has."""
    mark = "\ufeff" if old is not None and (read_optional(file) or b"").startswith(codecs.BOM_UTF8) else ""
    return None if old is None else mark + old, mark + new


def write_all(texts: dict[Path, tuple[str | None, str]]) -> None:
    """Give each file its new text. After a failure, every file has its old text again."""
    for file, (old, _) in texts.items():
        if read_optional(file) != (None if old is None else old.encode()):
            raise GateError(f"{file} changed while the gate read it. Nothing was written. Run the command again.")
    done = []
    try:
        for file, (old, new) in texts.items():
            done.append((file, old))
            write(file, new.encode())
    except BaseException:
        for file, old in done:
            # The file that failed is as it was, and may well refuse this write too.
            with suppress(GateError, OSError):
                file.unlink() if old is None else write(file, old.encode())
        raise
