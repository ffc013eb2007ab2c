"""A place for a ledger in each store, with the means to fill it and to damage it from outside the gate."""

import os
import subprocess
import uuid
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace
from ulid import ULID

from gate.ledger.audit import audit
from gate.ledger.bundle import unseal
from gate.ledger.chain import Chain
from gate.ledger.stores.choose import open_store
from gate.ledger.stores.interface import StoreContents, record_path
from gate.ledger.stores.layout import NOTE, note_for
from gate.model.policy import LedgerSettings
from gate.model.record import Record
from tests.simulators.relay import TOKEN
from tests.support.lab import offline_environment
from tests.support.records import OURS

NOW = datetime(2026, 1, 5, 12, tzinfo=UTC)
BRANCH, MARKER = "refs/heads/ledger", "refs/drift-gate/ledger"


PEM, KEY = OURS.private, OURS.signer


def record(kind="decision", **fields):
    return replace(Record(id=str(ULID()), kind=kind, time=NOW, gate_version="1", outcome="pass"), **fields)


class Listed:
    """A store in a list."""

    name = "a list"

    def __init__(self, files=()):
        self.files, self.asked = list(files), []

    def start(self, first):
        self.files = [first]

    def last(self):
        return len(self.files) - 1

    def read(self, first, last):
        self.asked += range(first, last + 1)
        return iter(self.files[first : last + 1])

    def append(self, number, data):
        free = number == len(self.files)
        self.files += [data] if free else []
        return free

    def survey(self):
        return StoreContents(self.last(), None, ())


def chained(last, key=KEY):
    """The files of a ledger, up to this record."""
    chain = Chain(Listed(), key)
    chain.start(record("init"))
    while chain.store.last() < last:
        chain.append(record())
    return chain.store.files[: last + 1]


def laid_out(files):
    records = {record_path(number): data for number, data in enumerate(files)}
    return records | {NOTE: note_for(len(files) - 1, files[-1])}


def git(folder, *arguments, stdin=None):
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", "-C", str(folder), "-c", "user.name=tester", "-c", "user.email=tester@invalid", *arguments]
    return (
        subprocess.run(command, input=stdin, env=environment, capture_output=True, check=True).stdout.decode().strip()
    )


class Place:
    relay = None

    def store(self, **settings):
        """A fresh runner's."""
        return open_store(self.where, LedgerSettings(**settings), Path(), os.environ)

    def unrelayed(self):
        """The same ledger, by the cheapest way."""
        return self.store()

    def chain(self):
        return Chain(self.store(), KEY)

    def fill(self, last):
        files = chained(last)
        self.change(laid_out(files))
        return files

    def records(self):
        """All of them, once the ledger verifies."""
        store = self.unrelayed()
        verified = audit(store, [KEY.public])
        assert verified.faults == ()
        return [unseal(data).record for data in store.read(0, verified.head.number)]

    def ids(self):
        return [one.id for one in self.records() if one.kind == "decision"]


class Folder(Place):
    def __init__(self, root):
        self.environment, self._root = {}, root
        self.move()

    def move(self):
        """On to a new place, which holds nothing."""
        self.folder = self._root / uuid.uuid4().hex
        self.where = str(self.folder)

    def change(self, files):
        """None removes a file, as thoroughly as the store allows."""
        for path, data in files.items():
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / path).unlink() if data is None else (self.folder / path).write_bytes(data)

    def copy(self, folder):
        subprocess.run(["cp", "-r", self.folder, folder], check=True)


class Branch(Place):
    def __init__(self, root, relay):
        self.relay, self._root = relay, root
        self.environment = {
            "GITHUB_SERVER_URL": relay.url,
            "GITHUB_TOKEN": TOKEN,
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "no_proxy": "*",
        }
        self.move()

    def move(self):
        self.repository = self._root / f"{uuid.uuid4().hex}.git"
        git(self._root, "init", "--bare", "--template=", self.repository)
        with (self.repository / "config").open("a") as config:
            config.write("[uploadpack]\nallowFilter\n[uploadpackfilter.tree]\nmaxDepth = 0\n[receive]\nfsckObjects\n")
        self.url = f"{self.relay.url}/{self.repository.name}"
        self.where = f"git:{self.url}#ledger"

    def unrelayed(self):
        return open_store(f"git:{self.repository}#ledger", LedgerSettings(), Path(), {})

    def git(self, *arguments, stdin=None):
        return git(self.repository, *arguments, stdin=stdin)

    def change(self, files, refs=(BRANCH, MARKER)):
        script = f"commit {BRANCH}\ncommitter tester <tester@invalid> 0 +0000\ndata 0\n".encode()
        script += f"from {BRANCH}^0\n".encode() if self.git("for-each-ref", BRANCH) else b""
        for path, data in files.items():
            written = b"M 100644 inline %b\ndata %d\n%b\n" % (path.encode(), len(data or b""), data or b"")
            script += f"D {path}\n".encode() if data is None else written
        script += b"".join(f"\nreset {ref}\nfrom {BRANCH}\n".encode() for ref in refs[1:])
        self.git("fast-import", "--quiet", stdin=script)

    def copy(self, folder):
        git(self._root, "-c", "core.autocrlf=true", "clone", "--branch=ledger", self.repository, folder)


class Bucket(Place):
    def __init__(self, root, relay, lab):
        self.relay, self.s3 = relay, lab.client("s3")
        aws = {name: value for name, value in offline_environment(root, relay.url).items() if name.startswith("AWS_")}
        self.environment = aws | {"no_proxy": "*"}
        self.move()

    def move(self, lock=True):
        self.bucket = uuid.uuid4().hex
        self.s3.create_bucket(Bucket=self.bucket, ObjectLockEnabledForBucket=lock)
        self.where = f"s3://{self.bucket}/gate/ledger"

    def unrelayed(self):
        store = self.store()
        store._s3 = self.s3
        return store

    def at(self, path):
        return {"Bucket": self.bucket, "Key": f"gate/ledger/{path}"}

    def change(self, files):
        versions = self.s3.list_object_versions(Bucket=self.bucket).get("Versions", ())
        for one in versions:
            if one["Key"].removeprefix("gate/ledger/") in files:
                self.s3.delete_object(Bucket=self.bucket, Key=one["Key"], VersionId=one["VersionId"])
        for path, data in files.items():
            if data is not None:
                self.s3.put_object(**self.at(path), Body=data)

    def copy(self, folder):
        for one in self.s3.list_objects_v2(Bucket=self.bucket, Prefix="gate/ledger/")["Contents"]:
            file = folder / one["Key"].removeprefix("gate/ledger/")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(self.s3.get_object(Bucket=self.bucket, Key=one["Key"])["Body"].read())
