"""Writes a file completely or not at all. Every function here raises OSError."""

import errno
import os
import stat
import uuid
from contextlib import suppress
from pathlib import Path

_MOST_LINKS = 40
# The file may be written, but its folder takes no new file, it is someone else's, or it is mounted by itself.
_CANNOT_REPLACE = {errno.EACCES, errno.EPERM, errno.EROFS, errno.EBUSY}


def write_whole(file: Path, data: bytes, *, append: bool) -> None:
    """Write or append all of `data`. Links are followed, and the file keeps its mode and owner.

    A pipe or a device just gets the bytes.
    """
    if (descriptor := _own_descriptor(file)) is not None:
        _send(descriptor, data)
        return
    try:
        # Opening it first leaves it to the system to say whether this user may write it.
        descriptor = os.open(file, os.O_WRONLY | (os.O_APPEND if append else 0))
    except FileNotFoundError:
        _replace(file, data, None)
        return
    try:
        old = os.fstat(descriptor)
        if not stat.S_ISREG(old.st_mode):
            _send(descriptor, data)
        elif append:
            _extend(descriptor, data)
        else:
            try:
                _replace(file, data, old)
            except OSError as error:
                if error.errno not in _CANNOT_REPLACE:
                    raise
                _overwrite(descriptor, data, old.st_size)
    finally:
        os.close(descriptor)


def _own_descriptor(file: Path) -> int | None:
    """Return the number behind a name such as /dev/stdout. If that leads to a file, others are writing to it too."""
    descriptors = os.path.realpath("/dev/fd")
    for _ in range(_MOST_LINKS):
        if file.name.isdecimal() and os.path.realpath(file.parent) == descriptors and file.exists():
            return int(file.name)
        if not file.is_symlink():
            break
        file = file.parent / file.readlink()
    return None


def _replace(file: Path, data: bytes, old: os.stat_result | None) -> None:
    target = Path(os.path.realpath(file))
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".gate-draft-{uuid.uuid4().hex}")
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if old else 0o666)
    try:
        if old:
            new = os.fstat(descriptor)
            if (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
                os.fchown(descriptor, old.st_uid, old.st_gid)
            os.fchmod(descriptor, stat.S_IMODE(old.st_mode))
        _send(descriptor, data)
        os.fsync(descriptor)
        draft.replace(target)
    finally:
        os.close(descriptor)
        draft.unlink(missing_ok=True)


def _overwrite(descriptor: int, data: bytes, size: int) -> None:
    """Write in place. What needs new room is written first, so that a full disk leaves the old content."""
    _extend(descriptor, data[size:])
    os.lseek(descriptor, 0, os.SEEK_SET)
    _send(descriptor, data[:size])
    os.ftruncate(descriptor, len(data))


def _extend(descriptor: int, data: bytes) -> None:
    size = os.lseek(descriptor, 0, os.SEEK_END)
    try:
        _send(descriptor, data)
    except OSError:
        with suppress(OSError):
            os.ftruncate(descriptor, size)
        raise


def _send(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]
