"""Files are written whole, and read only up to their limit."""

import errno
import os
import resource
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from gate.app.workspace import write
from gate.model.errors import GateError
from tests.support.forges import both_forges, gitlab_only

GATE = [sys.executable, "-m", "gate"]
POLICY, ACCEPTED = ".gate/policy.yml", ".gate/accepted.yml"


@pytest.fixture(autouse=True)
def _this_gate(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))


def accept(number):
    return ["accept", f"{number:012x}-{0:016x}", "--owner=platform", "--reason=Known", "--until=2099-01-01"]


def limited(what, most, *arguments):
    def limit():
        resource.setrlimit(what, (most, most))

    # Under a limit on files, Python would leave cut-off bytecode on which every later run fails.
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.run([*GATE, *arguments], env=env, preexec_fn=limit, capture_output=True, text=True, check=False)


def test_a_write_that_fails_leaves_the_acceptances(here):
    assert here.gate(*accept(1)).exit == 0
    before = Path(ACCEPTED).read_bytes()
    done = limited(resource.RLIMIT_FSIZE, 40, *accept(2))
    assert (done.returncode, Path(ACCEPTED).read_bytes()) == (2, before)
    assert "Make room" in done.stderr
    assert list(Path(".gate").iterdir()) == [Path(ACCEPTED)]


def test_ten_runs_at_once_leave_ten_entries(here):
    runs = [subprocess.Popen([*GATE, *accept(number)], stdout=subprocess.DEVNULL) for number in range(10)]
    assert [one.wait() for one in runs] == [0] * 10
    assert Path(ACCEPTED).read_text().count("- id:") == 10


def test_a_full_file_of_acceptances_is_left_alone(here):
    here.write(ACCEPTED, "version: 1\n" + "#" * 999_980)
    assert "no room for another entry" in here.gate(*accept(1)).stderr


def test_links_are_followed_and_modes_kept(tmp_path):
    file, link = tmp_path / "folder/file", tmp_path / "link"
    link.symlink_to("folder/file")
    write(link, b"first")
    (usual := tmp_path / "usual").touch()
    assert file.stat().st_mode == usual.stat().st_mode
    file.chmod(0o640)
    write(link, b"second")
    assert (link.is_symlink(), file.read_bytes(), stat.S_IMODE(file.stat().st_mode)) == (True, b"second", 0o640)


@pytest.fixture
def irreplaceable(monkeypatch, tmp_path):
    """As a file that is mounted into a container."""

    def busy(*_):
        raise OSError(errno.EBUSY, "Busy")

    monkeypatch.setattr(Path, "replace", busy)
    (tmp_path / "file").write_bytes(b"old")
    return tmp_path / "file"


@pytest.mark.parametrize("data", [b"", b"a", b"longer"])
def test_a_file_that_cannot_be_replaced_is_written_in_place(irreplaceable, data):
    write(irreplaceable, data)
    assert (irreplaceable.read_bytes(), list(irreplaceable.parent.iterdir())) == (data, [irreplaceable])


@pytest.mark.parametrize("append", [True, False])
def test_a_disk_that_fills_leaves_such_a_file_as_it_was(irreplaceable, monkeypatch, append):
    real, inode = os.write, irreplaceable.stat().st_ino

    def filling(descriptor, data):
        if (found := os.fstat(descriptor)).st_ino == inode and found.st_size > 4:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(descriptor, data[:1])

    monkeypatch.setattr(os, "write", filling)
    with pytest.raises(GateError, match="No space"):
        write(irreplaceable, b"much longer", append=append)
    assert irreplaceable.read_bytes() == b"old"


def test_a_named_pipe_stays_one(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write(pipe, b"text")
    assert (os.read(reader, 9), pipe.is_fifo()) == (b"text", True)
    os.close(reader)


def test_standard_output_as_a_pipe_and_as_a_log(here):
    here.use_case("untouched")
    command = [*GATE, "check", "plan.json", "--output=codequality=/dev/stdout"]
    piped = subprocess.run(command, capture_output=True, check=True).stdout
    assert piped.startswith(b"[]")
    with Path("log").open("wb", buffering=0) as log:
        log.write(b"earlier\n")
        subprocess.run(command, stdout=log, check=True)
    assert Path("log").read_bytes() == b"earlier\n" + piped


@pytest.mark.parametrize(
    ("path", "arguments"),
    [
        (POLICY, ["check", "plan.json"]),
        (ACCEPTED, ["check", "plan.json"]),
        (ACCEPTED, accept(1)),
        (".gate/tests.yml", ["policy", "test"]),
    ],
)
def test_a_file_larger_than_the_memory_is_refused(here, path, arguments):
    here.use_case("untouched")
    here.write(path, "")
    os.truncate(path, 8 << 30)
    assert "is over the limit of 1,000,000 bytes" in limited(resource.RLIMIT_AS, 2 << 30, *arguments).stderr


@both_forges
@pytest.mark.parametrize("path", [POLICY, ACCEPTED])
def test_an_oversized_file_on_the_base_branch_can_be_repaired(run, hub, path):
    hub.base_files[path] = "#" * 2_000_000
    assert f"{path} is over the limit" in run("untouched").stderr
    hub.push({path: "version: 1\n"})
    assert run().exit == 3
    assert not [asked for _, asked in hub.requests if "/blobs/" in asked]


@gitlab_only
@pytest.mark.parametrize("token", [{}, {"GITLAB_TOKEN": ""}])
def test_a_download_stops_at_the_limit(run, hub, token):
    finished = []

    def huge():
        yield b"HTTP/1.0 200 OK\r\nContent-Type: text/plain\r\n\r\n"
        yield from [b"#" * (1 << 20)] * 100
        finished.append(True)

    hub.intercept = lambda request, answer: huge() if request.path.endswith("policy.yml/raw") else answer()
    assert "is over the limit" in run("untouched", **token).stderr
    assert not finished
