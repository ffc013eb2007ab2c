"""What a client does to branches and pull requests through either forge's API."""

from dataclasses import replace

from tests.simulators.repository import Commit, Source, object_id


def new_commit(hub, parent, changes, message):
    """A commit by the token's account, which is on no branch yet."""
    login, now = hub.token_login, hub.advance(1)
    sha = object_id(hub.git.next_serial(), parent)
    commit = Commit(sha, (parent,), login, login, now, now, fork=parent, changes=changes, written_message=message)
    hub.git.objects[sha] = replace(commit, tree=hub.git.files(parent) | changes)
    return sha


def source_of(hub, branch):
    return next((source for source in hub.git.sources if source.name == branch), None)


def open_pull_of(hub, branch):
    return next((pull for pull in hub.pulls.values() if pull.branch == branch and not pull.closed_at), None)


def point(hub, branch, sha):
    """Create the branch, or force it to a commit. A pull request that is closed keeps the commits that it had."""
    source, pull = source_of(hub, branch), open_pull_of(hub, branch)
    hub.branch_moves.append((branch, source and source.head, sha))
    if source and not pull:
        hub.git.sources.remove(source)
    if not pull:
        source = Source(hub.git, branch, hub.DEFAULT_BRANCH)
    hub.git.objects[sha] = replace(hub.git.objects[sha], source=source, tree=None)
    source.commits = [hub.git.objects[sha]]
    if pull:
        pull._pushed("force_push", hub.token_login)


def delete(hub, branch):
    hub.branch_moves.append((branch, source_of(hub, branch).head, None))
    if pull := open_pull_of(hub, branch):
        pull.close()
    hub.git.sources.remove(source_of(hub, branch))


def open_pull(hub, branch, base, title, description):
    number, source = max(hub.pulls) + 1, source_of(hub, branch)
    hub.advance(1)
    source.base = base
    pull = hub.pulls[number] = hub.pull_type(hub, number, hub.token_login, title, branch, base, {}, source)
    pull.description = description
    return pull
