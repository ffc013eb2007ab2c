"""The comparison of what users see with its snapshot. UPDATE_SNAPSHOTS=1 rewrites the snapshot."""

import os
import re
from pathlib import Path

SNAPSHOTS = Path(__file__).parents[1] / "render/snapshots"


def assert_snapshot(name, text):
    text = re.sub(r"\b[0-9A-HJKMNP-TV-Z]{26}\b", "RECORD-ID", text)
    if os.environ.get("UPDATE_SNAPSHOTS"):
        (SNAPSHOTS / name).write_text(text)
    assert text == (SNAPSHOTS / name).read_text()
