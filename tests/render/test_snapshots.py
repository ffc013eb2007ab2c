"""What users see. To rewrite the snapshots, run this with UPDATE_SNAPSHOTS=1, and read the difference."""

import pytest

from tests.support.snapshots import assert_snapshot


@pytest.mark.parametrize("case", ["needle", "port-opened-beside-rule", "import-replaces", "untouched"])
def test_comment_and_text(here, case):
    result = here.check(case)
    assert_snapshot(f"{case}.md", result.files["markdown"])
    assert_snapshot(f"{case}.txt", result.files["text"])


def test_an_approved_pull_request(run, hub):
    hub.review("admin")
    run("retention-overwritten")
    hub.review("reviewer", body="400 days is what the auditors asked for.")
    result = run()
    assert_snapshot("approved.md", result.files["markdown"])
    assert_snapshot("approved.json", result.stdout)
