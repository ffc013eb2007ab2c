"""Reads JSON in the forms in which people export any cloud's audit log.

A file may be gzipped, may be UTF-8 or UTF-16, and may hold one value, a list, JSON lines or several files joined. It is
streamed, so memory follows the largest single event and not the file.
"""

import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from gate.evidence.errors import UnreachableError

_CHUNK = 1 << 20
# Longer than the start of any wrapper, such as `{ "Records" : [`.
_LOOK_AHEAD = 512
# Files that were joined keep their byte order marks.
_BETWEEN = re.compile(r"[\s,\ufeff]*")
_decode = json.JSONDecoder().raw_decode


class LogFile(NamedTuple):
    """A file's name for messages, and a function that opens it as bytes."""

    name: str
    open: Callable[[], Any]


class NotJsonError(UnreachableError):
    """A file does not start like JSON. `start` lets the caller tell what it is, and must not be shown."""

    def __init__(self, name: str, start: str) -> None:
        super().__init__(f"Tried to read {name}, which is not JSON.")
        self.start = start


def local_file(path: Path) -> LogFile:
    return LogFile(path.as_posix(), lambda: path.open("rb", buffering=0))


def local_folder(name: str) -> tuple[list[str], list[LogFile]]:
    """Return a folder's subfolders, each with a final slash, and its files."""
    try:
        entries = sorted(Path(name).iterdir())
    except OSError as error:
        raise UnreachableError(f"Tried to list {name}: {error.strerror}.") from None
    # A link to a folder above would never end.
    entries = [
        path for path in entries if not (path.is_symlink() and Path(name).resolve().is_relative_to(path.resolve()))
    ]
    return (
        [f"{path.as_posix()}/" for path in entries if path.is_dir()],
        [local_file(path) for path in entries if not path.is_dir()],
    )


def json_values(file: LogFile, wrappers: Sequence[str]) -> Iterator[Any]:
    """Yield each value in the file, and each item of a list in place of the list.

    An object whose first key is one of `wrappers` gives the items of that list, and then itself with the list empty. A
    file that cannot be read to its end raises UnreachableError, because the rest may hold the deciding event.
    """
    try:
        with closing(io.BufferedReader(file.open())) as raw:
            # A browser unpacks a download and keeps its name.
            stream = io.BufferedReader(gzip.GzipFile(fileobj=raw, mode="rb")) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
            start = stream.peek(_LOOK_AHEAD)
            encoding = json.detect_encoding(start)
            if not re.match(r'\s*(\{\s*["}]|\[\s*[\[\]{"])', text := start.decode(encoding, "replace")):
                raise NotJsonError(file.name, text)
            yield from _Text(io.TextIOWrapper(stream, encoding, newline="")).values(wrappers)
    except (EOFError, zlib.error, gzip.BadGzipFile, ValueError, RecursionError):
        raise UnreachableError(f"Tried to read {file.name}, which is damaged or cut short. Fetch it again.") from None
    except OSError as error:
        raise UnreachableError(f"Tried to read {file.name}: {error.strerror}.") from None


class _Text:
    """A window on a stream of JSON text."""

    def __init__(self, stream: io.TextIOBase) -> None:
        self._stream, self._text, self._position = stream, "", 0

    def values(self, wrappers: Sequence[str]) -> Iterator[Any]:
        opening = re.compile(rf'\[|\{{\s*"({"|".join(map(re.escape, wrappers))})"\s*:\s*\[')
        while self._next_character():
            if not (found := opening.match(self._text, self._position)):
                yield self._value()
                continue
            self._position = found.end()
            while self._next_character() != "]":
                yield self._value()
            self._position += 1
            if found[1]:
                yield self._rest_of_wrapper(found[1])

    def _rest_of_wrapper(self, key: str) -> dict[str, Any]:
        rest: dict[str, Any] = {key: []}
        while self._next_character() != "}":
            name = self._value()
            if not isinstance(name, str) or self._next_character() != ":":
                raise ValueError
            self._position += 1
            self._next_character()
            rest[name] = self._value()
        self._position += 1
        return rest

    def _next_character(self) -> str:
        """Move to the next value or bracket and return its first character, which is empty at the end of the file."""
        while True:
            self._position = found.end() if (found := _BETWEEN.match(self._text, self._position)) else self._position
            if len(self._text) - self._position >= _LOOK_AHEAD or not self._read_more():
                return self._text[self._position : self._position + 1]

    def _value(self) -> Any:
        while True:
            try:
                value, self._position = _decode(self._text, self._position)
            except ValueError:
                if not self._read_more():
                    raise
            else:
                return value

    def _read_more(self) -> bool:
        if more := self._stream.read(max(_CHUNK, len(self._text) - self._position)):
            self._text, self._position = self._text[self._position :] + more, 0
        return bool(more)
