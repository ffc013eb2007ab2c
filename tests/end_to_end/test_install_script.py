"""scripts/install, with a package index of one-file wheels in place of the real one."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import venv
import zipfile

import pytest

from tests.support.lab import TOOLS
from tests.support.pipelines import package_index
from tests.support.plans import ROOT

MODULES = ("first", "second", "common_expression_language")


def wheel(folder, name):
    file = folder / f"{name}-1-py3-none-any.whl"
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(f"{name}.py", "")
        archive.writestr(f"{name}-1.dist-info/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
        archive.writestr(f"{name}-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{name}-1.dist-info/RECORD", "")
    return f"{name.replace('_', '-')}==1 \\\n    --hash=sha256:{hashlib.sha256(file.read_bytes()).hexdigest()}\n"


@pytest.fixture
def install(here, tmp_path):
    wheels = tmp_path / "wheels"
    wheels.mkdir()
    shutil.copytree(ROOT / "scripts", tmp_path / "the action/scripts")
    (tmp_path / "the action/requirements.txt").write_text("".join(wheel(wheels, name) for name in MODULES))
    for name in ("pip", "venv", "ensurepip"):
        here.write(f"{name}.py", "raise SystemExit('a file of the pull request was run')")
    here.write("uv.toml", "this is not read")

    def install(python=sys.executable, uv=(), **variables):
        shutil.rmtree(tmp_path / "index", ignore_errors=True)
        environment = package_index(tmp_path / "index", [*wheels.glob("*"), *uv]) | variables
        command = ["sh", tmp_path / "the action/scripts/install", python, "../my env"]
        environment |= {"PATH": os.environ["PATH"], "PYTHONPATH": "."}
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    return install


def assert_installed(done, folder, modules=MODULES):
    assert done.returncode == 0, done.stderr
    assert sorted(file.stem for file in folder.glob("drift-gate-packages/*.py")) == sorted(modules)
    subprocess.run([folder / "bin/python", "-I", "-c", f"import {', '.join(modules)}"], check=True)


@pytest.mark.tools
def test_a_changed_package_fails_the_install_and_a_finished_install_is_kept(install, tmp_path):
    uv = list(TOOLS.glob("wheels/uv-*"))
    changed = tmp_path / "wheels/second-1-py3-none-any.whl"
    pinned = changed.read_bytes()
    changed.write_bytes(pinned + b" ")
    refused = install(uv=uv)
    assert refused.returncode == 1
    assert "DO NOT MATCH THE HASHES" in refused.stderr
    changed.write_bytes(pinned)
    assert_installed(done := install(uv=uv), tmp_path / "my env")
    assert done.stderr == ""
    shutil.rmtree(tmp_path / "wheels")
    assert_installed(install(), tmp_path / "my env")


@pytest.mark.tools
def test_a_changed_uv_is_not_run(install, tmp_path):
    [real] = TOOLS.glob("wheels/uv-*")
    (tmp_path / real.name).write_bytes(real.read_bytes() + b" ")
    assert_installed(done := install(uv=[tmp_path / real.name]), tmp_path / "my env")
    assert ("slower pip" in done.stderr, (tmp_path / "my env/bin/uv").exists()) == (True, False)


@pytest.mark.tools
def test_a_clouds_library_is_installed_only_on_request(install, tmp_path):
    for cloud in ("azure", "google"):
        (tmp_path / f"the action/requirements-{cloud}.txt").write_text(wheel(tmp_path / "wheels", cloud))
    uv = list(TOOLS.glob("wheels/uv-*"))
    assert_installed(install(uv=uv, GATE_EXTRAS=" exports/azure"), tmp_path / "my env")
    assert_installed(install(uv=uv, GATE_EXTRAS=" google\nazure"), tmp_path / "my env", (*MODULES, "azure", "google"))


def test_on_alpine_with_a_folder_of_wheels(install, tmp_path):
    script = tmp_path / "the action/scripts/install.py"
    script.write_text(re.sub(r"(?m)^ON_MUSL = .*", "ON_MUSL = True", script.read_text()))
    done = install(PIP_NO_INDEX="1", PIP_FIND_LINKS=str(tmp_path / "wheels"))
    assert_installed(done, tmp_path / "my env", MODULES[:2])


def test_a_python_without_pip(install, tmp_path):
    venv.create(tmp_path / "bare", symlinks=True)
    assert_installed(install(tmp_path / "bare/bin/python"), tmp_path / "my env")


@pytest.mark.tools
def test_a_python_that_cannot_get_pip_needs_only_the_name_of_an_index(install, tmp_path):
    venv.create(tmp_path / "bare", symlinks=True)
    script = tmp_path / "the action/scripts/install.py"
    script.write_text(script.read_text().replace('"ensurepip"', '"left_out_by_ubuntu"'))
    python, uv = tmp_path / "bare/bin/python", list(TOOLS.glob("wheels/uv-*"))
    refused = install(python, uv, PIP_INDEX_URL="")
    assert (refused.returncode, "set PIP_INDEX_URL" in refused.stderr) == (1, True)
    for variables in ({}, {"PIP_INDEX_URL": "", "UV_DEFAULT_INDEX": (tmp_path / "index").as_uri()}):
        shutil.rmtree(tmp_path / "my env")
        assert_installed(install(python, uv, **variables), tmp_path / "my env")


def test_windows(install):
    refused = install(OS="Windows_NT")
    assert (refused.returncode, "does not run on Windows" in refused.stderr) == (1, True)


def test_no_python(install):
    refused = install("false")
    assert (refused.returncode, "needs Python 3.11 or later" in refused.stderr) == (1, True)
