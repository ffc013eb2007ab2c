"""Keys, records and small ledgers."""

import base64
import json
from datetime import UTC, datetime, timedelta
from functools import cache

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from msgspec.structs import replace
from ulid import ULID

from gate.ledger.bundle import seal
from gate.ledger.keys import pem_key
from gate.ledger.stores.interface import StoreContents, record_path
from gate.model.record import Entry, Planned, Provenance, Record

START = datetime(2026, 1, 1, 9, tzinfo=UTC)
TRUSTED_JOB = Provenance(forge="github", workflow="drift-gate.yml", default_branch_code=True)


class Pair:
    def __init__(self, secret):
        self.key = ec.derive_private_key(secret, ec.SECP256R1())
        pem = serialization.Encoding.PEM
        self.private = self.key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        self.private = self.private.decode()
        self.pem = self.key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo).decode()
        self.signer = pem_key(self.private)
        self.public = self.signer.public


OURS, NEXT, THEIRS = Pair(1001), Pair(1002), Pair(1003)


def entry(resource="aws_security_group.web", outcome="approved", **fields):
    return Entry(**{"stack": "envs/prod", "kind": "drift"} | fields, resource=resource, outcome=outcome)


def record(hour, kind="decision", outcome="pass", **fields):
    """The same hour gives the same id."""
    time = START + timedelta(hours=hour)
    id = str(ULID(int(time.timestamp() * 1000).to_bytes(6) + bytes(10)))
    usual = {"id": id, "job": TRUSTED_JOB, "gate_version": "0.1.0"}
    return Record(kind=kind, time=time, outcome=outcome, **usual | fields)


def chained(records, key=OURS, after=None, timestamper=None):
    """A record may come as (record, key), to be signed with another key or none."""
    sealed = []
    for one in records:
        one, pair = one if isinstance(one, tuple) else (one, key)
        if after:
            one = replace(one, number=after.record.number + 1, previous=after.link)
        after = seal(one, pair and pair.signer, timestamper)
        sealed.append(after)
    return sealed


@cache
def decisions(key, count=7):
    stacks = (Planned(name="envs/prod", plan_digest="a" * 64),)
    later = [record(hour, items=(entry(),), stacks=stacks, pull_request=hour) for hour in range(1, count)]
    return tuple(chained([record(0, "init", "started"), *later], key))


def edited(data, **fields):
    """The file with other values in its record, and the signature as it was."""
    bundle = json.loads(data)
    statement = json.loads(base64.b64decode(bundle["dsseEnvelope"]["payload"]))
    statement["predicate"] |= fields
    bundle["dsseEnvelope"]["payload"] = base64.b64encode(json.dumps(statement).encode()).decode()
    return compact(bundle)


def compact(bundle):
    return json.dumps(bundle, separators=(",", ":")).encode() + b"\n"


def write_ledger(folder, sealed):
    for one in sealed:
        file = folder / record_path(one.record.number)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(one.data)


class Files:
    """A store, as far as an audit needs one."""

    name = "files"

    def __init__(self, files, noted=None, faults=()):
        self.files = files if isinstance(files, dict) else dict(enumerate(files))
        self.noted, self.faults = noted, faults

    def read(self, first, last):
        return map(self.files.get, range(first, last + 1))

    def survey(self):
        return StoreContents(max(self.files), self.noted, self.faults)
