"""Installs this checkout and its pinned dependencies into a new environment. Start it through scripts/install.

Every pull request waits for this. pip takes seconds to read one large index page, and uv installs everything in about
that time. So this fetches a pinned uv from the index that pip is set to use. Where a plain request will not do,
as with a password or a folder of wheels, pip does the work.
"""

import hashlib
import html
import io
import os
import platform
import re
import shutil
import ssl
import subprocess
import sys
import sysconfig
import venv
import zipfile
from http.client import HTTPException
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import urlopen

CHECKOUT = Path(__file__).resolve().parent.parent
ON_MUSL = "musl" in (sysconfig.get_config_var("HOST_GNU_TYPE") or "")
# It has no wheel for Alpine's C library, and only a policy with an expression needs it.
NOT_ON_MUSL = re.compile(r"(?m)^common-expression-language==.*\n(?: .*\n)*")
ONLY_PINNED_WHEELS = ("--quiet", "--no-deps", "--only-binary=:all:", "--require-hashes")
ALWAYS_IMPORTED = ("gate/model", "gate/findings", "gate/plan", "gate/catalog")
# The clouds whose credential libraries are installed only if GATE_EXTRAS names them.
EXTRAS = ("azure", "google")
TIMEOUT_SECONDS = 15


def main(folder):
    python, packages = folder / "bin/python", folder / "drift-gate-packages"
    venv.create(folder, symlinks=True)
    site_packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    (site_packages / "drift-gate.pth").write_text(f"{CHECKOUT}\n{packages}\n")
    extras = [name for name in EXTRAS if name in os.environ.get("GATE_EXTRAS", "").replace(",", " ").split()]
    files = ["requirements.txt", *(f"requirements-{name}.txt" for name in extras)]
    wanted = "".join((CHECKOUT / name).read_text() for name in files)
    wanted = NOT_ON_MUSL.sub("", wanted) if ON_MUSL else wanted
    requirements, installed = folder / "requirements.txt", packages / "installed.txt"
    # A second gate in the same job.
    if installed.exists() and wanted in installed.read_text():
        return
    requirements.write_text(wanted)
    options = (*ONLY_PINNED_WHEELS, f"--target={packages}", f"--requirement={requirements}")
    # The first run would do this anyway, and a core is free while uv is fetched.
    with subprocess.Popen([python, "-I", "-m", "compileall", "-qq", *ALWAYS_IMPORTED], cwd=CHECKOUT):
        for install in (with_uv, with_pip):
            shutil.rmtree(packages, ignore_errors=True)
            if install(python, options):
                installed.write_text(wanted)
                return
    sys.exit(
        "Error: Drift Gate's dependencies could not be installed. The cause is above. Fix it, then run the job again."
    )


def with_uv(python, options):
    try:
        index, authority = pip_settings() if find_spec("pip") else settings_without_pip()
        uv = fetch_uv(index, authority, python.with_name("uv"))
    except (ImportError, AttributeError, LookupError, OSError, ValueError, HTTPException) as fault:
        # Its text could hold the index's password.
        print(f"uv could not be fetched ({type(fault).__name__}), so the slower pip is used.", file=sys.stderr)
        return False
    # Without --no-config, it would read the pull request's uv.toml.
    command = [uv, "pip", "install", "--no-config", "--no-cache", f"--python={python}", f"--default-index={index}"]
    return runs([*command, *options], **({"SSL_CERT_FILE": authority} if authority else {}))


def with_pip(python, options):
    if find_spec("pip"):
        python = sys.executable
    elif not runs([python, "-I", "-m", "ensurepip"]):
        sys.exit(
            f"Error: {sys.executable} has no pip. Install python3-pip in the runner's image, or on GitHub, put "
            "actions/setup-python before this step. Or set PIP_INDEX_URL to a package index that needs no password."
        )
    command = [python, "-I", "-m", "pip", "install", "--disable-pip-version-check", "--no-user", "--no-compile"]
    return runs([*command, *options], PIP_REQUIRE_VIRTUALENV="false", PIP_ROOT_USER_ACTION="ignore")


def runs(command, **variables):
    return subprocess.run(command, env=os.environ | variables, stdout=subprocess.DEVNULL).returncode == 0


def pip_settings():
    """Return the index that pip would use, and the file of certificate authorities, if it is given one."""
    # pip has no command that prints its default index, and takes half a second to start.
    from pip._internal.configuration import Configuration
    from pip._internal.exceptions import ConfigurationError
    from pip._internal.models.index import PyPI

    configuration = Configuration(isolated=False)
    configuration.load()

    def setting(name):
        for section in (":env:", "install", "global"):
            try:
                return configuration.get_value(f"{section}.{name}")
            except ConfigurationError:
                continue
        return None

    if setting("no-index"):
        raise LookupError
    return setting("index-url") or PyPI.simple_url, setting("cert")


def settings_without_pip():
    """Return the same from variables alone. Only pip knows the default index, so one must be named."""
    return os.environ.get("PIP_INDEX_URL") or os.environ["UV_DEFAULT_INDEX"], os.environ.get("PIP_CERT") or None


def fetch_uv(index, authority, file):
    """Write the pinned uv program for this machine to `file`, and return that."""
    pinned = (CHECKOUT / "scripts/installer.txt").read_text()
    version = re.match(r"uv==(\S+)", pinned)[1]
    system = "macosx" if sys.platform == "darwin" else "musllinux" if ON_MUSL else "manylinux"
    wheel_name = rf'uv-{re.escape(version)}-py3-none-[^"/#]*{system}[\d_]*_{platform.machine()}[^"/#]*\.whl'
    context = ssl.create_default_context(cafile=authority)
    # A folder can be an index too.
    listing = f"{index.rstrip('/')}/uv/{'index.html' if index.startswith('file:') else ''}"
    with urlopen(listing, timeout=TIMEOUT_SECONDS, context=context) as page:
        links = re.findall(rf'href="((?:[^"]*/)?{wheel_name})', page.read().decode())
    with urlopen(urljoin(page.url, html.unescape(links[0])), timeout=TIMEOUT_SECONDS, context=context) as reply:
        wheel = reply.read()
    if f"--hash=sha256:{hashlib.sha256(wheel).hexdigest()}" not in pinned:
        raise ValueError
    file.write_bytes(zipfile.ZipFile(io.BytesIO(wheel)).read(f"uv-{version}.data/scripts/uv"))
    file.chmod(0o755)
    return file


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
