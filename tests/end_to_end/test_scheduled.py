"""The scan's pipelines, under real runners and with one stack that cannot be planned."""

import json

import pytest

from tests.support.forges import gitlab_only
from tests.support.pipelines import CODE, EVERY_CHANGE
from tests.support.runners import Actions, GitLabCi

pytestmark = pytest.mark.tools


def broken_then_mended(runner, scan, packet_file):
    """Returns what `scan` returned each time."""
    here, hub = runner.here, runner.hub
    for stack in ("envs/dev", "envs/test"):
        here.write(f"{stack}/main.tf", CODE)
    runner.init("--scan")
    runner.adopt(EVERY_CHANGE.replace("}}]", "}, owner: admin}]"))
    results = []
    for code, unread in (("resource {", [["envs/dev"]]), (CODE, [])):
        here.write("envs/dev/main.tf", code)
        results.append(scan(hub.schedule_environment(runner.tmp_path)))
        packet = json.loads(packet_file.read_text())
        assert [source["scope"] for source in packet["unread"]] == unread
        assert "envs/test" in [loose_end["stack"] for loose_end in packet["loose_ends"]]
        assert [(issue.state, issue.assignees) for issue in hub.issues] == [("open", ["admin"])]
    return results


def test_the_github_workflow(here, hub, tmp_path):
    actions = Actions(here, hub, tmp_path)
    packet = actions.store / "drift-scan/packet.json"
    broken, mended = broken_then_mended(actions, lambda job: actions.run("drift-gate-scan.yml", job), packet)
    assert (broken.returncode, mended.returncode) == (1, 0)
    assert "Failure - Main Scan" in broken.stdout


@gitlab_only
def test_the_gitlab_pipeline(here, hub, tmp_path):
    gitlab = GitLabCi(here, hub, tmp_path)
    packet = gitlab.artifact("drift-gate-scan", "gate-scan/packet.json")
    assert broken_then_mended(gitlab, lambda job: gitlab.run(job).jobs["drift-gate-scan"], packet) == [2, 3]
