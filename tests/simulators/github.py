"""A GitHub with one repository, served on loopback: what it adds to the shared forge."""

import json

from tests.simulators import github_dialect
from tests.simulators import github_payloads as payloads
from tests.simulators.forge import Forge, Pull, Review, Run, locked
from tests.simulators.github_contract import published_contract
from tests.simulators.repository import Base


class PullRequest(Pull):
    # The pull requests of its stack, bottom first.
    stack = ()

    @locked
    def stack_on(self, lower, changes):
        """Start again from the head of `lower`, and target its branch. `join_stack` makes it a layer."""
        git = self.hub.git
        git.bases[lower.branch] = Base(lower.head, {})
        git.move(lower.branch, lower.head)
        self.source.base, self.source.commits = lower.branch, []
        self.source.commit(changes, self.author, self.author, self.hub.advance(1))
        self.activity[-1].after = self.head

    def join_stack(self, lower):
        layers = (*(lower.stack or [lower]), self)
        for layer in layers:
            layer.stack = layers

    @locked
    def rebase(self, by=None):
        super().rebase(by)
        # Reported of the live service: old reviews then name a commit that their authors never saw.
        for review in self.reviews:
            review.commit_id = self.head
        return self.head

    @locked
    def close(self):
        super().close()
        self.hub.name_queue_branches()

    @locked
    def review(self, login, state="APPROVED", body=""):
        submitted_at = None if state == "PENDING" else self.hub.advance(1)
        self.reviews.append(Review(self.hub.next_id(), login, state, body, self.head, submitted_at))
        return self.reviews[-1].id

    @locked
    def dismiss(self, review_id):
        {review.id: review for review in self.reviews}[review_id].state = "DISMISSED"

    @locked
    def environment(self, tmp_path, event="pull_request", run_id=None):
        hub = self.hub
        on_merge = event in {"pull_request", "pull_request_review"}
        sha = self.test_merge() if on_merge else hub.git.tip(hub.DEFAULT_BRANCH)
        ref = f"refs/pull/{self.number}/merge" if on_merge else None
        return hub.runner(tmp_path, event, payloads.event(hub, self, event), sha, run_id, ref)


def queue_branch(entry):
    """The sha in the name is the commit that the entry is built on, not the pull request's head."""
    return f"gh-readonly-queue/{entry.pull.base}/pr-{entry.pull.number}-{entry.onto}"


class GitHub(Forge):
    TOKEN = "simulated-workflow-token"
    SERVER_URL = "https://github.example"
    WORKFLOW = ".github/workflows/gate.yml"
    FORM_EVENT = "workflow_dispatch"

    dialect = github_dialect
    pull_type = PullRequest

    def __init__(self):
        super().__init__("github-actions[bot]")
        self.contract = published_contract()
        self.actions_readable = True
        self.trees = {}
        self.most_assignees = 10

    def name_queue_branches(self):
        self.git.temporary = {queue_branch(entry): entry.sha for entry in self.queue}

    @locked
    def merge_group_environment(self, tmp_path, pulls, method="merge", run_id=None):
        self.enqueue(pulls, method)
        self.name_queue_branches()
        last = self.queue[-1]
        ref = f"refs/heads/{queue_branch(last)}"
        payload = payloads.merge_group_event(self, last, ref)
        return self.runner(tmp_path, "merge_group", payload, last.sha, run_id, ref)

    def job_environment(self, tmp_path, event, by, ref, sha):
        payload = {"repository": payloads.repository(self), "sender": payloads.user(self, by)}
        payload |= {"schedule": "17 3 * * *"} if event == "schedule" else {"ref": ref}
        return self.runner(tmp_path, event, payload, sha, None, ref)

    def runner(self, tmp_path, event, payload, sha, run_id, ref=None):
        serial, ref = self.next_run(), ref or f"refs/heads/{self.DEFAULT_BRANCH}"
        run = Run(serial if run_id is None else int(run_id), event, payload["sender"]["login"], ref, sha)
        self.runs.append(run)
        # The port keeps the names apart when two simulators share a folder.
        stem = f"{self.port}-{serial}"
        event_file, summary, output = (tmp_path / f"{stem}-{name}" for name in ("event.json", "summary.md", "output"))
        tmp_path.mkdir(parents=True, exist_ok=True)
        event_file.write_text(json.dumps(payload), encoding="utf-8")
        summary.write_text("")
        output.write_text("")
        return {
            "GITHUB_ACTIONS": "true",
            "GITHUB_EVENT_NAME": event,
            "GITHUB_EVENT_PATH": str(event_file),
            "GITHUB_REPOSITORY": self.REPOSITORY,
            "GITHUB_API_URL": self.url,
            "GITHUB_GRAPHQL_URL": f"{self.url}/graphql",
            "GITHUB_SERVER_URL": self.SERVER_URL,
            "GITHUB_SHA": sha,
            "GITHUB_RUN_ID": str(run.id),
            "GITHUB_REF": ref,
            "GITHUB_WORKFLOW_REF": f"{self.REPOSITORY}/{self.WORKFLOW}@{ref}",
            "GITHUB_JOB": "gate",
            "GITHUB_RUN_ATTEMPT": "1",
            "GITHUB_ACTOR": run.login,
            "GITHUB_TRIGGERING_ACTOR": run.login,
            "GITHUB_TOKEN": self.TOKEN,
            "GITHUB_STEP_SUMMARY": str(summary),
            "GITHUB_OUTPUT": str(output),
        }
