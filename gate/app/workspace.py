"""Where things are on disk."""

import errno
import os
from pathlib import Path

from gate.app.whole_file import write_whole
from gate.model.errors import GateError
from gate.model.limits import OversizedError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def absolute(path: Path) -> Path:
    # Links stay unresolved: one added by a pull request must not move a path out of the repository.
    return Path(os.path.normpath(path.absolute()))


def repository_root(folder: Path, workspace: str | None) -> Path | None:
    """Return the root of the checkout that holds `folder`. `workspace` is where a GitHub runner puts it."""
    folder = absolute(folder)
    checkout = next((above for above in (folder, *folder.parents) if (above / ".git").exists()), None)
    # Without git on the runner, actions/checkout downloads an archive.
    return checkout or (Path(workspace) if workspace and folder.is_relative_to(workspace) else None)


def files_under(folder: Path) -> list[Path]:
    """List a folder's files, but not those in hidden folders, where .terraform and .terragrunt-cache keep copies."""
    found: list[Path] = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
        found += (Path(parent, name) for name in files)
    return sorted(found)


def read_optional(file: Path, most: int | None = None) -> bytes | None:
    """Return a file's bytes, or None if there is no such file. One of over `most` bytes is refused at once."""
    try:
        with file.open("rb") as stream:
            data = stream.read(-1 if most is None else most + 1)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise GateError(f"{file} cannot be read: {error.strerror}. Check the path and its permissions.") from None
    if most is not None and len(data) > most:
        raise OversizedError(str(file), most)
    return data


def read_required(file: Path, advice: str, most: int | None = None) -> bytes:
    data = read_optional(file, most)
    if data is None:
        raise GateError(f"{file} does not exist. {advice}")
    return data


def write(file: Path, data: bytes, *, append: bool = False) -> None:
    """Write all of `data` or none of it. After a failure, the file is as it was."""
    try:
        write_whole(file, data, append=append)
    except OSError as error:
        raise cannot_write(file, error) from None


def cannot_write(file: Path, error: OSError) -> GateError:
    advice = "Make room on the disk." if error.errno in _NO_ROOM else "Check the path and its permissions."
    return GateError(f"{file} cannot be written: {error.strerror}. {advice}")
