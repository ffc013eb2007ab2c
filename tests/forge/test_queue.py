import pytest

from gate.forge.detect import find_job
from gate.forge.interface import ForgeError


def test_the_workflows_token_may_not_read_the_queue_and_follows_its_branches(hub, tmp_path):
    pulls = [hub.open_pull(changes={name: "text"}) for name in "abc"]
    job = find_job(hub.merge_group_environment(tmp_path, [pulls[2], pulls[0], pulls[1]]))
    by_branches = job.members()
    assert [pull.number for pull in by_branches] == [10, 8, 9]
    del hub.git.temporary[next(name for name in hub.git.temporary if "pr-10-" in name)]
    with pytest.raises(ForgeError, match="no longer in the merge queue"):
        job.members()
    hub.token_login = "admin"
    assert job.members() == by_branches


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
def test_an_entry_that_has_been_merged_is_no_longer_a_member(hub, tmp_path, method):
    ahead, own = (hub.open_pull(changes={name: "text"}) for name in "ab")
    job = find_job(hub.merge_group_environment(tmp_path, [ahead, own], method))
    ahead.merge(method)
    assert [pull.number for pull in job.members()] == [own.number]
