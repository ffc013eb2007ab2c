"""scripts/install, with a package index of one-file wheels in place of the real one."""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
import zipfile

import pytest

from tests.support.plans import ROOT

MODULES = {"first": "first", "python-hcl2": "hcl2", "second": "second", "third": "third", "fourth": "fourth"}
CODE = "import pathlib\ndef loads(text): pathlib.Path(__file__).with_name('grammar').touch()"


def wheel(folder, name):
    stem = f"{name.replace('-', '_')}-1"
    file = folder / f"{stem}-py3-none-any.whl"
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(f"{MODULES[name]}.py", CODE)
        archive.writestr(f"{stem}.dist-info/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
        archive.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{stem}.dist-info/RECORD", "")
    return f"{name}==1 \\\n    --hash=sha256:{hashlib.sha256(file.read_bytes()).hexdigest()}\n"


@pytest.fixture
def install(here, tmp_path):
    wheels = tmp_path / "wheels"
    wheels.mkdir()
    shutil.copytree(ROOT / "scripts", tmp_path / "the action/scripts")
    (tmp_path / "the action/requirements.txt").write_text("".join(wheel(wheels, name) for name in MODULES))
    for name in ("pip", "venv", "ensurepip", "hcl2"):
        here.write(f"{name}.py", "raise SystemExit('a file of the pull request was run')")
    environment = {"PATH": os.environ["PATH"], "PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": "1", "PYTHONPATH": "."}

    def install(python=sys.executable):
        command = ["sh", tmp_path / "the action/scripts/install", python, "../my env"]
        return subprocess.run(
            command, env=environment | {"PIP_FIND_LINKS": str(wheels)}, capture_output=True, text=True
        )

    return install


def assert_installed(done, folder):
    assert done.returncode == 0, done.stderr
    subprocess.run([folder / "bin/python", "-I", "-c", f"import {', '.join(MODULES.values())}"], check=True)
    assert list(folder.rglob("grammar"))


def test_a_changed_package_fails_the_install_and_a_finished_install_is_kept(install, tmp_path):
    changed = tmp_path / "wheels/second-1-py3-none-any.whl"
    pinned = changed.read_bytes()
    changed.write_bytes(pinned + b" ")
    refused = install()
    assert refused.returncode == 1
    assert "DO NOT MATCH THE HASHES" in refused.stderr
    changed.write_bytes(pinned)
    assert_installed(install(), tmp_path / "my env")
    shutil.rmtree(tmp_path / "wheels")
    assert_installed(install(), tmp_path / "my env")


def test_a_python_without_pip(install, tmp_path):
    venv.create(tmp_path / "bare", symlinks=True)
    assert_installed(install(tmp_path / "bare/bin/python"), tmp_path / "my env")
