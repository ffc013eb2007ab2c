"""Times `gate ledger verify` and `gate log` on a large signed ledger: python benchmarks/ledger.py [RECORDS]

Each pull request leaves two decisions, an apply and an outcome, of three items each. The real chain writes them, so
the checkpoints are real too. Every command runs as a process of its own, with a policy file.
"""

import hashlib
import json
import random
import shlex
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from msgspec.structs import replace
from timing import CHECKOUT, Run, machine, print_table, run
from ulid import ULID

from gate.ledger.chain import Chain
from gate.ledger.keys import pem_key
from gate.ledger.stores.interface import RECORDS_PER_FOLDER, record_path
from gate.model.record import Approver, Entry, Planned, Provenance, Record, Value, Versioned
from gate.model.report import Attribution

START = datetime(2023, 1, 1, tzinfo=UTC)
QUERIES = [
    [],
    ["--resource", "module.service_7.aws_security_group.web_3"],
    ["--resource", "module.service_7.aws_security_group.web_3", "--format", "json"],
    ["--resource", "*.service_7.*", "--format", "csv"],
    ["--resource", "sg-none"],
    ["--rule", "security-drift"],
    ["--principal", "*/operator-3"],
    ["--approver", "reviewer-5", "--since", "2023-01-01", "--until", "2023-01-31"],
    ["--pr", "17"],
    ["--kind", "emergency"],
    ["--open"],
]


class UnsyncedFolder:
    """As much of a store as one writer needs. Filling the ledger is not what is measured."""

    def __init__(self, folder: Path) -> None:
        self.name, self.newest, self._data = str(folder), -1, b""

    def start(self, first: bytes) -> None:
        self.append(0, first)

    def last(self) -> int:
        return self.newest

    def read(self, first: int, last: int) -> Iterator[bytes]:
        yield self._data

    def append(self, number: int, data: bytes) -> bool:
        file = Path(self.name, record_path(number))
        if number % RECORDS_PER_FOLDER == 0:
            file.parent.mkdir(parents=True)
        file.write_bytes(data)
        self.newest, self._data = number, data
        return True


def digest(seed: object) -> str:
    return hashlib.sha256(repr(seed).encode()).hexdigest()


def made(kind: str, outcome: str, at: datetime, **fields: object) -> Record:
    url = f"https://github.com/acme/infra/actions/runs/{int(at.timestamp())}"
    job = Provenance(forge="github", workflow="drift-gate.yml", name="decide", url=url, default_branch_code=True)
    id = str(ULID.from_datetime(at))
    return Record(id=id, kind=kind, time=at, gate_version="0.1.0", job=job, outcome=outcome, **fields)


def pull_request(number: int, chance: random.Random) -> Iterator[Record]:
    at, service = START + timedelta(hours=number), chance.randrange(200)
    stack, rules = f"envs/prod/team-{service % 20}", (Versioned("security-drift", digest(0)[:12]),)
    who = f"arn:aws:sts::123456789012:assumed-role/admin/operator-{chance.randrange(30)}"
    evidence = Attribution("attributed", who, digest(number)[:36], at, None, "person", "AuthorizeSecurityGroupIngress")
    value = Value(
        path="ingress", summary="opens 22/tcp to 0.0.0.0/0", live=["22/tcp from 0.0.0.0/0"], evidence=evidence
    )
    changes = [
        Entry(
            stack=stack,
            resource=f"module.service_{service}.aws_security_group.web_{group}",
            type="aws_security_group",
            kind="change",
            digest=digest((number, group)),
            cloud_ids=(f"sg-{digest((service, group))[:17]}",),
            rules=rules,
            action="update",
            escalated_to=("security",),
            outcome="needs_approval",
        )
        for group in chance.sample(range(10), 2)
    ]
    drift = replace(changes[0], kind="drift", id=digest(number)[:12], severity="critical", summary=value.summary)
    items = [replace(drift, values=(value,), evidence=evidence, options=("revert", "codify", "accept")), *changes]
    approvers = (Approver(login=f"reviewer-{chance.randrange(40)}", time=at, reason="The incident is over."),)

    def step(minutes: int, kind: str, outcome: str, each: str, refers_to: str | None = None, **item: object) -> Record:
        return made(
            kind,
            outcome,
            at + timedelta(minutes=minutes),
            account="github-actions[bot]",
            repository="acme/infra",
            pull_request=number,
            commit=digest(number)[:40],
            stacks=(Planned(name=stack, plan_digest=digest((number, kind))),),
            files={"plan.json": digest((number, minutes))},
            items=tuple(replace(one, outcome=each, **item) for one in items),
            refers_to=refers_to,
        )

    yield step(0, "decision", "needs_approval", "needs_approval")
    yield (decision := step(10, "decision", "pass", "approved", approvers=approvers))
    yield (apply := step(20, "apply", "intended", "covered", approvers=approvers, basis=decision.id))
    if number % 500:
        yield step(30, "outcome", "reconciled", "cleared", apply.id)


def fill(folder: Path, private: str, records: int) -> None:
    store = UnsyncedFolder(folder)
    chain, chance = Chain(store, pem_key(private)), random.Random(1)
    chain.start(made("init", "started", START))
    for number in range(1, records):
        for record in pull_request(number, chance):
            if store.newest + 1 >= records:
                return
            chain.append(record)


def gate(root: Path, *arguments: str) -> Run:
    """With compiled modules, as an installed gate has."""
    variables = {"PYTHONPATH": CHECKOUT, "PYTHONPYCACHEPREFIX": root / "compiled", "XDG_CACHE_HOME": root / "cache"}
    return run([sys.executable, "-m", "gate", *arguments], cwd=root, **variables)


def megabytes(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) // 10**6


def main(records: int) -> None:
    key, pem = ec.generate_private_key(ec.SECP256R1()), serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()).decode()
    public = key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo).decode()
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        (root / ".gate").mkdir()
        (root / ".gate/policy.yml").write_text(f"version: 1\nledger: {{store: ledger, keys: [{json.dumps(public)}]}}\n")
        # In another process, or each command's peak memory would start at this one's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(fill, root / "ledger", private, records).result()
        gate(root, "policy", "validate")
        rows = [("Command", "Time", "Slowest run", "Peak memory", "Lines")]
        whole = [["ledger", "verify"], ["log", "--rebuild"]]
        for command in (*whole, *(["log", *query] for query in QUERIES)):
            runs = sorted(gate(root, *command) for _ in range(1 if command in whole else 3))
            median = runs[len(runs) // 2]
            times = f"{median.seconds:.2f} s", f"{runs[-1].seconds:.2f} s"
            sizes = f"{median.megabytes:.0f} MB", f"{len(median.output.splitlines()):,}"
            rows.append((f"`gate {shlex.join(command)}`", *times, *sizes))
        print_table(*rows)
        sizes = f"ledger {megabytes(root / 'ledger')} MB, index {megabytes(root / 'cache')} MB"
        print(f"\n{records:,} records: {sizes}. {machine()}.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
