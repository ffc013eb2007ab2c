"""The GraphQL route: who the token is, the merge queue, commits, pull requests, and moving a branch."""

import re
from functools import cache, partial

import graphql

from tests.simulators import branches
from tests.simulators import github_payloads as payloads
from tests.simulators.forge import NO_COMMIT
from tests.simulators.github_api import FORBIDDEN, pulls_of_commit
from tests.simulators.server import Reply, connection, fields

SUPPORTED = """
scalar DateTime
interface Node { id: ID! }
interface Actor { login: String! }
type User implements Actor { login: String! }
type Bot implements Actor { login: String! }
scalar URI
type IssueComment implements Node {
  id: ID!, url: URI!, body: String!, author: Actor, editor: Actor
  createdAt: DateTime!, updatedAt: DateTime!, lastEditedAt: DateTime
}
type IssueCommentConnection { nodes: [IssueComment], pageInfo: PageInfo! }
enum PullRequestReviewState { APPROVED, CHANGES_REQUESTED, COMMENTED, DISMISSED, PENDING }
type PullRequestReview { state: PullRequestReviewState!, body: String!, submittedAt: DateTime, author: Actor }
type PullRequestReviewConnection { nodes: [PullRequestReview], pageInfo: PageInfo! }
scalar GitObjectID
interface GitObject { oid: GitObjectID! }
type GitActor { name: String, user: User }
type Commit implements GitObject {
  oid: GitObjectID!, message: String!, committedDate: DateTime!, author: GitActor, committer: GitActor
  parents(first: Int): CommitConnection!, associatedPullRequests(first: Int): PullRequestConnection
}
type CommitConnection { nodes: [Commit] }
type PullRequest {
  number: Int!, title: String!, body: String!, baseRefName: String!, headRefOid: GitObjectID!, author: Actor
  mergedAt: DateTime, mergedBy: Actor, mergeCommit: Commit
  headRefName: String!, headRepository: Repository, commits(first: Int): PullRequestCommitConnection!
  comments(first: Int): IssueCommentConnection!, reviews(first: Int): PullRequestReviewConnection
}
type PullRequestCommit { commit: Commit! }
type PullRequestCommitConnection { nodes: [PullRequestCommit], pageInfo: PageInfo! }
type PullRequestConnection { nodes: [PullRequest], pageInfo: PageInfo! }
type PageInfo { hasNextPage: Boolean!, hasPreviousPage: Boolean!, startCursor: String, endCursor: String }
type MergeQueueEntry { position: Int!, headCommit: Commit, baseCommit: Commit, pullRequest: PullRequest }
type MergeQueueEntryConnection { nodes: [MergeQueueEntry], pageInfo: PageInfo!, totalCount: Int! }
type MergeQueue { entries(first: Int, after: String): MergeQueueEntryConnection }
type Repository {
  nameWithOwner: String!
  mergeQueue(branch: String): MergeQueue, object(expression: String): GitObject, pullRequest(number: Int!): PullRequest
}
type Query { viewer: User!, node(id: ID!): Node, repository(owner: String!, name: String!): Repository }
scalar GitRefname
input RefUpdate { name: GitRefname!, beforeOid: GitObjectID, afterOid: GitObjectID!, force: Boolean = false }
input UpdateRefsInput { repositoryId: ID!, refUpdates: [RefUpdate!]! }
type UpdateRefsPayload { clientMutationId: String }
type Mutation { updateRefs(input: UpdateRefsInput!): UpdateRefsPayload }
"""


class Rejected(Exception):
    """An error that GitHub would answer with too."""

    kind = None


class UnknownNode(Rejected):
    kind = "NOT_FOUND"


class Forbidden(Rejected):
    kind = "FORBIDDEN"


@cache
def supported_schema():
    return graphql.build_schema(SUPPORTED)


def actor(login):
    if login is None:
        return None
    return {"__typename": "Bot" if payloads.is_bot(login) else "User", "login": login.removesuffix("[bot]")}


def listed(nodes):
    """The resolver of a connection, whose `nodes` are made only if it is asked for."""

    def resolve(_info, first=None, after=None, **_):
        if first is None or not 0 <= first <= 100:
            raise ValueError("a connection needs a `first` of at most 100")
        return connection(nodes(), first, after)

    return resolve


def comment_node(hub, pull, comment):
    return {
        "__typename": "IssueComment",
        "id": payloads.identity("IC", comment.id)["node_id"],
        "url": payloads.web(hub, f"/pull/{pull.number}#issuecomment-{comment.id}"),
        "body": comment.body,
        "author": actor(comment.login),
        "editor": actor(comment.editor),
        "createdAt": payloads.stamp(comment.created_at),
        "updatedAt": payloads.stamp(comment.updated_at),
        "lastEditedAt": payloads.stamp(comment.updated_at) if comment.editor else None,
    }


def review_node(review):
    at = review.submitted_at and payloads.stamp(review.submitted_at)
    return {"state": review.state, "body": review.body, "submittedAt": at, "author": actor(review.login)}


def pull_node(hub, pull):
    merged = pull.merged
    return {
        "number": pull.number,
        "title": pull.title,
        "body": "",
        "baseRefName": pull.base,
        "headRefOid": pull.head,
        "headRefName": pull.branch,
        "headRepository": {"nameWithOwner": hub.REPOSITORY},
        "commits": listed(lambda: [{"commit": commit_node(hub, commit)} for commit in pull.source.commits[:250]]),
        "author": actor(pull.author),
        "mergedAt": merged and payloads.stamp(merged.at),
        "mergedBy": merged and actor(merged.by),
        "mergeCommit": merged and {"oid": merged.sha},
        "comments": listed(lambda: [comment_node(hub, pull, comment) for comment in pull.comments]),
        "reviews": listed(lambda: list(map(review_node, pull.reviews))),
    }


def git_object(hub, _info, expression):
    """A revision that names nothing, such as one beyond the first commit, gives null without an error."""
    ref, back = re.fullmatch(r"(.*?)(?:~(\d+))?", expression).groups("0")
    sha = hub.git.resolve(ref)
    for _ in range(int(back)):
        sha = sha and next(iter(hub.git.objects[sha].parents), None)
    commit = hub.git.objects.get(sha)
    return commit and commit_node(hub, commit)


def commit_node(hub, commit):
    def signature(login):
        return {"name": login, "user": {"login": login} if commit.linked and login else None}

    sha = commit.sha
    return {
        "__typename": "Commit",
        "oid": sha,
        "message": commit.message,
        "committedDate": payloads.stamp(commit.committed_at),
        "author": signature(commit.author),
        "committer": signature(commit.committer),
        "parents": listed(lambda: [{"oid": parent} for parent in commit.parents]),
        "associatedPullRequests": listed(lambda: [pull_node(hub, pull) for pull in pulls_of_commit(hub, sha)]),
    }


def pull_request(hub, _info, number):
    if number not in hub.pulls:
        raise UnknownNode(f"Could not resolve to a PullRequest with the number of {number}.")
    return pull_node(hub, hub.pulls[number])


def merge_queue(hub, branch):
    if hub.token_login == "github-actions[bot]":
        raise Forbidden(FORBIDDEN)
    nodes = [
        {
            "position": position,
            "headCommit": {"oid": entry.sha},
            "baseCommit": {"oid": entry.onto},
            "pullRequest": {"number": entry.pull.number, "headRefOid": entry.pull.head},
        }
        for position, entry in enumerate((entry for entry in hub.queue if entry.pull.base == branch), 1)
    ]
    return {"entries": listed(lambda: nodes)} if nodes else None


def update_refs(hub, _info, input):
    if input["repositoryId"] != payloads.repository(hub)["node_id"]:
        raise UnknownNode(f"Could not resolve to a node with the global id of '{input['repositoryId']}'")
    if "branches" not in hub.writable:
        raise Forbidden(FORBIDDEN)
    [update] = input["refUpdates"]
    branch, after = update["name"].removeprefix("refs/heads/"), update["afterOid"]
    tip = hub.git.branches().get(branch, NO_COMMIT)
    if update.get("beforeOid", tip) != tip or not (update["force"] or tip in hub.git.ancestors(after)):
        raise Rejected("Something went wrong while executing your query.")
    if after == NO_COMMIT:
        branches.delete(hub, branch)
    else:
        branches.point(hub, branch, after)
    return {"clientMutationId": None}


def root(hub):
    def repository(_info, owner, name, **_):
        if f"{owner}/{name}".lower() != hub.REPOSITORY:
            raise UnknownNode(f"Could not resolve to a Repository with the name '{owner}/{name}'.")
        return {
            "mergeQueue": lambda _info, branch=None: merge_queue(hub, branch or hub.DEFAULT_BRANCH),
            "object": partial(git_object, hub),
            "pullRequest": partial(pull_request, hub),
        }

    def node(_info, id):
        for pull in hub.pulls.values():
            for comment in pull.comments:
                if payloads.identity("IC", comment.id)["node_id"] == id:
                    return comment_node(hub, pull, comment)
        raise UnknownNode(f"Could not resolve to a node with the global id of '{id}'")

    queries = {"viewer": {"login": hub.token_login}, "node": node, "repository": repository}
    return queries | {"updateRefs": partial(update_refs, hub)}


@cache
def problems(schema, query):
    return graphql.validate(schema, graphql.parse(query))


def answer(hub, request):
    """Errors come with status 200, as they do from GitHub."""
    body = fields(request)
    # Executing against the published schema checks the reply's types as well as the query.
    schema, query = hub.contract.graphql_schema if hub.contract else supported_schema(), body.get("query", "")
    # Validating takes longer than answering, and the same queries come again and again with other commits in them.
    shape = re.sub(r"[0-9a-f]{40}", "", query)
    result = graphql.ExecutionResult(None, problems(schema, shape))
    if not result.errors:
        document = graphql.parse(query, no_location=True)
        result = graphql.execute_sync(schema, document, root(hub), variable_values=body.get("variables"))
    if result.data is not None and (unsupported := problems(supported_schema(), shape)):
        hub.violations.append(f"POST /graphql: not simulated: {unsupported[0].message}")
    reply = {} if result.data is None else {"data": result.data}
    for error in result.errors or []:
        kind = getattr(error.original_error, "kind", None)
        reply.setdefault("errors", []).append(error.formatted | ({"type": kind} if kind else {}))
        if not isinstance(error.original_error, Rejected):
            hub.violations.append(f"POST /graphql: {error.message}")
    return Reply(reply)
