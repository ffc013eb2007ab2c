import pytest

from gate.forge.detect import find_job
from gate.forge.interface import ForgeError
from tests.simulators.server import Reply


def test_a_token_that_may_not_read_the_queue_follows_its_branches(hub, tmp_path):
    pulls = [hub.open_pull(changes={name: "text"}) for name in "abc"]
    job = find_job(hub.merge_group_environment(tmp_path, [pulls[2], pulls[0], pulls[1]]))
    by_entries = job.members()
    refusal = Reply({"errors": [{"type": "FORBIDDEN", "message": "Resource not accessible by integration"}]})
    hub.intercept = lambda request, answer: refusal if "graphql" in request.path else answer()
    assert [pull.number for pull in by_entries] == [10, 8, 9]
    assert job.members() == by_entries
    del hub.git.temporary[next(name for name in hub.git.temporary if "pr-10-" in name)]
    with pytest.raises(ForgeError, match="no longer in the merge queue"):
        job.members()
