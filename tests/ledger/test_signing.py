"""Keys as people paste them, KMS, timestamps, and real cosign."""

import base64
import hashlib
import json
import os
import subprocess

import pytest
from botocore.config import Config

from gate.app.signing import signing_key
from gate.ledger import kms as kms_module
from gate.ledger import timestamp as timestamp_module
from gate.ledger.audit import audit
from gate.ledger.bundle import MOST_SUBJECTS, seal
from gate.ledger.errors import LedgerError, UnreachableLedgerError
from gate.ledger.keys import pem_text, public_key, public_keys
from gate.ledger.timestamp import timestamp
from gate.model.errors import GateError
from gate.model.record import Planned
from tests.simulators.relay import TOKEN, Answer
from tests.simulators.signers import Authority, Kms, kms_error
from tests.support.lab import NOWHERE, TOOLS, offline_environment
from tests.support.records import NEXT, OURS, THEIRS, Files, chained, compact, edited, entry, record

KEY_ID = "1234abcd-12ab-34cd-56ef-1234567890ab"
ARN = f"arn:aws:kms:eu-west-2:123456789012:key/{KEY_ID}"
PASTED = {
    "CRLF": lambda pem: pem.replace("\n", "\r\n"),
    "BOM": lambda pem: "\ufeff" + pem,
    "indented, with trailing spaces": lambda pem: "  " + pem.replace("\n", " \n  "),
    "one line": lambda pem: pem.replace("\n", " "),
    "escaped line ends": lambda pem: pem.replace("\n", "\\n"),
}


def openssl(*arguments, given=None):
    return subprocess.run(["openssl", *arguments], input=given, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("paste", PASTED.values(), ids=PASTED)
def test_pasted_keys(paste):
    assert signing_key(paste(OURS.private)).public == public_key(paste(OURS.pem), "it") == OURS.public


@pytest.mark.parametrize("options", [["-A"], []], ids=["one line", "wrapped"])
def test_a_key_file_in_base64(options):
    assert signing_key(openssl("base64", *options, given=OURS.private)).public == OURS.public


@pytest.mark.parametrize("setting", ["key.pem", "/builds/acme/infra.tmp/GATE_SIGNING_KEY"])
def test_a_files_name_in_place_of_the_key(setting):
    with pytest.raises(GateError, match="holds a file's name"):
        signing_key(setting)


def test_a_key_from_openssl_ecparam_and_a_compressed_public_half():
    pem = openssl("ecparam", "-genkey", "-name", "prime256v1")
    assert "EC PARAMETERS" in pem
    public = openssl("ec", "-pubout", "-conv_form", "compressed", given=pem)
    assert signing_key(pem).public == public_key(public, "it")


def test_a_file_of_several_public_keys_from_powershell():
    assert public_keys(pem_text((OURS.pem + NEXT.pem).encode("utf-16")), "it") == [OURS.public, NEXT.public]


@pytest.mark.parametrize(
    "make",
    [
        lambda: OURS.pem,
        lambda: OURS.private[:100] + OURS.private[104:],
        lambda: OURS.private + NEXT.private,
        lambda: openssl("base64", "-A", given=OURS.pem),
        lambda: "ключ",
        lambda: openssl("genpkey", "-algorithm", "ed25519"),
        lambda: openssl("ecparam", "-genkey", "-name", "secp384r1"),
        lambda: openssl("pkey", "-aes256", "-passout", "pass:secret", given=OURS.private),
    ],
)
def test_what_is_no_signing_key_is_refused_and_not_quoted(make):
    setting = make()
    with pytest.raises(GateError, match="not an unencrypted P-256 private key") as refusal:
        signing_key(setting)
    assert not any(line in str(refusal.value) for line in setting.splitlines())


@pytest.fixture
def kms(tmp_path, monkeypatch):
    monkeypatch.setattr("botocore.endpoint.time.sleep", lambda seconds: None)
    monkeypatch.setattr(kms_module, "CONFIG", kms_module.CONFIG.merge(Config(read_timeout=0.3)))
    with Kms(OURS.key) as server:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            monkeypatch.delenv(name)
        for name, value in offline_environment(tmp_path, server.url).items():
            monkeypatch.setenv(name, value)
        yield server
    signing_key.cache_clear()


@pytest.mark.parametrize("slashes", ["//", "///"])
@pytest.mark.parametrize("key", [KEY_ID, f"mrk-{'a1' * 16}", "alias/drift-gate/ledger", ARN])
def test_kms_signs_a_record_of_any_size(kms, slashes, key):
    sealed = seal(record(0, items=(entry(),) * 50), signing_key(f"awskms:{slashes}{key}"))
    assert len(sealed.data) > 4096
    assert (sealed.flaw(), sealed.record.public_key) == (None, OURS.public)
    assert [json.loads(call.body)["KeyId"] for call in kms.calls] == [key, key]
    assert f"/{'eu-west-2' if key == ARN else 'us-east-1'}/kms/" in kms.calls[1].headers["Authorization"]


@pytest.mark.parametrize("action", ["GetPublicKey", "Sign"])
@pytest.mark.parametrize(
    ("fault", "outage"),
    [
        (kms_error("KMSInternalException", 500), True),
        (kms_error("ThrottlingException"), True),
        (Answer(429), True),
        ("hang", True),
        ("drop after", True),
        ("garbage", True),
        (Answer(200, {}, b"[]"), True),
        (Answer(200, {}, b'{"PublicKey": 1, "Signature": 1}'), True),
        (Answer(403), False),
        (kms_error("AccessDeniedException"), False),
        (kms_error("DisabledException"), False),
    ],
)
def test_kms_faults(kms, action, fault, outage):
    kms.fault = lambda call: fault if call.headers["X-Amz-Target"].endswith(action) else None
    with pytest.raises(LedgerError, match=f"kms:{action} on the key") as error:
        signing_key(f"awskms://{ARN}").sign(b"data")
    assert isinstance(error.value, UnreachableLedgerError) == outage
    assert len(kms.calls) <= 4
    assert TOKEN not in str(error.value)


def test_kms_is_tried_again(kms):
    kms.fault = lambda call: kms_error("ThrottlingException") if len(kms.calls) % 2 else None
    assert seal(record(0), signing_key(f"awskms://{ARN}")).has_valid_signature()


def test_a_kms_signature_by_another_key_is_not_used(kms):
    key, kms.key = signing_key("awskms://alias/gate"), THEIRS.key
    with pytest.raises(LedgerError, match="does not verify"):
        key.sign(b"data")


@pytest.mark.parametrize("setting", ["awskms://", "awskms:alias/gate", "awskms://localhost:4566/alias/gate"])
def test_what_names_no_kms_key(kms, setting):
    with pytest.raises(LedgerError, match="names no KMS key"):
        signing_key(setting)


def test_a_kmssigning_key_another_sort(kms):
    kms.spec = "RSA_2048"
    with pytest.raises(LedgerError, match="--key-spec ECC_NIST_P256"):
        signing_key("awskms://alias/gate")


@pytest.mark.parametrize("unset", [["AWS_DEFAULT_REGION"], ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"]])
def test_kms_without_a_region_or_credentials_is_no_outage(kms, monkeypatch, unset):
    for name in unset:
        monkeypatch.delenv(name)
    with pytest.raises(LedgerError, match="needs AWS credentials and a region") as error:
        signing_key("awskms://alias/gate")
    assert not isinstance(error.value, UnreachableLedgerError)


@pytest.fixture
def authority(tmp_path, monkeypatch):
    monkeypatch.setattr("gate.ledger.timestamp.time.sleep", lambda seconds: None)
    with Authority(tmp_path / "authority") as server:
        server.stamp = lambda signature: timestamp(server.url, signature)
        yield server


def test_openssl_accepts_a_stored_timestamp(authority, tmp_path):
    sealed = seal(record(0), OURS.signer, authority.stamp)
    (tmp_path / "reply").write_bytes(sealed.timestamps[0])
    (tmp_path / "signature").write_bytes(sealed.signature)
    files = ["-in", tmp_path / "reply", "-data", tmp_path / "signature", "-CAfile", authority.root]
    assert "Verification: OK" in openssl("ts", "-verify", *files)


@pytest.mark.parametrize(
    ("fault", "outage", "calls"),
    [
        (500, True, 3),
        (429, True, 3),
        ("hang", True, 3),
        ("drop after", True, 3),
        (Answer(200, {"Content-Length": 900}, b"0"), True, 3),
        ("garbage", True, 1),
        (Answer(200), True, 1),
        (Answer(200, {}, b"0" * 3_000_000), True, 1),
        (403, False, 1),
        (Answer(302, {"Location": "/elsewhere"}), False, 1),
    ],
)
def test_faults_of_the_authority(authority, monkeypatch, fault, outage, calls):
    monkeypatch.setattr(timestamp_module, "TIMEOUT_SECONDS", 0.2 if fault == "hang" else 10)
    authority.fault = lambda call: fault
    with pytest.raises(LedgerError, match=r"the timestamp authority 127\.0\.0\.1") as error:
        timestamp(authority.url.replace("//", f"//user:{TOKEN}@") + f"/?key={TOKEN}", b"signature")
    assert (isinstance(error.value, UnreachableLedgerError), len(authority.calls)) == (outage, calls)
    assert TOKEN not in str(error.value)


@pytest.mark.parametrize("url", [NOWHERE, "http://[", "http://"])
def test_an_address_with_no_authority(authority, url):
    with pytest.raises(LedgerError, match="timestamp"):
        timestamp(url, b"signature")


def test_an_authority_that_rejects_the_request(authority):
    authority.digests = "sha256"
    with pytest.raises(LedgerError, match="did not answer with a timestamp"):
        authority.stamp(b"signature")


@pytest.mark.parametrize("earlier", [b"signature", b"another"], ids=["old nonce", "other imprint"])
def test_a_replayed_timestamp_is_refused(authority, earlier):
    reply = authority.stamp(earlier)
    authority.fault = lambda call: Answer(200, {}, reply)
    with pytest.raises(LedgerError, match="for this request"):
        authority.stamp(b"signature")


def with_timestamp(sealed, reply):
    return sealed.data.replace(base64.b64encode(sealed.timestamps[0]), base64.b64encode(reply))


def test_an_audit_checks_timestamps(authority, tmp_path):
    first, last = chained([record(0, "init"), record(1)], timestamper=authority.stamp)
    root, reply = authority.root.read_bytes(), last.timestamps[0]

    def faults(data, roots=None):
        return [(one.kind, one.number) for one in audit(Files([first.data, data]), timestamp_roots=roots).faults]

    assert faults(last.data, root) == []
    assert faults(with_timestamp(last, first.timestamps[0])) == [("bad timestamp", 1)]
    assert faults(with_timestamp(last, reply[:-40])) == [("bad timestamp", 1)]
    assert faults(with_timestamp(last, reply[:-1] + bytes([reply[-1] ^ 1])), root) == [("bad timestamp", 1)]
    with Authority(tmp_path / "another") as another:
        assert faults(last.data, another.root.read_bytes()) == [("bad timestamp", 0), ("bad timestamp", 1)]


def test_a_long_audit_on_several_cores_finds_what_one_core_finds(authority, monkeypatch):
    sealed = chained([record(0, "init"), *map(record, range(1, 20))], timestamper=authority.stamp)
    reply = sealed[-1].timestamps[0]
    forged = with_timestamp(sealed[-1], reply[:-1] + bytes([reply[-1] ^ 1]))
    store = Files([*(one.data for one in sealed[:-1]), forged])
    del store.files[7]
    alone = audit(store, timestamp_roots=authority.root.read_bytes())
    monkeypatch.setattr("gate.ledger.audit.MANY", 0)
    monkeypatch.setattr("gate.ledger.audit._BATCH", 1)
    assert [(one.kind, one.number) for one in alone.faults] == [("removed", 7), ("bad timestamp", 19)]
    assert audit(store, timestamp_roots=authority.root.read_bytes()) == alone


def test_no_damage_to_a_timestamp_stops_an_audit(authority):
    [sealed] = chained([record(0, "init")], timestamper=authority.stamp)
    reply, root = sealed.timestamps[0], authority.root.read_bytes()
    for at in range(0, len(reply), 3):
        data = with_timestamp(sealed, reply[:at] + bytes([reply[at] ^ 0x81]) + reply[at + 1 :])
        assert [one.number for one in audit(Files([data], sealed.head), timestamp_roots=root).faults] == [0]


def test_the_policy_turns_timestamps_on(here, kms, authority, monkeypatch):
    here.write(".gate/policy.yml", f"version: 1\nledger: {{store: ledger, timestamp_url: '{authority.url}'}}")
    assert here.gate("ledger", "init").exit == 0
    first = here.gate("log", "--format=json").report["records"][0]["id"]
    keyless = here.gate("ledger", "correct", first, "--reason=Why not.")
    assert (keyless.exit, "no signature to timestamp" in keyless.stderr) == (2, True)

    monkeypatch.setenv("GATE_SIGNING_KEY", f"awskms:///{ARN}")
    assert here.gate("ledger", "correct", first, "--reason=Why not.").exit == 0
    authority.fault = lambda call: 500
    failed = here.gate("ledger", "correct", first, "--reason=Why not.")
    assert (failed.exit, "HTTP 500" in failed.stderr) == (2, True)
    found = here.gate("ledger", "verify", f"--timestamp-root={authority.root}")
    assert (found.exit, "on 1 of 2 records, checked against the root" in found.stdout) == (0, True)


PLAN, COMMIT = b'{"format_version": "1.2"}', "c0" * 20


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def decision(stacks=1):
    planned = tuple(Planned(name=f"envs/{one}", plan_digest=sha256(b"%d" % one)) for one in range(stacks))
    files = {f"envs/{one}/plan.json": sha256(PLAN + b" " * one) for one in range(stacks)}
    return record(1, repository="acme/infra", commit=COMMIT, stacks=planned, files=files, items=(entry(),))


@pytest.fixture
def cosign(tmp_path):
    def accepts(data, *arguments, key=OURS):
        for name, content in (("record.json", data), ("key.pem", key.pem.encode()), ("plan.json", PLAN)):
            (tmp_path / name).write_bytes(content)
        command = ["verify-blob-attestation", "--key=key.pem", "--bundle=record.json", "--insecure-ignore-tlog"]
        # Any attempt to go online ends at a closed port.
        offline = {"HOME": str(tmp_path), "HTTPS_PROXY": NOWHERE, "HTTP_PROXY": NOWHERE}
        ran = subprocess.run(
            [TOOLS / "bin/cosign", *command, *arguments], cwd=tmp_path, env=offline, capture_output=True, timeout=60
        )
        return ran.returncode == 0

    return accepts


@pytest.mark.tools
def test_cosign_verifies_each_subject_and_nothing_else(cosign):
    sealed = seal(decision(), OURS.signer)
    assert cosign(sealed.data, "plan.json")
    assert cosign(sealed.data, "--digestAlg=sha256", f"--digest={sealed.record.stacks[0].plan_digest}")
    assert cosign(sealed.data, "--digestAlg=sha256", f"--digest={sha256(sealed.record.id.encode())}")
    assert cosign(sealed.data, "--digestAlg=gitCommit", f"--digest={COMMIT}")
    assert not cosign(sealed.data, "key.pem")
    assert not cosign(sealed.data, "plan.json", key=THEIRS)
    assert not cosign(edited(sealed.data, outcome="block"), "plan.json")
    assert not cosign(seal(decision(), None).data, "plan.json")


@pytest.mark.tools
def test_cosign_verifies_what_kms_signed_and_an_authority_timestamped(cosign, kms, authority, tmp_path):
    sealed = seal(decision(), signing_key(f"awskms://{ARN}"), authority.stamp)
    (tmp_path / "root.json").write_bytes(compact(authority.trusted_root()))
    timestamped = ["--use-signed-timestamps", "--trusted-root=root.json", "plan.json"]
    assert cosign(sealed.data, "plan.json")
    assert cosign(sealed.data, *timestamped)
    assert not cosign(with_timestamp(sealed, authority.stamp(b"another")), *timestamped)


@pytest.mark.tools
def test_cosign_verifies_a_record_of_more_stacks_than_it_takes_subjects(cosign, monkeypatch):
    last_stack = ["--digestAlg=sha256", f"--digest={sha256(b'599')}"]
    sealed = seal(decision(600), OURS.signer)
    assert cosign(sealed.data, "plan.json")
    assert cosign(sealed.data, *last_stack)
    monkeypatch.setattr("gate.ledger.bundle.MOST_SUBJECTS", MOST_SUBJECTS + 1)
    assert not cosign(seal(decision(600), OURS.signer).data, *last_stack)
