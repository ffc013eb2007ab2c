"""The GraphQL route: who last edited a note, which REST does not tell, and many merge requests at once."""

from functools import cache

import graphql

from tests.simulators import gitlab_payloads as payloads
from tests.simulators.server import Reply, connection, fields

SUPPORTED = """
scalar Time
scalar NoteID
type UserCore { id: ID!, username: String!, name: String!, bot: Boolean! }
type Note {
  id: NoteID!, body: String!, system: Boolean!, internal: Boolean, author: UserCore
  createdAt: Time!, updatedAt: Time!, lastEditedAt: Time, lastEditedBy: UserCore
}
type PageInfo { hasNextPage: Boolean!, hasPreviousPage: Boolean!, startCursor: String, endCursor: String }
type NoteConnection { nodes: [Note], pageInfo: PageInfo! }
type UserCoreConnection { nodes: [UserCore] }
type Commit { sha: String!, authorName: String, authorEmail: String, committerName: String, committerEmail: String }
type CommitConnection { nodes: [Commit] }
type MergeRequest {
  iid: String!, mergedAt: Time, notes(first: Int, after: String): NoteConnection!
  approvedBy(first: Int): UserCoreConnection, commits(first: Int): CommitConnection
  author: UserCore, commitCount: Int
}
type MergeRequestConnection { nodes: [MergeRequest] }
type Project {
  mergeRequest(iid: String!): MergeRequest, mergeRequests(iids: [String!], first: Int): MergeRequestConnection
}
type Query { currentUser: UserCore, note(id: NoteID!): Note, project(fullPath: ID!): Project }
"""


@cache
def schema():
    return graphql.build_schema(SUPPORTED)


def user(hub, login):
    login = login or payloads.GHOST
    return {
        "id": f"gid://gitlab/User/{payloads.numeric_id(login)}",
        "username": login,
        "name": payloads.user(hub, login)["name"],
        "bot": payloads.is_bot(hub, login),
    }


def notes(hub, pull):
    return [
        {
            "id": f"gid://gitlab/Note/{note.id}",
            "body": note.body,
            "system": note.system,
            "internal": payloads.note(hub, pull, note)["internal"],
            "author": user(hub, note.login),
            "createdAt": payloads.stamp(note.created_at),
            "updatedAt": payloads.stamp(note.updated_at),
            "lastEditedAt": payloads.stamp(note.updated_at),  # set even when nobody has edited it
            "lastEditedBy": note.editor and user(hub, note.editor),
        }
        for note in pull.notes
    ]


def listed(nodes):
    return lambda _info, first=100, after=None: connection(nodes(), min(first, 100), after)


def commit_node(hub, commit):
    found = payloads.commit(hub, commit)
    people = [(role, part) for role in ("author", "committer") for part in ("name", "email")]
    return {"sha": commit.sha} | {role + part.title(): found[f"{role}_{part}"] for role, part in people}


def merge_request_node(hub, pull):
    return {
        "iid": str(pull.number),
        "mergedAt": pull.merged and payloads.stamp(pull.merged.at),
        "notes": listed(lambda: notes(hub, pull)),
        "approvedBy": listed(lambda: [user(hub, login) for login in pull.approvals]),
        "commits": listed(lambda: [commit_node(hub, commit) for commit in pull.source.commits[::-1]]),
        "commitCount": len(pull.source.commits),
        "author": user(hub, pull.author),
    }


def root(hub):
    """What is not there is null, without an error."""

    def note(_info, id):
        return next((one for pull in hub.pulls.values() for one in notes(hub, pull) if one["id"] == id), None)

    def merge_request(_info, iid):
        pull = next((pull for pull in hub.pulls.values() if str(pull.number) == iid), None)
        return pull and merge_request_node(hub, pull)

    def merge_requests(_info, iids, first=100):
        """Newest first, whatever the order of `iids`."""
        pulls = [pull for pull in reversed(hub.pulls.values()) if str(pull.number) in iids]
        return connection([merge_request_node(hub, pull) for pull in pulls], min(first, 100), None)

    def project(_info, fullPath):
        found = {"mergeRequest": merge_request, "mergeRequests": merge_requests}
        return found if fullPath.lower() == hub.REPOSITORY else None

    return {"currentUser": user(hub, hub.token_login), "note": note, "project": project}


def answer(hub, request):
    body = fields(request)
    result = graphql.graphql_sync(schema(), body.get("query", ""), root(hub), variable_values=body.get("variables"))
    hub.violations.extend(f"POST /api/graphql: {error.message}" for error in result.errors or [])
    return Reply(result.formatted)
