"""The simulator's state in the shapes that GitLab's REST API uses."""

import base64
import hashlib
import re
import zlib
from urllib.parse import quote

from tests.simulators.repository import blob_id, patch, raw

GHOST = "ghost"
MAX_FILES = 1000
MAX_PATCH = 200 * 1024


def stamp(moment):
    return moment and moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def numeric_id(name):
    return zlib.crc32(name.lower().encode()) >> 1


def global_id(pull):
    """Never the iid, so that a client that confuses the two gets a 404."""
    return 9000 + pull.number


def web(hub, path=""):
    return f"{hub.url}/{hub.REPOSITORY}{path}"


def is_bot(hub, login):
    """GitHub's suffix counts too, so that one story serves both forges."""
    return login in hub.bots or login.endswith("[bot]") or bool(re.match(r"(project|group)_\d+_bot", login))


def user(hub, login):
    """As it appears inside other objects and in searches: without `bot`."""
    login = login or GHOST
    return {
        "id": numeric_id(login),
        "username": login,
        "name": login,
        "state": "active",
        "locked": False,
        "avatar_url": None,
        "web_url": f"{hub.url}/{quote(login)}",
    }


def profile(hub, login):
    return user(hub, login) | {"bot": is_bot(hub, login), "public_email": None, "created_at": stamp(hub.START)}


def member(hub, login, level, active=True):
    """`state` is the account's; the membership has its own."""
    return {
        **user(hub, login),
        "access_level": level,
        "membership_state": "active" if active else "awaiting",
        "created_at": stamp(hub.START),
        "expires_at": None,
    }


def group(hub, path):
    parent, _, name = path.rpartition("/")
    return {
        "id": numeric_id(path),
        "name": name,
        "path": name,
        "full_path": path,
        "parent_id": numeric_id(parent) if parent else None,
        "visibility": "private",
        "web_url": f"{hub.url}/groups/{path}",
    }


def invitation(path, level):
    return {
        "group_id": numeric_id(path),
        "group_name": path.rpartition("/")[2],
        "group_full_path": path,
        "group_access_level": level,
        "expires_at": None,
    }


def project(hub):
    name = hub.REPOSITORY.split("/")[1]
    return {
        "id": hub.PROJECT_ID,
        "name": name,
        "path": name,
        "path_with_namespace": hub.REPOSITORY,
        "namespace": {"id": numeric_id(hub.OWNER), "kind": "group", "path": hub.OWNER, "full_path": hub.OWNER},
        "default_branch": hub.DEFAULT_BRANCH,
        "visibility": "private",
        "web_url": web(hub),
    }


def state(pull):
    return "merged" if pull.merged else "closed" if pull.closed_at else "opened"


def simple_merge_request(hub, pull):
    return {
        "id": global_id(pull),
        "iid": pull.number,
        "project_id": hub.PROJECT_ID,
        "title": pull.title,
        "description": pull.description,
        "state": state(pull),
        "created_at": stamp(pull.created_at),
        "updated_at": stamp(pull.updated_at),
        "web_url": web(hub, f"/-/merge_requests/{pull.number}"),
    }


def listed_merge_request(hub, pull):
    merged = pull.merged
    return {
        **simple_merge_request(hub, pull),
        "author": user(hub, pull.author),
        "reviewers": [user(hub, login) for login in pull.reviewers],
        "draft": False,
        "sha": pull.head,
        "source_branch": pull.branch,
        "target_branch": pull.base,
        "source_project_id": hub.PROJECT_ID,
        "target_project_id": hub.PROJECT_ID,
        "closed_at": None if merged else stamp(pull.closed_at),
        "merged_at": merged and stamp(merged.at),
        "merge_user": merged and user(hub, merged.by),
        "merge_commit_sha": merged.sha if merged and merged.method != "rebase" else None,
        "squash": pull.squash_sha is not None,
        "squash_commit_sha": pull.squash_sha,
        "user_notes_count": len(pull.comments),
    }


def size(count):
    return f"{MAX_FILES}+" if count > MAX_FILES else str(count)


def merge_request(hub, pull):
    base, start = pull.source.diff_base(), hub.git.settle(pull.base, pull.versions[-1].start)
    return {
        **listed_merge_request(hub, pull),
        "changes_count": size(len(pull.source.diff())),
        "diff_refs": {"base_sha": base, "start_sha": start, "head_sha": pull.head},
    }


def version(pull, item):
    return {
        "id": item.id,
        "merge_request_id": global_id(pull),
        "head_commit_sha": item.head,
        "base_commit_sha": item.base,
        "start_commit_sha": item.start,
        "patch_id_sha": item.patch_id,
        "state": "overflow" if item.size > MAX_FILES else "collected",
        "real_size": size(item.size),
        "created_at": stamp(item.created_at),
    }


def diff(hub, change):
    old_path, text = change.previous_path or change.path, patch(change.old, change.new)
    if text:
        text += "\n"
    elif raw(change.old or "") != raw(change.new or ""):
        text = f"Binary files a/{old_path} and b/{change.path} differ\n"
    too_large = change.path in hub.too_large or len(text.encode()) >= MAX_PATCH
    collapsed = change.path in hub.collapsed
    return {
        "old_path": old_path,
        "new_path": change.path,
        "a_mode": "0" if change.old is None else "100644",
        "b_mode": "0" if change.new is None else "100644",
        "diff": "" if too_large or collapsed else text,
        "new_file": change.status == "added",
        "renamed_file": change.status == "renamed",
        "deleted_file": change.status == "removed",
        "generated_file": False,
        "too_large": too_large,
        "collapsed": collapsed,
    }


def commit(hub, item):
    """Names and addresses are whatever the commit says: nothing ties them to an account."""

    def signature(role, login):
        name = login if item.linked else "unlinked"
        return {f"{role}_name": name, f"{role}_email": f"{name}@example.com"}

    return {
        **signature("author", item.author),
        **signature("committer", item.committer),
        "id": item.sha,
        "short_id": item.sha[:8],
        "parent_ids": list(item.parents),
        "title": item.message.partition("\n")[0],
        "message": item.message,
        "authored_date": stamp(item.authored_at),
        "committed_date": stamp(item.committed_at),
        "created_at": stamp(item.committed_at),
        "web_url": web(hub, f"/-/commit/{item.sha}"),
    }


def approvals(hub, pull):
    rows = [
        {"user": user(hub, login)} | ({"approved_at": stamp(review.submitted_at)} if hub.approved_at_supported else {})
        for login, review in pull.approvals.items()
    ]
    return {
        "approved": bool(rows),
        "approved_by": rows,
        "user_has_approved": hub.token_login in pull.approvals,
        "user_can_approve": hub.token_login not in pull.approvals,
    }


def note(hub, pull, item):
    """Only GraphQL names the editor."""
    return {
        "id": item.id,
        "type": None,
        "body": item.body,
        "author": user(hub, item.login),
        "created_at": stamp(item.created_at),
        "updated_at": stamp(item.updated_at),
        "system": item.system,
        "noteable_id": global_id(pull),
        "noteable_iid": pull.number,
        "noteable_type": "MergeRequest",
        "project_id": hub.PROJECT_ID,
        "resolvable": False,
        "confidential": False,
        "internal": False,
        "commands_changes": {},
    }


def issue(hub, item):
    return {
        "id": 9000 + item.number,
        "iid": item.number,
        "project_id": hub.PROJECT_ID,
        "title": item.title,
        "description": item.body,
        "state": "opened" if item.state == "open" else "closed",
        "author": user(hub, item.author),
        "assignees": [user(hub, login) for login in item.assignees],
        "updated_at": stamp(item.updated_at),
        "web_url": web(hub, f"/-/issues/{item.number}"),
    }


def file(ref, sha, path, content):
    data = raw(content)
    return {
        "file_name": path.rpartition("/")[2],
        "file_path": path,
        "size": len(data),
        "encoding": "base64",
        "content": base64.b64encode(data).decode(),
        "content_sha256": hashlib.sha256(data).hexdigest(),
        "ref": ref,
        "blob_id": blob_id(content),
        "commit_id": sha,
    }


def pipeline(hub, item):
    return {
        "id": item.id,
        "project_id": hub.PROJECT_ID,
        "sha": item.sha,
        "ref": item.ref,
        "source": item.source,
        "status": "running",
        "created_at": stamp(item.created_at),
        "web_url": web(hub, f"/-/pipelines/{item.id}"),
    }


def job(hub, run):
    parent = next(one for one in hub.pipelines if one.job_id == run.id)
    return {
        "id": run.id,
        "name": parent.job_name,
        "status": "running",
        "ref": parent.ref,
        "tag": run.ref.startswith("refs/tags/"),
        "user": profile(hub, run.rerun_by or run.login),
        "commit": commit(hub, hub.git.objects[run.sha]),
        "pipeline": pipeline(hub, parent),
        "web_url": web(hub, f"/-/jobs/{run.id}"),
    }


def car(hub, item):
    pull = item.pull
    return {
        "id": item.id,
        "merge_request": simple_merge_request(hub, pull),
        "user": user(hub, pull.author),
        "pipeline": pipeline(hub, item.pipeline),
        "target_branch": pull.base,
        "status": "merged" if pull.merged else "fresh",
        "created_at": stamp(item.pipeline.created_at),
        "merged_at": pull.merged and stamp(pull.merged.at),
    }


def status(hub, item, ref):
    return {
        "id": item.id,
        "sha": item.sha,
        "ref": ref,
        "status": item.state,
        "name": item.context,
        "description": item.description,
        "target_url": item.target_url,
        "pipeline_id": item.pipeline_id,
        "allow_failure": False,
        "author": user(hub, hub.token_login),
        "created_at": stamp(item.created_at),
    }
