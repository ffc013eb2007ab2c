"""A ledger on an orphan git branch: each record is one commit, and each push is a fast-forward.

Each push also moves a marker, a ref that is no branch. Whoever force-pushes or deletes the branch leaves it behind.
"""

import time
from collections.abc import Iterator, Mapping
from functools import cached_property

from msgspec import Struct

from gate.ledger.errors import DamagedLedgerError, LedgerError, UnreachableLedgerError
from gate.ledger.stores import layout
from gate.ledger.stores.git_remote import Remote
from gate.ledger.stores.git_scratch import ALONE, WHOLE, DeclinedError, Scratch, entries
from gate.ledger.stores.interface import RECORDS_PER_FOLDER, StoreContents, record_path
from gate.ledger.stores.layout import NOTE

_FOLDERS_PER_FETCH, _FOLDERS_IN_MEMORY = 250, 10
_WHOLE_HISTORY = 2**31 - 1


class _Tip(Struct, frozen=True):
    commit: str
    note: bytes | None
    # Tree ids, by the folder's name.
    folders: dict[str, str]


class GitStore:
    def __init__(self, remote: Remote, environ: Mapping[str, str]) -> None:
        self._remote, self._environ, self.name = remote, environ, str(remote)
        self._branch, self._marker = f"refs/heads/{remote.branch}", f"refs/drift-gate/{remote.branch}"
        self._tip: _Tip | None = None
        # The newest record of the tip, once that has been checked.
        self._last: int | None = None
        self._marked = False

    @cached_property
    def _scratch(self) -> Scratch:
        return Scratch(self._remote, self._environ)

    def start(self, first: bytes) -> None:
        if any(self._scratch.refs(self._branch, self._marker)) or not self._write(None, 0, first):
            raise LedgerError(
                f"there is a ledger in {self.name} already, what is left of one, or another branch of that name. It "
                "was left as it is."
            )

    def last(self) -> int:
        commit, marked = self._refs()
        if self._tip and self._last is not None and self._tip.commit == commit == marked:
            return self._last
        self._last = None
        if self._tip:
            self._scratch.fetch([commit], f"--filter={WHOLE}", f"--negotiation-tip={self._tip.commit}")
        else:
            self._scratch.fetch([commit], f"--filter={ALONE}", "--depth=1")
        if marked and marked != commit and not self._descends(commit, marked):
            raise layout.rewound(self.name, self._left_behind(marked))
        self._tip = self._open(commit)
        self._last = layout.checked_last(self, self._newest(self._tip), self._tip.note)
        return self._last

    def read(self, first: int, last: int) -> Iterator[bytes | None]:
        assert self._tip, "call last or survey first"
        for numbers in _batches(range(first, last + 1), _FOLDERS_PER_FETCH):
            if len(trees := self._trees(numbers)) > _FOLDERS_IN_MEMORY:
                self._scratch.need(trees.values(), WHOLE)
            for batch in _batches(numbers, _FOLDERS_IN_MEMORY):
                files = self._files(self._trees(batch))
                ids = [files.get(record_path(number)) for number in batch]
                blobs = self._scratch.objects({id for id in ids if id}, WHOLE)
                yield from (blobs[id] if id else None for id in ids)

    def append(self, number: int, data: bytes) -> bool:
        last = self._last if self._last == number - 1 else self.last()
        assert self._tip
        if last < number - 1:
            raise layout.rewound(self.name, f"record {number - 1} is gone")
        return last < number and self._write(self._tip.commit, number, data)

    def survey(self) -> StoreContents:
        # A server leaves out what it thinks a partial copy has, so the whole history goes into a new one.
        self._scratch, self._tip, self._last = Scratch(self._remote, self._environ), None, None
        commit, marked = self._refs()
        self._scratch.fetch({commit, marked or commit}, f"--filter={WHOLE}", long=True)
        self._tip = self._open(commit)
        listed = self._scratch.local("ls-tree", "-r", "-z", "--name-only", commit, "records").decode(errors="replace")
        faults = [layout.stray(path) for path in listed.split("\0")[:-1] if layout.record_number(path) is None]
        faults += [*layout.note_faults(self._tip.note), *self._rewrites(commit)]
        noted = layout.noted_head(self._tip.note)
        if marked and not self._scratch.descends(commit, marked):
            faults.append(f"the branch was rewound or replaced: {self._left_behind(marked)}")
            noted = layout.noted_head(self._open(marked).note) or noted
        return layout.surveyed(self.name, self._newest(self._tip), noted, faults)

    def _refs(self) -> tuple[str, str | None]:
        commit, marked = self._scratch.refs(self._branch, self._marker)
        if marked and marked != commit:
            _let_pushes_finish()
            [commit] = self._scratch.refs(self._branch)
        if commit is None and marked:
            raise DamagedLedgerError(
                f"the branch of the ledger {self.name} was deleted. Restore it from the ref {self._marker}: "
                "`gate ledger init` does not start a second chain there."
            )
        if commit is None:
            raise layout.missing(self.name)
        self._marked = marked is not None
        return commit, marked

    def _descends(self, commit: str, marked: str) -> bool:
        for depth in (RECORDS_PER_FOLDER, _WHOLE_HISTORY):
            if self._scratch.descends(commit, marked):
                return True
            self._scratch.fetch([commit], f"--filter={ALONE}", f"--depth={depth}", long=True)
        return self._scratch.descends(commit, marked)

    def _left_behind(self, marked: str) -> str:
        return f"the ref {self._marker} shows commit {marked[:12]}, which the branch no longer holds"

    def _open(self, commit: str) -> _Tip:
        root = self._scratch.objects([commit], ALONE)[commit].split(maxsplit=2)[1].decode()
        tree = self._scratch.objects([root], ALONE)[root]
        note, records = entries(tree, folders=False).get(NOTE, ""), entries(tree, folders=True).get("records", "")
        found = self._scratch.objects([id for id in (note, records) if id], ALONE)
        return _Tip(commit, found.get(note), entries(found.get(records, b""), folders=True))

    def _newest(self, tip: _Tip) -> int | None:
        for name in sorted(tip.folders, reverse=True):
            numbers = map(layout.record_number, self._files({name: tip.folders[name]}))
            if found := [number for number in numbers if number is not None]:
                return max(found)
        return None

    def _trees(self, numbers: range) -> dict[str, str]:
        assert self._tip
        names = {record_path(number).split("/")[1] for number in (*numbers[::RECORDS_PER_FOLDER], numbers[-1])}
        return {name: self._tip.folders[name] for name in names if name in self._tip.folders}

    def _files(self, trees: Mapping[str, str]) -> dict[str, str]:
        found = self._scratch.objects(trees.values(), WHOLE)
        return {
            f"records/{folder}/{name}": id
            for folder, tree in trees.items()
            for name, id in entries(found[tree], folders=False).items()
        }

    def _rewrites(self, commit: str) -> Iterator[str]:
        commits = self._scratch.local("rev-list", "--reverse", commit)
        options = ("--stdin", "-r", "-m", "--no-renames", "--name-status", "--diff-filter=DMT")
        for line in self._scratch.local("diff-tree", *options, "--", "records", stdin=commits).splitlines():
            what, _, path = line.decode(errors="replace").partition("\t")
            if not path:
                commit = what
            elif (number := layout.record_number(path)) is not None:
                yield f"commit {commit[:12]} {'removed' if what == 'D' else 'changed'} record {number}"

    def _write(self, parent: str | None, number: int, data: bytes) -> bool:
        files = {record_path(number): data, NOTE: layout.note_for(number, data)}
        if not parent:
            # Without this, a clone on Windows would change each file's line ending, and so its digest.
            files[".gitattributes"] = b"* -text\n"
        commit = self._scratch.commit(parent, f"Record {number}", files)
        try:
            self._push(commit)
        except (DeclinedError, UnreachableLedgerError):
            # Servers word a lost race in many ways, so the branch itself is asked.
            [now] = self._scratch.refs(self._branch)
            if now == parent:
                raise
            if now != commit:
                return False
        self._tip, self._last = self._open(commit), number
        return True

    def _push(self, commit: str) -> None:
        try:
            self._scratch.push(commit, [self._branch, self._marker])
            self._marked = True
        except DeclinedError:
            if self._marked:
                raise
            # Some servers take only branches and tags.
            self._scratch.push(commit, [self._branch])


def _let_pushes_finish() -> None:
    """Wait for the branch to reach the marker. Even an atomic push shows its refs one at a time."""
    time.sleep(0.5)


def _batches(numbers: range, folders: int) -> Iterator[range]:
    size = folders * RECORDS_PER_FOLDER
    return (numbers[start : start + size] for start in range(0, len(numbers), size))
