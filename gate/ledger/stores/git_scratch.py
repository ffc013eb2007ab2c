"""A private, temporary, bare repository, which holds only the objects that were asked for."""

import io
import re
import shutil
import tempfile
import time
import weakref
from collections.abc import Collection, Mapping, Sequence

from gate.ledger.errors import LedgerError, UnreachableLedgerError
from gate.ledger.stores.git_command import Ran, run_git
from gate.ledger.stores.git_remote import Remote

# Filters for a fetch: an object without what it points at, and with all of it. A server may allow no other depth.
ALONE, WHOLE = "tree:0", "blob:limit=1g"
_LONG = 15
_SETTINGS = (
    "core.hooksPath=/dev/null",
    "gc.auto=0",
    "maintenance.auto=false",
    "protocol.version=2",
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=60",
    "push.pushOption=",
    "push.negotiate=false",
)
# Only a fetch is told of the promisor, so no other command goes to the network for an object that is not here.
_PARTIAL = ("-c", "remote.ledger.promisor=true", "-c", f"remote.ledger.partialCloneFilter={ALONE}")
_HELPER = """!f() { printf 'username=%s\\npassword=%s\\n' "$LEDGER_USER" "$LEDGER_PASSWORD"; }; f"""
_TREE_ENTRY = re.compile(rb"([0-7]+) ([^\0]+)\0(.{20})", re.DOTALL)
_DENIED = re.compile(
    rb"error: (?:401|403|404)|Authentication failed|could not read (?:Username|Password)|Permission denied"
    rb"|Permission to .* denied|[Rr]epository (?:'.*' )?not found|not appear to be a git repository"
    rb"|Host key verification|not allowed to|marked as read only|dubious ownership"
)
_UNTRUSTED = re.compile(rb"SSL certificate|certificate verif|certificate subject name")
_DECLINED = re.compile(rb"\[remote rejected\] \(.*(?:declined|protected|den[iy]|permission|prohibited|checked out)")


class DeclinedError(LedgerError):
    """The server took the push, and a rule of its own turned it down."""


class Scratch:
    """A temporary bare repository that fetches from the ledger's remote and pushes to it."""

    def __init__(self, remote: Remote, environ: Mapping[str, str]) -> None:
        self._remote, self._environ = remote, dict(environ)
        try:
            folder = tempfile.mkdtemp(prefix="gate-ledger-")
        except OSError as error:
            raise LedgerError(f"cannot make a temporary folder: {error.strerror}. Check TMPDIR.") from None
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        settings = [*_SETTINGS, f"remote.ledger.url={remote.url}"]
        # GitLab's runner gives its server's authority only to the job's own checkout.
        if (authority := environ.get("CI_SERVER_TLS_CA_FILE")) and (gitlab := environ.get("CI_SERVER_URL")):
            settings.append(f"http.{gitlab}.sslCAInfo={authority}")
        if remote.login:
            # Unlike a header, a helper for one server is not asked after a redirect to another.
            server = "/".join(remote.url.split("/")[:3])
            if remote.login[1]:
                # The user's own helpers must not save a token, but may know the password for a bare user name.
                # Signing in before being asked saves a request, and git 2.56 stalls on a 429 that follows a 401.
                settings += ["credential.helper=", "http.proactiveAuth=basic"]
            settings.append(f"credential.{server}.helper={_HELPER}")
            self._environ["LEDGER_USER"], self._environ["LEDGER_PASSWORD"] = remote.login
        self._options = [f"--git-dir={folder}", *(part for setting in settings for part in ("-c", setting))]
        self.local("init", "--bare", "--quiet", "--template=", "--object-format=sha1")

    def local(self, *arguments: str, stdin: bytes = b"") -> bytes:
        """Run a git command that needs no network, and return its output."""
        ran = self._run(arguments, stdin, _LONG)
        if ran.returncode:
            raise LedgerError(
                f"`git {arguments[0]}` failed in a temporary copy of the ledger {self._remote}. It needs git 2.30 or "
                "later, and free space in TMPDIR."
            )
        return ran.stdout

    def refs(self, *names: str) -> list[str | None]:
        """Ask the remote for the commit of each ref. None stands for a ref that it does not have."""
        ran = run_git([*self._options, "ls-remote", "ledger", *names], self._environ, GIT_TRACE_PACKET="1")
        # git takes a proxy's web page for a repository with no refs. Only a git server answers in packets.
        ran.returncode = ran.returncode or b"packet:" not in ran.stderr
        listed = self._answer(ran, "read").decode(errors="replace")
        found = {name: id for id, name in re.findall(r"^([0-9a-f]+)\t(.*)$", listed, re.MULTILINE)}
        return [found.get(name) for name in names]

    def fetch(self, ids: Collection[str], *options: str, long: bool = False) -> None:
        """Fetch these objects from the remote. `long` allows it more time."""
        command = [*_PARTIAL, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no"]
        self._answer(self._run([*command, *options, "--stdin", "ledger"], _lines(ids), _LONG if long else 1), "read")

    def need(self, ids: Collection[str], filter: str) -> None:
        """Fetch those of the objects that are not here yet."""
        listed = self.local("cat-file", "--batch-check", stdin=_lines(ids)).decode()
        if absent := re.findall(r"^(\w+) missing$", listed, re.MULTILINE):
            self.fetch(absent, f"--filter={filter}", long=len(absent) > 2)

    def objects(self, ids: Collection[str], filter: str) -> dict[str, bytes]:
        """Return the contents of these objects by id, and fetch those that are not here yet."""
        found = self._held(ids)
        if absent := set(ids) - found.keys():
            self.fetch(absent, f"--filter={filter}")
            found |= self._held(absent)
        if set(ids) - found.keys():
            raise UnreachableLedgerError(f"the ledger {self._remote} sent less than was asked for. Run the job again.")
        return found

    def descends(self, commit: str, ancestor: str) -> bool:
        """Return whether the history fetched so far shows that `commit` is `ancestor` or descends from it."""
        return self._run(["merge-base", "--is-ancestor", ancestor, commit], patience=_LONG).returncode == 0

    def commit(self, parent: str | None, message: str, files: Mapping[str, bytes]) -> str:
        """Make a local commit that writes these files on top of `parent`, and return its id.

        It uses fast-import, which needs no index and no identity, and opens only the trees that it changes.
        """
        script = b"commit refs/draft\nmark :1\ncommitter Drift Gate <drift-gate@invalid> %d +0000\n" % time.time()
        script += _data(f"{message}\n".encode()) + (f"from {parent}\n".encode() if parent else b"")
        script += b"".join(f"M 100644 inline {path}\n".encode() + _data(data) for path, data in files.items())
        return (
            self.local("fast-import", "--quiet", stdin=script + b"\nget-mark :1\nreset refs/draft\n").decode().strip()
        )

    def push(self, commit: str, refs: Sequence[str]) -> None:
        """Fast-forward all of the refs to the commit, or raise."""
        options = ["--porcelain", "--signed=no", "--no-follow-tags", "--recurse-submodules=no"]
        if len(refs) > 1:
            options.append("--atomic")
        ran = self._run(["push", *options, "ledger", *(f"{commit}:{ref}" for ref in refs)])
        if ran.returncode and (_DECLINED.search(ran.stdout) or b"does not support --atomic" in ran.stderr):
            raise DeclinedError(
                f"the server declined a push to the ledger {self._remote}. Let the gate's token push to that branch "
                "directly: its rules must not ask for a pull request, a status check or signed commits."
            )
        self._answer(ran, "write")

    def _held(self, ids: Collection[str]) -> dict[str, bytes]:
        output, found = io.BytesIO(self.local("cat-file", "--batch", stdin=_lines(ids))), {}
        while header := output.readline().split():
            if header[-1] != b"missing":
                found[header[0].decode()] = output.read(int(header[-1]))
                output.read(1)
        return found

    def _run(self, arguments: Sequence[str], stdin: bytes = b"", patience: int = 1) -> Ran:
        return run_git([*self._options, *arguments], self._environ, stdin, patience)

    def _answer(self, ran: Ran, verb: str) -> bytes:
        """Return a command's output, or raise if it failed.

        What a server says can quote the request, so only the status is passed on.
        """
        if ran.returncode == 0:
            return ran.stdout
        status = re.search(rb"(?:returned error: |HTTP )([0-9]{3})\b", ran.stderr)
        why = f" (HTTP {status[1].decode()})" if status else " (timed out)" if b"timed out" in ran.stderr else ""
        if _UNTRUSTED.search(ran.stderr):
            raise LedgerError(
                f"cannot {verb} the ledger {self._remote}: git does not trust the server's certificate. If a private "
                "authority signed it, set GIT_SSL_CAINFO to a PEM file that holds that authority's certificate."
            )
        if _DENIED.search(ran.stderr):
            raise LedgerError(
                f"cannot {verb} the ledger {self._remote}: access was denied, or there is no such repository{why}. "
                "GITHUB_TOKEN needs `contents: write`, and GITLAB_TOKEN `write_repository`. For another repository on "
                "the same server, set GATE_LEDGER_TOKEN."
            )
        raise UnreachableLedgerError(
            f"cannot {verb} the ledger {self._remote}: git got no usable answer{why}. Run the job again, or try "
            "`git ls-remote` on that URL to see more."
        )


def entries(tree: bytes, *, folders: bool) -> dict[str, str]:
    """Return the ids of a tree's folders, or else of its plain files, by name."""
    kind = b"40" if folders else b"10"
    listed = _TREE_ENTRY.findall(tree)
    return {name.decode(errors="replace"): id.hex() for mode, name, id in listed if mode.startswith(kind)}


def _lines(ids: Collection[str]) -> bytes:
    return "".join(f"{id}\n" for id in ids).encode()


def _data(data: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(data), data)
