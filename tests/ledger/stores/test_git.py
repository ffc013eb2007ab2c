import gc
import os
import subprocess
import tempfile

import pytest

from gate.ledger.errors import LedgerError, UnreachableLedgerError
from gate.ledger.stores import git as git_store
from gate.ledger.stores.git_remote import find_remote
from gate.ledger.stores.interface import record_path
from tests.ledger.places import BRANCH, MARKER, chained, git, record
from tests.simulators.relay import TOKEN, Answer, GitServer

on_git = pytest.mark.parametrize("place", ["git"], indirect=True)


def hook(folder, name, script):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)


def written(place, count):
    chain = place.chain()
    return [chain.start(record("init")), *(chain.append(record()) for _ in range(count))]


@on_git
def test_the_branch_is_an_orphan_with_one_commit_a_record(place):
    place.change({"main.tf": b"code"})
    place.git("branch", "-m", "ledger", "main")
    place.git("update-ref", "-d", MARKER)
    place.git("config", "receive.denyNonFastForwards", "true")
    written(place, 2)
    assert place.git("log", "--format=%s", BRANCH).splitlines() == ["Record 2", "Record 1", "Record 0"]
    assert place.git("ls-tree", "--name-only", BRANCH).split() == [".gitattributes", "head.json", "records"]
    assert place.git("rev-parse", MARKER) == place.git("rev-parse", BRANCH)


@on_git
def test_another_branch_is_neither_started_nor_added_to(place):
    place.change({"main.tf": b"code"}, [BRANCH])
    with pytest.raises(LedgerError, match="another branch of that name"):
        place.chain().start(record("init"))
    with pytest.raises(LedgerError, match="there is no ledger"):
        place.chain().append(record())
    assert place.git("rev-list", "--count", "--all") == "1"


@on_git
def test_a_fresh_runner_sees_a_force_push(place):
    head = written(place, 2)[-1].head
    place.git("update-ref", BRANCH, f"{BRANCH}~")
    with pytest.raises(LedgerError, match=f"was rewound or replaced: the ref {MARKER} shows"):
        place.chain().append(record())
    survey = place.store().survey()
    assert (survey.last, survey.noted) == (1, head)
    assert "the branch was rewound" in survey.faults[0]
    place.git("update-ref", BRANCH, MARKER)
    assert len(place.records()) == 3


@on_git
def test_a_deleted_branch_is_not_started_again(place):
    written(place, 0)
    place.git("update-ref", "-d", BRANCH)
    with pytest.raises(LedgerError, match=f"was deleted. Restore it from the ref {MARKER}"):
        place.chain().append(record())
    with pytest.raises(LedgerError, match="what is left of one"):
        place.chain().start(record("init"))


@on_git
def test_a_push_that_is_seen_half_done_is_no_rewind(place, monkeypatch):
    written(place, 1)
    place.git("update-ref", BRANCH, f"{BRANCH}~")
    monkeypatch.setattr(git_store, "_let_pushes_finish", lambda: place.git("update-ref", BRANCH, MARKER))
    assert place.store().last() == 1


@on_git
@pytest.mark.parametrize("marker", ["lags", "is missing"])
def test_the_next_writer_mends_the_marker(place, marker):
    written(place, 1)
    place.change({"README.md": b"The ledger"}, [BRANCH])
    if marker == "is missing":
        place.git("update-ref", "-d", MARKER)
    assert place.chain().append(record()).record.number == 2
    assert place.git("rev-parse", MARKER) == place.git("rev-parse", BRANCH)
    assert len(place.records()) == 3


@on_git
@pytest.mark.parametrize("setting", [("receive.hideRefs", "refs/drift-gate"), ("receive.advertiseAtomic", "false")])
def test_a_server_that_takes_no_marker_still_keeps_a_ledger(place, setting):
    place.git("config", *setting)
    written(place, 1)
    assert len(place.records()) == 2
    assert place.git("for-each-ref", "--format=%(refname)") == BRANCH


@on_git
def test_a_survey_names_commits_that_changed_or_removed_records(place):
    files = place.fill(3)
    place.change({record_path(1): chained(1)[1], record_path(2): None})
    edit = place.git("rev-parse", BRANCH)[:12]
    place.change({record_path(1): files[1], record_path(2): files[2]})
    assert place.store().survey().faults == (
        f"commit {edit} changed record 1",
        f"commit {edit} removed record 2",
        f"commit {place.git('rev-parse', BRANCH)[:12]} changed record 1",
    )


@on_git
def test_a_protected_branch_gets_advice_at_once(place):
    place.fill(0)
    hook(place.repository / "hooks", "pre-receive", f"echo protected, {TOKEN}; exit 1")
    with pytest.raises(LedgerError, match=r"declined a push.*must not ask for a pull request") as raised:
        place.chain().append(record())
    assert TOKEN not in str(raised.value)
    assert sum(call.path.endswith("/git-receive-pack") for call in place.relay.calls) == 1


@on_git
def test_a_race_that_is_lost_on_the_server_is_no_refusal(place):
    place.fill(0)
    ours, theirs = record(), record()

    def overtake(call):
        if call.path.endswith("/git-receive-pack"):
            place.relay.fault = lambda call: None
            place.chain().append(theirs)

    place.relay.fault = overtake
    place.chain().append(ours)
    assert place.ids() == [theirs.id, ours.id]


@on_git
@pytest.mark.parametrize("filters", ["true", "false"])
def test_a_long_read_takes_few_fetches(place, filters, monkeypatch):
    monkeypatch.setattr(git_store, "_FOLDERS_PER_FETCH", 20)
    files = [b"%d\n" % number for number in range(4050)]
    place.change({record_path(number): data for number, data in enumerate(files)})
    place.git("config", "uploadpack.allowFilter", filters)
    store = place.store()
    assert list(store.read(3, store.last() + 1)) == [*files[3:], None]
    assert sum(call.method == "POST" for call in place.relay.calls) <= 7


@on_git
def test_the_users_checkout_and_settings_play_no_part(place, tmp_path, monkeypatch):
    checkout, temporary = tmp_path / "checkout", tmp_path / "temporary"
    git(tmp_path, "init", checkout)
    git(checkout, "remote", "add", "origin", place.url)
    for name in ("pre-push", "reference-transaction"):
        hook(tmp_path / "hooks", name, "exit 1")
    (tmp_path / "config").write_text(
        f"[core]\nhooksPath = {tmp_path}/hooks\nautocrlf\n[commit]\ngpgSign\n[push]\ngpgSign\npushOption = a\n"
        f"[user]\nuseConfigOnly\n[credential]\nhelper = store --file {checkout}/saved\n[transfer]\nfsckObjects\n"
    )
    before = {file: file.read_bytes() for file in checkout.rglob("*") if file.is_file()}
    temporary.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    monkeypatch.chdir(checkout)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(checkout / ".git/objects"))
    monkeypatch.setenv("GIT_TRACE_CURL", str(checkout / "trace"))
    place.where = "git:ledger"
    written(place, 1)
    place.chain().append(record())
    assert len(place.records()) == 3
    assert {file: file.read_bytes() for file in checkout.rglob("*") if file.is_file()} == before
    gc.collect()
    assert list(temporary.iterdir()) == []


@on_git
def test_a_repository_on_disk_needs_no_token(place, monkeypatch):
    monkeypatch.chdir(place.repository.parent)
    place.git("config", "uploadpack.allowFilter", "false")
    place.where = f"git:{place.repository.name}#ledger"
    first = place.chain()
    first.start(record("init"))
    for chain in (place.chain(), first, place.chain(), first):
        chain.append(record())
    assert len(place.records()) == 5
    assert first.store.name == f"git:{place.repository}#ledger"


@on_git
def test_an_ssh_server_that_speaks_only_the_old_protocol(place, tmp_path, monkeypatch):
    hook(tmp_path, "shell", 'unset GIT_DIR GIT_PROTOCOL; exec sh -c "git ${2#git-}"')
    monkeypatch.setenv("GIT_SSH", str(tmp_path / "shell"))
    monkeypatch.setenv("GIT_SSH_VARIANT", "simple")
    place.git("config", "uploadpack.allowAnySHA1InWant", "true")
    place.where = f"git:git@localhost:{place.repository}#ledger"
    written(place, 1)
    assert place.chain().append(record()).record.number == 2
    assert len(place.records()) == 3


@on_git
@pytest.mark.parametrize("in_url", [False, True])
def test_the_token_is_on_no_command_line_and_in_no_name(place, tmp_path, monkeypatch, in_url):
    if in_url:
        monkeypatch.delenv("GITHUB_TOKEN")
        place.where = place.where.replace("//", f"//someone:{TOKEN}@")
    # git logs the arguments of itself and of each process that it starts.
    (tmp_path / "config").write_text(f"[trace2]\nnormalTarget = {tmp_path}/trace\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    written(place, 1)
    trace = (tmp_path / "trace").read_text()
    assert "remote-http" in trace
    assert TOKEN not in trace
    assert place.store().name == f"git:{place.url}#ledger"


@on_git
def test_the_token_does_not_follow_a_redirect_to_another_server(place, tmp_path):
    with GitServer(tmp_path) as other:
        place.relay.fault = lambda call: Answer(302, {"Location": other.url + call.path})
        place.relay.challenge = lambda call: None
        with pytest.raises(LedgerError, match="access was denied"):
            place.store().last()
        assert (len(place.relay.calls), other.logins) == (1, [])


@on_git
@pytest.mark.parametrize("token", ["", "expired"])
def test_without_a_good_token_there_is_advice_and_no_prompt(place, tmp_path, monkeypatch, token):
    hook(tmp_path, "ask", f"touch {tmp_path}/asked")
    monkeypatch.setenv("SSH_ASKPASS", str(tmp_path / "ask"))
    monkeypatch.setenv("GITHUB_TOKEN", token)
    with pytest.raises(LedgerError, match="GITHUB_TOKEN needs `contents: write`") as raised:
        place.store().last()
    assert not isinstance(raised.value, UnreachableLedgerError)
    assert not (tmp_path / "asked").exists()


@on_git
def test_a_machine_without_git_is_told_so(place, monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    with pytest.raises(LedgerError, match="cannot run git"):
        place.store().last()


GITHUB = {"GITHUB_SERVER_URL": "https://hub.test", "GITHUB_REPOSITORY": "acme/infra", "GITHUB_TOKEN": "hub\n"}
GITLAB = {"CI_SERVER_URL": "https://lab.test:8443/gl", "CI_PROJECT_PATH": "acme/a/infra", "GITLAB_TOKEN": "lab"}
HUB, LAB = "https://hub.test/acme/infra.git", "https://lab.test:8443/gl/acme/a/infra.git"


@pytest.mark.parametrize(
    ("where", "origin", "environ", "url", "password"),
    [
        ("ledger", None, GITHUB, HUB, "hub"),
        ("ledger", None, GITLAB, LAB, "lab"),
        ("ledger", "https://hub.test/acme/other", GITHUB, "https://hub.test/acme/other", "hub"),
        ("ledger", LAB.replace("//", "//gitlab-ci-token:job@"), GITLAB, LAB, "lab"),
        ("ledger", LAB.replace("//", "//gitlab-ci-token:job@"), {}, LAB, "job"),
        ("ledger", "git@hub.test:acme/infra.git", GITHUB, "git@hub.test:acme/infra.git", None),
        (f"{HUB}#a/b", None, GITHUB | {"GATE_LEDGER_TOKEN": "own"}, HUB, "own"),
        (HUB.replace("//", "//me:p%40ss@") + "#a", None, GITHUB, HUB, "p@ss"),
        (HUB.replace("//", "//me@") + "#a", None, GITHUB, HUB, "hub"),
        (f"{LAB}#a", None, GITHUB | {"GATE_LEDGER_TOKEN": "own"}, LAB, None),
        ("http://hub.test/a#a", None, GITHUB, "http://hub.test/a", None),
        ("https://hub.test:444/a#a", None, GITHUB, "https://hub.test:444/a", None),
        ("https://hub.test.test/a#a", None, GITHUB, "https://hub.test.test/a", None),
        ("https://github.com/a#a", None, GITHUB, "https://github.com/a", None),
    ],
)
def test_which_repository_is_meant_and_which_token_it_gets(tmp_path, where, origin, environ, url, password):
    git(tmp_path, "init")
    if origin:
        git(tmp_path, "remote", "add", "origin", origin)
    remote = find_remote(where, tmp_path, environ)
    assert (remote.url, remote.login and remote.login[1]) == (url, password)


@pytest.mark.parametrize(
    "where",
    [
        "",
        "--upload-pack=5ecret",
        "--upload-pack=5ecret#a",
        "ext::5ecret#a",
        "ssh://-o5ecret/a#a",
        "ssh://me:5ecret@hub.test/a#a",
        "https://me:5ecret@hub.test/a",
        "https://me:5ecret/@hub.test/a#a",
        "https://me:5ecret#@hub.test/a#a",
        "https://hub.test/a?token=5ecret#a",
        "https://hub.test/a\n5ecret#a",
        "a:refs/heads/main",
        "+a",
        "a..b",
        "a*",
    ],
)
def test_what_is_no_repository_or_branch_is_refused_unquoted_before_git_runs(tmp_path, monkeypatch, where):
    monkeypatch.delattr(subprocess, "Popen")
    with pytest.raises(LedgerError, match="Write git:BRANCH") as raised:
        find_remote(where, tmp_path, GITHUB)
    assert "5ecret" not in str(raised.value)


def test_with_no_origin_and_no_pipeline_the_url_is_asked_for(tmp_path):
    git(tmp_path, "init")
    with pytest.raises(LedgerError, match="write git:URL#BRANCH"):
        find_remote("ledger", tmp_path, {})
