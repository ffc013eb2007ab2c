"""Writes an audit's folder, and reads one back."""

import hashlib
import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from gate.app.history.upkeep import keys_in
from gate.app.workspace import cannot_write, write
from gate.ledger.keys import SigningKey
from gate.ledger.manifest import MANIFEST, SUMS, check_folder, seal_folder
from gate.model.audit import FolderCheck, Manifest
from gate.model.errors import GateError

# Finder and Explorer leave these in any folder that someone looks at. No page links to them.
_LEFT_BY_VIEWERS = (".DS_Store", "Thumbs.db", "desktop.ini")


def refuse_used(out: Path) -> None:
    """Raise unless the folder is new or empty. What it holds may be evidence that was already handed over."""
    try:
        if out.exists() and (not out.is_dir() or any(out.iterdir())):
            raise GateError(f"{out} exists and is not an empty folder, so it was left as it is. Give another --out.")
    except OSError as error:
        raise cannot_write(out, error) from None


def write_folder(out: Path, files: Iterable[tuple[str, bytes]], manifest: Manifest, key: SigningKey | None) -> None:
    """Write the files and then seal them. After a failure, none of them is left."""
    refuse_used(out)
    digests: dict[str, str] = {}
    try:
        for path, data in files:
            digests[path] = hashlib.sha256(data).hexdigest()
            write(out / path, data)
        for path, data in seal_folder(manifest, digests, key).items():
            write(out / path, data)
    except BaseException:
        for written in {out / Path(path).parts[0] for path in (*digests, SUMS)}:
            if written.is_dir():
                shutil.rmtree(written, ignore_errors=True)
            elif written.exists():
                written.unlink()
        raise


def verify_folder(folder: Path, key_files: Sequence[Path]) -> FolderCheck:
    """Check a folder against the public keys in `key_files`. Nothing else is read or contacted."""
    if not any((folder / name).exists() for name in (MANIFEST, SUMS, "changes.csv")):
        raise GateError(f"{folder} is not a folder that gate audit wrote. Check the path, and unpack an archive first.")
    if inside := [file for file in key_files if file.resolve().is_relative_to(folder.resolve())]:
        raise GateError(
            f"the key {inside[0]} is in the folder, so it proves nothing about the folder. Get the public key from its "
            "owner by another way, and keep it elsewhere."
        )
    trusted = keys_in(key_files)
    try:
        digests = {file.relative_to(folder).as_posix(): _digest(file) for file in _files(folder)}
        return check_folder(digests, lambda path: (folder / path).read_bytes() if digests[path] else b"", trusted)
    except OSError as error:
        raise GateError(f"{error.filename} cannot be read: {error.strerror}. Check its permissions.") from None


def _files(folder: Path) -> Iterable[Path]:
    for entry in os.scandir(folder):
        if entry.is_dir(follow_symlinks=False):
            yield from _files(Path(entry))
        elif entry.name not in _LEFT_BY_VIEWERS:
            yield Path(entry)


def _digest(file: Path) -> str:
    """Return a file's SHA-256, or "" for a link or a device, whose content can change after the check."""
    if file.is_symlink() or not file.is_file():
        return ""
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
