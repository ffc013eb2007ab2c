"""The simulator's state in the shapes that GitHub's REST API and webhooks use."""

import base64
import zlib
from urllib.parse import quote

from tests.simulators.repository import blob_id, object_id, patch, raw

INLINE_LIMIT = 1024 * 1024
USER_LINKS = "followers following gists starred subscriptions organizations repos events received_events"
REPOSITORY_LINKS = """archive assignees blobs branches collaborators comments commits compare contents contributors
    deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels
    languages merges milestones notifications pulls releases stargazers statuses subscribers subscription tags teams
    trees"""


def stamp(moment):
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def is_bot(login):
    return login.endswith("[bot]")


def each(names, value):
    return dict.fromkeys(names.split(), value)


def links(url, names):
    """Links that the schemas require and no route serves."""
    return {f"{name}_url": f"{url}/{name}" for name in names.split()}


def identity(kind, key):
    return {"id": key if isinstance(key, int) else zlib.crc32(key.lower().encode()), "node_id": f"{kind}_{key}"}


def dates(hub):
    return each("created_at updated_at", stamp(hub.START))


def api(hub, path=""):
    return f"{hub.url}/repos/{hub.REPOSITORY}{path}"


def web(hub, path=""):
    return f"{hub.SERVER_URL}/{hub.REPOSITORY}{path}"


def user(hub, login):
    if login is None:
        return None
    url, page = f"{hub.url}/users/{quote(login)}", f"{hub.SERVER_URL}/{quote(login)}"
    kind = "Organization" if login == hub.OWNER else "Bot" if is_bot(login) else "User"
    return {
        **identity("U", login),
        **links(url, USER_LINKS),
        "login": login,
        "type": kind,
        "url": url,
        "html_url": page,
        "avatar_url": f"{page}.png",
        "gravatar_id": "",
        "site_admin": False,
    }


def profile(hub, login):
    return {
        **user(hub, login),
        **dates(hub),
        **each("name company blog location email hireable bio", None),
        **each("public_repos public_gists followers following", 0),
    }


def organization(hub):
    url = f"{hub.url}/orgs/{hub.OWNER}"
    return {
        **identity("O", hub.OWNER),
        **dates(hub),
        **links(url, "repos events hooks issues members public_members avatar"),
        **each("has_organization_projects has_repository_projects", False),
        **each("public_repos public_gists followers following", 0),
        **each("description archived_at", None),
        "login": hub.OWNER,
        "type": "Organization",
        "url": url,
        "html_url": f"{hub.SERVER_URL}/{hub.OWNER}",
    }


def team(hub, slug, members):
    path = f"/orgs/{hub.OWNER}/teams/{slug}"
    return {
        **identity("T", slug),
        **dates(hub),
        **links(hub.url + path, "members repositories"),
        **each("name slug", slug),
        "url": hub.url + path,
        "html_url": hub.SERVER_URL + path,
        "type": "organization",
        "description": None,
        "permission": "pull",
        "members_count": list(members.values()).count("active"),
        "repos_count": 1,
        "organization": organization(hub),
    }


def permission(hub, login, role):
    return {
        "permission": {"maintain": "write", "triage": "read"}.get(role, role),
        "role_name": role,
        "user": {**user(hub, login), "role_name": role},
    }


def repository(hub):
    return {
        **identity("R", hub.REPOSITORY),
        **dates(hub),
        **links(api(hub), REPOSITORY_LINKS),
        **each("clone_url git_url ssh_url svn_url", web(hub, ".git")),
        **each("description homepage language license mirror_url", None),
        **each("fork archived disabled has_projects has_wiki has_pages has_downloads has_discussions", False),
        **each("private has_issues", True),
        **each("forks forks_count stargazers_count watchers watchers_count size open_issues open_issues_count", 0),
        "name": hub.REPOSITORY.split("/")[1],
        "full_name": hub.REPOSITORY,
        "owner": user(hub, hub.OWNER),
        "url": api(hub),
        "html_url": web(hub),
        "default_branch": hub.DEFAULT_BRANCH,
        "pushed_at": stamp(max(item.activity[-1].at for item in hub.pulls.values())),
    }


def pull_state(item):
    return "closed" if item.closed_at else "open"


def short_pull(hub, item):
    """As listings and review events give it: `merged_at` is there, `merged` is not."""

    def side(ref, sha):
        repo = repository(hub)
        return {"label": f"{hub.OWNER}:{ref}", "ref": ref, "sha": sha, "repo": repo, "user": repo["owner"]}

    url, issue = api(hub, f"/pulls/{item.number}"), api(hub, f"/issues/{item.number}")
    page = web(hub, f"/pull/{item.number}")
    related = {
        "html": page,
        "issue": issue,
        "comments": f"{issue}/comments",
        "commits": f"{url}/commits",
        "review_comments": f"{url}/comments",
        "review_comment": api(hub, "/pulls/comments{/number}"),
        "statuses": api(hub, f"/statuses/{item.head}"),
    }
    return {
        **identity("PR", f"{hub.REPOSITORY}#{item.number}"),
        **{f"{name}_url": href for name, href in related.items()},
        **each("milestone assignee auto_merge", None),
        "body": item.description,
        **each("locked draft", False),
        "_links": {name: {"href": href} for name, href in {**related, "self": url}.items()},
        "url": url,
        "diff_url": f"{page}.diff",
        "patch_url": f"{page}.patch",
        "number": item.number,
        "state": pull_state(item),
        "title": item.title,
        "user": user(hub, item.author),
        "author_association": association(hub, item.author),
        "labels": [],
        "created_at": stamp(item.created_at),
        "updated_at": stamp(item.updated_at),
        "closed_at": stamp(item.closed_at) if item.closed_at else None,
        "merged_at": stamp(item.merged.at) if item.merged else None,
        "head": side(item.branch, item.head),
        "base": side(item.base, item.merged.onto if item.merged else item.source.tip()),
        "merge_commit_sha": item.merged.sha if item.merged else item.test_merge(),
        **({"stack": stack(hub, item)} if item.stack else {}),
    }


def stack(hub, item):
    bottom = item.stack[0]
    place = {"size": len(item.stack), "position": item.stack.index(item) + 1}
    return {"id": 1, "number": 1, **place, "base": {"ref": bottom.base, "sha": bottom.source.tip()}}


def pull(hub, item):
    counts = [line_counts(patch(change.old, change.new)) for change in item.source.diff()]
    return {
        **short_pull(hub, item),
        "merged": bool(item.merged),
        "merged_by": user(hub, item.merged.by) if item.merged else None,
        "maintainer_can_modify": False,
        "mergeable": None if item.merged else True,
        "mergeable_state": "unknown" if item.merged else "clean",
        "comments": len(item.comments),
        "review_comments": 0,
        "commits": len(item.source.commits),
        "changed_files": len(counts),
        "additions": sum(added for added, _ in counts),
        "deletions": sum(deleted for _, deleted in counts),
    }


def association(hub, login):
    return "MEMBER" if login in hub.permissions else "NONE"


def line_counts(hunks):
    return hunks.count("\n+"), hunks.count("\n-")


def changed_file(hub, head, change):
    hunks, path = patch(change.old, change.new), quote(change.path)
    added, deleted = line_counts(hunks)
    return {
        "sha": blob_id(change.old if change.new is None else change.new),
        "filename": change.path,
        "status": change.status,
        "additions": added,
        "deletions": deleted,
        "changes": added + deleted,
        "blob_url": web(hub, f"/blob/{head}/{path}"),
        "raw_url": web(hub, f"/raw/{head}/{path}"),
        "contents_url": api(hub, f"/contents/{path}?ref={head}"),
        **({"patch": hunks} if hunks else {}),
        **({"previous_filename": change.previous_path} if change.previous_path else {}),
    }


def commit(hub, item):
    def signature(login, at):
        return {"name": login, "email": f"{login}@example.com", "date": stamp(at)}

    url, tree = api(hub, f"/commits/{item.sha}"), object_id("tree", item.sha)
    return {
        "sha": item.sha,
        "node_id": f"C_{item.sha}",
        "url": url,
        "html_url": web(hub, f"/commit/{item.sha}"),
        "comments_url": f"{url}/comments",
        "author": user(hub, item.author if item.linked else None),
        "committer": user(hub, item.committer if item.linked else None),
        "parents": [{"sha": sha, "url": api(hub, f"/commits/{sha}")} for sha in item.parents],
        "commit": {
            "url": api(hub, f"/git/commits/{item.sha}"),
            "author": signature(item.author, item.authored_at),
            "committer": signature(item.committer, item.committed_at),
            "message": item.message,
            "comment_count": 0,
            "tree": {"sha": tree, "url": api(hub, f"/git/trees/{tree}")},
        },
    }


def comparison(hub, basehead, base, head):
    git, page = hub.git, web(hub, f"/compare/{quote(basehead)}")
    ahead, behind = len(git.between(base, head)), len(git.between(head, base))
    return {
        **each("html_url permalink_url", page),
        **each("ahead_by total_commits", ahead),
        "url": api(hub, f"/compare/{quote(basehead)}"),
        "diff_url": f"{page}.diff",
        "patch_url": f"{page}.patch",
        "base_commit": commit(hub, git.objects[base]),
        "merge_base_commit": commit(hub, git.objects[git.common_ancestor(base, head)]),
        "status": "diverged" if ahead and behind else "ahead" if ahead else "behind" if behind else "identical",
        "behind_by": behind,
    }


def review(hub, parent, item):
    page, url = web(hub, f"/pull/{parent.number}#pullrequestreview-{item.id}"), api(hub, f"/pulls/{parent.number}")
    return {
        **identity("PRR", item.id),
        **({"submitted_at": stamp(item.submitted_at)} if item.submitted_at else {}),
        "user": user(hub, item.login),
        "author_association": association(hub, item.login),
        "state": item.state,
        "body": item.body,
        "commit_id": item.commit_id,
        "html_url": page,
        "pull_request_url": url,
        "_links": {"html": {"href": page}, "pull_request": {"href": url}},
    }


def comment(hub, parent, item):
    return {
        **identity("IC", item.id),
        "user": user(hub, item.login),
        "author_association": association(hub, item.login),
        "body": item.body,
        "created_at": stamp(item.created_at),
        "updated_at": stamp(item.updated_at),
        "url": api(hub, f"/issues/comments/{item.id}"),
        "html_url": web(hub, f"/pull/{parent.number}#issuecomment-{item.id}"),
        "issue_url": api(hub, f"/issues/{parent.number}"),
    }


def issue(hub, item):
    url, page = api(hub, f"/issues/{item.number}"), web(hub, f"/issues/{item.number}")
    assignees = [user(hub, login) for login in item.assignees]
    return {
        **identity("I", item.number),
        **links(url, "comments events labels"),
        **each("created_at updated_at", stamp(item.updated_at)),
        **each("milestone closed_at", None),
        **({"pull_request": each("url html_url diff_url patch_url", page)} if item.is_pull else {}),
        "url": url,
        "html_url": page,
        "repository_url": api(hub),
        "number": item.number,
        "state": item.state,
        "title": item.title,
        "body": item.body,
        "user": user(hub, item.author),
        "assignee": next(iter(assignees), None),
        "assignees": assignees,
        "labels": [],
        "locked": False,
        "comments": 0,
    }


def status(hub, item):
    return {
        **identity("SC", item.id),
        **each("created_at updated_at", stamp(item.created_at)),
        "url": api(hub, f"/statuses/{item.sha}"),
        "avatar_url": None,
        "creator": user(hub, hub.token_login),
        "state": item.state,
        "context": item.context,
        "description": item.description,
        "target_url": item.target_url,
    }


def activity(hub, branch, push):
    return {
        **identity("PSH", push.id),
        "activity_type": push.kind,
        "actor": user(hub, push.login),
        "ref": f"refs/heads/{branch}",
        "before": push.before,
        "after": push.after,
        "timestamp": stamp(push.at),
    }


def workflow_run(hub, run):
    """Nothing in it tells a tag from a branch."""
    url = api(hub, f"/actions/runs/{run.id}")
    return {
        **identity("WFR", run.id),
        **dates(hub),
        **links(url, "jobs logs check_suite cancel rerun artifacts workflow"),
        **each("repository head_repository", repository(hub)),
        **each("run_number workflow_id", 1),
        "url": url,
        "html_url": web(hub, f"/actions/runs/{run.id}"),
        "path": hub.WORKFLOW,
        "display_title": "Drift Gate",
        "event": run.event,
        "status": "in_progress" if run.running else "completed",
        "conclusion": None if run.running else "success",
        "head_branch": run.ref.split("/", 2)[2],
        "head_sha": run.sha,
        "head_commit": None,
        "pull_requests": [],
        "run_attempt": 2 if run.rerun_by else 1,
        "actor": user(hub, run.login),
        "triggering_actor": user(hub, run.rerun_by or run.login),
    }


def git_ref(hub, name, sha):
    return {
        "ref": f"refs/{name}",
        "node_id": f"REF_{name}",
        "url": api(hub, f"/git/refs/{quote(name)}"),
        "object": {"type": "commit", "sha": sha, "url": api(hub, f"/git/commits/{sha}")},
    }


def encoded(content):
    # GitHub wraps its base64, which a strict decoder refuses.
    return {"encoding": "base64", "content": base64.encodebytes(raw(content)).decode()}


def blob(hub, content):
    sha = blob_id(content)
    url = api(hub, f"/git/blobs/{sha}")
    return {**encoded(content), "sha": sha, "node_id": f"B_{sha}", "size": len(raw(content)), "url": url}


def entry(hub, ref, path, content):
    """One row of a directory listing; without content it is a subdirectory."""
    is_file = content is not None
    sha = blob_id(content) if is_file else object_id("tree", ref, path)
    url, page = api(hub, f"/contents/{quote(path)}?ref={quote(ref)}"), web(hub, quote(f"/blob/{ref}/{path}"))
    git_url = api(hub, f"/git/{'blobs' if is_file else 'trees'}/{sha}")
    return {
        "type": "file" if is_file else "dir",
        "name": path.rpartition("/")[2],
        "path": path,
        "sha": sha,
        "size": len(raw(content or "")),
        "url": url,
        "git_url": git_url,
        "html_url": page,
        "download_url": web(hub, quote(f"/raw/{ref}/{path}")) if is_file else None,
        "_links": {"self": url, "git": git_url, "html": page},
    }


def file(hub, ref, path, content):
    inline = encoded(content) if len(raw(content)) <= INLINE_LIMIT else {"encoding": "none", "content": ""}
    return entry(hub, ref, path, content) | inline


def event(hub, item, name):
    """What a runner writes to GITHUB_EVENT_PATH. Events about no pull request get only the common fields."""
    payload = {"repository": repository(hub), "sender": user(hub, item.activity[-1].login)}
    if name in {"pull_request", "pull_request_target"}:
        action = "synchronize" if len(item.activity) > 1 else "opened"
        payload |= {"action": action, "number": item.number, "pull_request": pull(hub, item)}
    elif name == "pull_request_review":
        payload |= {"action": "submitted", "pull_request": short_pull(hub, item)}
        if item.reviews:
            last = review(hub, item, item.reviews[-1])
            payload["review"] = last | {"state": last["state"].lower()}
            payload["sender"] = last["user"] or payload["sender"]
    elif name == "issue_comment":
        issue = {"number": item.number, "pull_request": {"url": api(hub, f"/pulls/{item.number}")}}
        payload |= {"action": "created", "issue": issue}
        if item.comments:
            payload["comment"] = comment(hub, item, item.comments[-1])
            payload["sender"] = payload["comment"]["user"] or payload["sender"]
    return payload


def merge_group_event(hub, entry, ref):
    """It names no pull request, and `base_sha` is the entry ahead: only at the front is it the base's tip."""
    head = hub.git.objects[entry.sha]
    person = {"name": head.author, "email": f"{head.author}@example.com"}
    group = {
        "head_sha": entry.sha,
        "head_ref": ref,
        "base_sha": entry.onto,
        "base_ref": f"refs/heads/{entry.pull.base}",
        "head_commit": {
            **each("author committer", person),
            "id": entry.sha,
            "tree_id": object_id("tree", entry.sha),
            "message": head.message,
            "timestamp": stamp(head.committed_at),
        },
    }
    sender = user(hub, entry.pull.author)
    return {"action": "checks_requested", "merge_group": group, "repository": repository(hub), "sender": sender}
