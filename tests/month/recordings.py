"""The recorded plans of the month. Reading them needs neither Terraform nor moto.

for pull in PULLS.values():
    plan = recordings.write(pull.name, folder / pull.name)  # the code is beside the plan
"""

import functools
import hashlib
import io
import json
import tarfile
from pathlib import Path

from tests.month.pulls import PULLS
from tests.support.lab import PROVIDERS, REGION

ARCHIVE = Path(__file__).with_name("plans.tar.xz")
CODE = Path(__file__).with_name("code")
ENDPOINT = "http://127.0.0.1:5055"  # what the recorder puts in place of the lab's own


def code(name=None):
    """{path: text} of the base code, or of the code as the named pull request leaves it."""
    files = {path.relative_to(CODE).as_posix(): path.read_text() for path in CODE.rglob("*") if path.is_file()}
    for edit in PULLS[name].edits if name else ():
        files[edit.path] = edit.applied(files.get(edit.path, ""))
    return files


def digest(name):
    return hashlib.sha256(json.dumps(code(name), sort_keys=True).encode()).hexdigest()


@functools.cache
def recorded():
    """{name: (digest of the code that was planned, plan JSON as bytes)}."""
    found = {}
    with tarfile.open(ARCHIVE, "r|xz") as archive:
        for member in archive:
            name, planned = member.name.removesuffix(".json").split("/")
            found[name] = planned, archive.extractfile(member).read()
    return found


def plan(name):
    """The plan JSON of a pull request, as bytes."""
    planned, text = recorded().get(name, (None, None))
    if planned != digest(name):
        raise LookupError(f"No plan was recorded from this code. Run python -m tests.month.record --only {name}")
    return text


def write_files(files, directory):
    for name, text in files.items():
        path = Path(directory, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def write(name, directory):
    """Write a pull request's code and its plan.json into `directory`, and return the path of the plan."""
    write_files(code(name) | {"providers.tf": PROVIDERS % (REGION, ENDPOINT)}, directory)
    path = Path(directory, "plan.json")
    path.write_bytes(plan(name))
    return path


def save(plans):
    """Replace the archive. The same plans always give the same bytes: members are sorted, with no time or owner."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:xz", format=tarfile.USTAR_FORMAT) as archive:
        for name, (planned, text) in sorted(plans.items()):
            member = tarfile.TarInfo(f"{name}/{planned}.json")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text))
    ARCHIVE.write_bytes(buffer.getvalue())
    recorded.cache_clear()
