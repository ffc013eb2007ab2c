"""Writing the folder, and verifying it."""

import hashlib
import re
import shutil
from html import unescape

import msgspec
import pytest

from gate.ledger.bundle import statement_in
from gate.ledger.manifest import seal_folder
from gate.model.audit import Manifest
from gate.model.errors import GateError
from tests.support.lab import offline_environment
from tests.support.pipelines import shell
from tests.support.plans import ROOT
from tests.support.quarter import audit, signing
from tests.support.records import NEXT, OURS, THEIRS, edited
from tests.support.stories import created, existing

SAMPLE = ROOT / "tests/samples/audit-v1"
RECORD = "records/00000000/0000000007.json"


@pytest.fixture
def folder(here):
    """A copy of the sample of format 1."""
    here.write("public.pem", OURS.pem)
    return shutil.copytree(SAMPLE, here.root / "audit")


def verify(here, folder, key="public.pem"):
    return here.gate("audit", "verify", str(folder), f"--key={key}")


def change(file, old, new):
    assert old in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(old, new))


def seal_again(folder, pair, only=("SHA256SUMS", "manifest.json")):
    payload = statement_in((folder / "manifest.json").read_bytes(), ()).payload
    manifest = msgspec.convert(msgspec.json.decode(payload)["predicate"], Manifest)
    files = {file.relative_to(folder).as_posix(): file for file in folder.rglob("*.*") if file.name != "manifest.json"}
    digests = {path: hashlib.sha256(file.read_bytes()).hexdigest() for path, file in files.items()}
    for name, data in seal_folder(manifest, digests, pair and pair.signer).items():
        if name in only:
            (folder / name).write_bytes(data)


def test_a_folder_of_format_1_verifies_and_says_what_was_signed(here, folder):
    (folder / ".DS_Store").write_text("Someone looked at the folder.")
    result = verify(here, folder)
    assert (result.exit, result.stdout[:9]) == (0, "Verified:")
    assert "signed for acme/infra, branch main, 2026-01-01 00:00:00 to 2026-03-31 23:59:59 UTC" in result.stdout


def test_any_file_that_is_edited_or_removed_is_named(here, folder):
    files = [file for file in folder.rglob("*") if file.is_file()]
    assert len(files) > 8
    for file in files:
        data, name = file.read_bytes(), file.relative_to(folder).as_posix()
        file.write_bytes(data + b"\n")
        result = verify(here, folder)
        assert (result.exit, f"edited: {name}" in result.stdout) == (1, True), result.stdout
        file.unlink()
        result = verify(here, folder)
        assert (result.exit, f"removed: {name}" in result.stdout) == (1, True), result.stdout
        file.write_bytes(data)


@pytest.mark.parametrize("name", ["stories/pr-99.html", "records/00000000/0000000099.json", ".hidden/changes.csv"])
def test_an_added_file_is_named(here, folder, name):
    here.write(f"audit/{name}", (folder / RECORD).read_bytes())
    result = verify(here, folder)
    assert (result.exit, f"added: {name}" in result.stdout) == (1, True)


def test_a_link_in_place_of_a_file_is_an_edit(here, folder):
    (folder / "changes.csv").rename("elsewhere.csv")
    (folder / "changes.csv").symlink_to(here.root / "elsewhere.csv")
    assert "edited: changes.csv" in verify(here, folder).stdout


@pytest.mark.parametrize(
    ("pair", "only", "reason"),
    [
        (OURS, ["SHA256SUMS"], "edited: SHA256SUMS is not the list that was signed"),
        (THEIRS, ["SHA256SUMS", "manifest.json"], "none of the given keys signed manifest.json"),
        (None, ["SHA256SUMS", "manifest.json"], "manifest.json has no signature"),
    ],
)
def test_making_the_manifest_again_hides_no_edit(here, folder, pair, only, reason):
    change(folder / "changes.csv", b"not gated: approval needed", b"passed")
    seal_again(folder, pair, only)
    result = verify(here, folder)
    assert (result.exit, reason in result.stdout) == (1, True)


def test_each_record_needs_its_own_signature_whoever_signed_the_folder(here, folder):
    (folder / RECORD).write_bytes(edited((folder / RECORD).read_bytes(), outcome="block"))
    seal_again(folder, OURS)
    assert f"edited: {RECORD}: its signature does not match" in verify(here, folder).stdout
    seal_again(folder, NEXT)
    here.write("next.pem", NEXT.pem)
    assert "another key signed records/" in verify(here, folder, "next.pem").stdout


def test_a_record_cannot_stand_in_for_the_manifest(here, folder):
    shutil.copy(folder / RECORD, folder / "manifest.json")
    result = verify(here, folder)
    assert (result.exit, "is no audit's manifest" in result.stdout) == (1, True)


def test_a_key_from_the_folder_and_a_wrong_path_are_refused(here, folder):
    here.write("audit/key.pem", OURS.pem)
    result = verify(here, folder, "audit/key.pem")
    assert (result.exit, "proves nothing" in result.stderr) == (2, True)
    for path in ("nowhere", "public.pem", "."):
        result = verify(here, path)
        assert (result.exit, "not a folder that gate audit wrote" in result.stderr) == (2, True)


def test_a_folder_that_was_made_without_the_key_says_so_and_does_not_verify(team):
    signing(team).merge(created("a"))
    team.variables = {}
    found = audit(team, "--key=public.pem")
    assert (found.exit, "The folder is not signed" in found.stdout, "Evidence Not signed" in found.text()) == (
        0,
        True,
        True,
    )
    result = verify(team.here, found.path)
    assert (result.exit, "NOT VERIFIED: 1 fault.\n  unsigned: manifest.json" in result.stdout) == (1, True)


@pytest.mark.parametrize("damage", ["edited", "removed", "cut off"])
def test_a_broken_chain_is_on_top_of_the_page_and_fails_the_check(team, damage):
    pull = signing(team).merge(created("a"))
    team.apply(created("a"), existing("a"))
    _, decision, *later = sorted(team.folder.glob("records/*/*"))
    if damage == "edited":
        later[-1].write_bytes(edited(later[-1].read_bytes(), reason="Another reason."))
    else:
        # Without the store's own note of its head, only the comment shows that the newest records are gone.
        for file in (decision, *later, team.folder / "head.json") if damage == "cut off" else (decision,):
            file.unlink()
    found = audit(team)
    assert (found.exit, found.text()[:24], "NOT INTACT" in found.stdout) == (1, "The ledger is NOT INTACT", True)
    outcomes = {"edited": "no outcome", "removed": "confirmed", "cut off": "no apply known"}
    assert found.row(pull)["outcome"] == outcomes[damage]
    result = verify(team.here, found.path)
    assert (result.exit, "ledger: it had" in result.stdout) == (1, True)


def test_a_folder_that_holds_anything_is_left_alone(team, hub):
    team.here.write("old/changes.csv", "last quarter")
    for out in ("old", "old/changes.csv"):
        found = audit(team, out=out)
        assert (found.exit, "is not an empty folder" in found.stderr, hub.requests) == (2, True, [])
    assert (team.here.root / "old/changes.csv").read_text() == "last quarter"
    (team.here.root / "empty").mkdir()
    assert audit(team, out="empty").exit == 0


def test_a_failure_leaves_no_half_of_a_folder(team, monkeypatch):
    def refuse(*arguments):
        raise GateError("KMS refused to sign.")

    signing(team).merge(created("a"))
    monkeypatch.setattr("gate.app.history.audit.folder.seal_folder", refuse)
    found = audit(team)
    assert (found.exit, "KMS refused" in found.stderr, list(found.path.iterdir())) == (2, True, [])


@pytest.mark.tools
def test_the_commands_on_the_pages_pass_with_the_real_cosign_until_something_is_edited(team, tmp_path):
    pull = signing(team).merge(created("a"))
    found = audit(team)

    def commands(page):
        shown = map(unescape, re.findall("<pre>(.*?)</pre>", (found.path / page).read_text()))
        return [command for command in shown if not command.startswith("gate ")]

    def passes(command):
        return shell(command, found.path, offline_environment(tmp_path) | {"HOME": str(tmp_path)}).returncode == 0

    record, read, manifest, files = commands("index.html")
    assert commands(found.row(pull)["story"]) == [record]
    assert [passes(command) for command in (record, read, manifest, files)] == [True] * 4
    [file] = found.path.glob("records/*/*")
    file.write_bytes(edited(file.read_bytes(), outcome="block"))
    assert [passes(command) for command in (record, files)] == [False] * 2
    seal_again(found.path, OURS, ["SHA256SUMS"])
    assert [passes(command) for command in (files, manifest)] == [True, False]
