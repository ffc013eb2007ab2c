"""Works out which repository and branch `git:...` means, and which login to use for it."""

import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote, urlsplit

from msgspec import Struct

from gate.forge.detect import FORGES
from gate.ledger.errors import LedgerError
from gate.ledger.stores.git_command import run_git
from gate.model.urls import may_hold_credential, without_url_secrets

_FORMS = "Write git:BRANCH for this repository, or git:URL#BRANCH with an https or ssh URL or a path."
_BRANCH = re.compile(r"(?!.*(\.\.|\.lock(/|$)|\.$))\w[\w.+-]*(/\w[\w.+-]*)*", re.ASCII)
_SSH = re.compile(r"ssh://(\w[\w.-]*@)?[\w\[][^@]*|(\w[\w.-]*@)?\w[\w.-]*:(?!:|//)[^@]+")


class Remote(Struct, frozen=True):
    """The repository and the branch that hold a git ledger. Its repr shows no secret."""

    # It holds no password: git puts a URL on its helpers' command lines.
    url: str
    branch: str
    # A user and a password.
    login: tuple[str, str] | None = None

    def __repr__(self) -> str:
        return f"{without_url_secrets(f'git:{self.url}')}#{self.branch}"


def find_remote(where: str, checkout: Path, environ: Mapping[str, str]) -> Remote:
    """Return the remote that `where`, the text after `git:`, names.

    No message quotes that text, since it may hold a password.
    """
    named, _, branch = where.rpartition("#")
    if not _BRANCH.fullmatch(branch):
        raise LedgerError(f"the git ledger names no valid branch. {_FORMS}")
    url = named or _origin(checkout, environ)
    if url.startswith("-") or not url.isprintable():
        raise LedgerError(f"the git ledger's URL is not valid. {_FORMS}")
    if url.startswith(("https://", "http://")):
        url, own = _without_login(url)
        token = _token(url, environ)
        # GitLab's runner leaves its job token in origin's URL, and by default that one cannot push.
        return Remote(url, branch, own if named and own and own[1] else token or own)
    if "?" in url or (not _SSH.fullmatch(url) and may_hold_credential(url.removeprefix("file:"))):
        raise LedgerError(f"the git ledger's URL has a login or a query where the gate takes none. {_FORMS}")
    if url.startswith("file://") or _SSH.fullmatch(url):
        return Remote(url, branch)
    if ":" in url.partition("/")[0]:
        raise LedgerError(f"the git ledger's URL is of a kind that the gate does not use. {_FORMS}")
    return Remote(str((Path(url) if named else checkout / url).resolve()), branch)


def _origin(checkout: Path, environ: Mapping[str, str]) -> str:
    if url := run_git(["-C", str(checkout), "config", "--local", "remote.origin.url"], environ).stdout.strip():
        return url.decode(errors="replace")
    for forge in FORGES.values():
        if repository := environ.get(forge.REPOSITORY):
            return f"{forge.GIT.url(environ)}/{repository}.git"
    raise LedgerError(
        "git:BRANCH means a branch of this checkout's remote `origin`, and there is none. Run the gate in a clone, or "
        "write git:URL#BRANCH."
    )


def _without_login(url: str) -> tuple[str, tuple[str, str] | None]:
    if _server(url) is None or "@" in urlsplit(url).path or "?" in url or "#" in url:
        raise LedgerError(f"the git ledger's URL is not valid. A password in it must be percent-encoded. {_FORMS}")
    parts = urlsplit(url)
    bare = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
    return bare, (unquote(parts.username or ""), unquote(parts.password or "")) if "@" in parts.netloc else None


def _token(url: str, environ: Mapping[str, str]) -> tuple[str, str] | None:
    for forge in FORGES.values():
        token = (environ.get("GATE_LEDGER_TOKEN") or environ.get(forge.TOKEN) or "").strip()
        if token and _server(url) == _server(forge.GIT.url(environ)):
            return forge.GIT.user, token
    return None


def _server(url: str) -> tuple[str, str, int] | None:
    try:
        parts = urlsplit(url)
        port = parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError:
        return None
    return (parts.scheme, parts.hostname, port) if parts.hostname else None
