"""Just enough git for a forge: base branches, and pull request branches that lay changes over them."""

import difflib
import hashlib
import itertools
import re
from dataclasses import dataclass, field, replace
from datetime import datetime


def raw(content):
    return content.encode() if isinstance(content, str) else content


def blob_id(content):
    data = raw(content)
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()


def object_id(*parts):
    return hashlib.sha1(repr(parts).encode()).hexdigest()


def patch(old, new):
    """Hunks without file headers, as GitHub gives them; empty for binary or equal content."""
    if isinstance(old, bytes) or isinstance(new, bytes):
        return ""
    # str.splitlines breaks on more characters than git does.
    sides = (re.findall(r"[^\n]*\n|[^\n]+", text or "") for text in (old, new))
    lines = list(difflib.unified_diff(*sides))[2:]
    return "".join(line if line.endswith("\n") else line + "\n\\ No newline at end of file\n" for line in lines)[:-1]


@dataclass(frozen=True)
class Commit:
    sha: str
    parents: tuple
    author: str
    committer: str
    authored_at: datetime
    committed_at: datetime
    linked: bool = True
    tree: dict | None = None
    # A pull request's commit has no tree of its own: it holds every change since `fork`, a commit of the base.
    source: object = None
    fork: str | None = None
    changes: dict = field(default_factory=dict)
    written_message: str | None = None

    @property
    def message(self):
        if self.written_message:
            return self.written_message
        return "Merge a branch" if len(self.parents) > 1 else "Change the infrastructure"


@dataclass(frozen=True)
class FileChange:
    path: str
    status: str
    old: str | bytes | None
    new: str | bytes | None
    previous_path: str | None = None


def overlay(files, changes):
    return {path: content for path, content in (files | changes).items() if content is not None}


def difference(base, head, renames=None):
    added, removed = head.keys() - base.keys(), base.keys() - head.keys()
    renames = {new: old for new, old in (renames or {}).items() if new in added and old in removed}
    changes = [FileChange(new, "renamed", base[old], head[new], old) for new, old in renames.items()]
    changes += [FileChange(path, "added", None, head[path]) for path in added - renames.keys()]
    changes += [FileChange(path, "removed", base[path], None) for path in removed - set(renames.values())]
    changes += [
        FileChange(path, "modified", base[path], head[path])
        for path in base.keys() & head.keys()
        if raw(base[path]) != raw(head[path])
    ]
    return sorted(changes, key=lambda change: change.path)


@dataclass
class Base:
    sha: str
    files: dict
    edits: dict = field(default_factory=dict)  # commit to the commit that editing `files` put on top of it


class Repository:
    def __init__(self, default_branch, at):
        root = object_id((default_branch,), [])
        # Every commit ever made, parents first: a force push does not make them unreadable.
        self.objects = {root: Commit(root, (), "admin", "admin", at, at, tree={})}
        self.bases = {default_branch: Base(root, {})}
        # Pull request commits are numbered apart, so that reading the repository never changes a later sha.
        self.next_serial = itertools.count().__next__
        self.sources = []
        self.temporary = {}
        self.tags = {}

    def write(self, parents, tree, by, at, *identity):
        """The sha leaves the time out, so merging the same things twice gives the same commit."""
        sha = object_id(parents, sorted(tree.items()), by, identity)
        self.objects.setdefault(sha, Commit(sha, parents, by, by, at, at, tree=dict(tree)))
        return sha

    def tip(self, branch):
        """Editing a base's files moves the branch, and old shas keep their content."""
        base = self.bases[branch]
        last = self.objects[base.sha]
        if last.tree != base.files:
            base.sha = base.edits[last.sha] = self.write((last.sha,), base.files, "admin", last.committed_at, branch)
        return base.sha

    def settle(self, branch, sha):
        """Edits to a base's files are set-up: pull requests behave as if they had branched off after them."""
        self.tip(branch)
        edits = self.bases[branch].edits
        while sha in edits:
            sha = edits[sha]
        return sha

    def move(self, branch, sha):
        files = dict(self.files(sha))
        self.objects[sha] = replace(self.objects[sha], tree=files)
        base = self.bases[branch]
        base.sha = sha
        base.files.clear()  # in place, since a test may hold this dictionary
        base.files.update(files)
        return sha

    def branches(self):
        bases = {name: self.tip(name) for name in self.bases}
        return bases | {source.name: source.head for source in self.sources} | self.temporary

    def refs(self):
        heads = {f"heads/{name}": sha for name, sha in self.branches().items()}
        return heads | {f"tags/{name}": sha for name, sha in self.tags.items()}

    def resolve(self, ref):
        refs, name = self.refs(), ref.removeprefix("refs/")
        for candidate in (name, f"tags/{name}", f"heads/{name}"):
            if candidate in refs:
                return refs[candidate]
        found = [sha for sha in self.objects if len(ref) >= 7 and sha.startswith(ref)]
        return found[0] if len(found) == 1 else None

    def files(self, sha):
        commit = self.objects[sha]
        if commit.tree is not None:
            return commit.tree
        return overlay(self.files(self.settle(commit.source.base, commit.fork)), commit.changes)

    def blob(self, sha):
        trees = [base.files for base in self.bases.values()]
        trees += [commit.tree or commit.changes for commit in self.objects.values()]
        contents = {content for tree in trees for content in tree.values() if content is not None}
        return next((content for content in contents if blob_id(content) == sha), None)

    def ancestors(self, sha):
        found, todo = set(), [sha]
        while todo:
            if (sha := todo.pop()) not in found:
                found.add(sha)
                todo += self.objects[sha].parents
        return found

    def between(self, base, head):
        """As `git log --reverse base..head`."""
        shas = self.ancestors(head) - self.ancestors(base)
        return [commit for sha, commit in self.objects.items() if sha in shas]

    def common_ancestor(self, one, other):
        shared = self.ancestors(one) & self.ancestors(other)
        return next(sha for sha in reversed(self.objects) if sha in shared)

    def compare(self, base, head):
        """As `git diff base...head`."""
        start, commit = self.common_ancestor(base, head), self.objects[head]
        if start == commit.fork:
            start = self.settle(commit.source.base, start)
        return difference(self.files(start), self.files(head))


class Source:
    """A pull request's branch."""

    def __init__(self, repository, name, base):
        self.repository = repository
        self.name = name
        self.base = base
        self.commits = []  # oldest first
        self._renames = {}
        repository.sources.append(self)

    @property
    def head(self):
        return self.commits[-1].sha

    def tip(self):
        return self.repository.tip(self.base)

    def diff_base(self):
        return self.repository.settle(self.base, self.commits[-1].fork)

    def diff(self):
        files = self.repository.files
        return difference(files(self.diff_base()), files(self.head), self._renames)

    def retarget(self, branch):
        """A new branch starts where the old one is."""
        tip, old = self.tip(), self.repository.bases[self.base]
        self.repository.bases.setdefault(branch, Base(tip, dict(old.files), dict(old.edits)))
        self.base = branch

    def commit(self, changes, author, committer, at, *, linked=True, merge=False):
        earlier = self.commits[-1].changes if self.commits else {}
        self._append(Commit("", (), author, committer, at, at, linked, changes=earlier | changes), merge)

    def rename(self, old, new, by, at):
        self.commit({old: None, new: self.repository.files(self.head)[old]}, by, by, at)
        self._renames[new] = self._renames.pop(old, old)

    def rebase(self, by, at):
        old, self.commits = self._without_merges(), []
        for commit in old:
            self._append(replace(commit, committer=by, committed_at=at))

    def _without_merges(self):
        """Git leaves merges out of a rebase."""
        return [commit for commit in self.commits if len(commit.parents) == 1]

    def _append(self, commit, merge=False):
        tip, objects = self.tip(), self.repository.objects
        first = self.head if self.commits else tip
        parents = (first, tip) if merge else (first,)
        fork = tip if merge or not self.commits else self.commits[-1].fork
        sha = object_id(self.repository.next_serial(), parents)
        commit = replace(commit, sha=sha, parents=parents, source=self, fork=fork)
        self.commits.append(commit)
        objects[commit.sha] = commit

    def applied(self, onto, sha):
        """The tree of `onto` with this branch's changes up to `sha`. There are no conflicts: this branch wins."""
        files = self.repository.files
        before = files(self.diff_base())
        changes = self.repository.objects[sha].changes
        return overlay(files(onto), {path: content for path, content in changes.items() if before.get(path) != content})

    def combine(self, onto, method, by, at, purpose):
        """Write the commits that would land this branch on `onto`, and return the last. No branch moves."""
        write = self.repository.write
        if method == "rebase":
            last = onto
            for commit in self._without_merges():
                last = write((last,), self.applied(onto, commit.sha), commit.author, at, purpose, commit.sha)
            return last
        parents = {"merge": (onto, self.head), "squash": (onto,)}[method]
        return write(parents, self.applied(onto, self.head), by, at, purpose, self.head)
