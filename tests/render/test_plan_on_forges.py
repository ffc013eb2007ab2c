"""The plan, the patches and the state share one comment, which each forge must take."""

import json
import re

from tests.support.fixing import drifted
from tests.support.forges import both_forges, on_gitlab
from tests.support.hostile_text import EVIL, outside_code
from tests.support.plans import plan, resource


@both_forges
def test_a_crowded_comment_of_hostile_text_fits_and_stays_text(run, hub):
    text, key = EVIL + "🟥" * 150, json.dumps(EVIL)
    drift = [drifted(f"acme_net.d{n}", {f"note{n}": "a"}, {f"note{n}": text}) for n in range(40)]
    code = "".join(f'resource "acme_net" "d{n}" {{\n  note{n} = "a"\n}}\n' for n in range(40))
    replaced = resource(
        f"acme_db.r[{key}]",
        live={"map": {EVIL: "a"}},
        planned={"map": {EVIL: text}},
        actions=["delete", "create"],
        replace_paths=[["map"]],
        row={"previous_address": f"acme_db.old[{key}]"},
    )
    new = [resource(f"acme_queue.q{n}", planned={"note": f"{n}{text}", "script": f"a\n{text}"}) for n in range(150)]
    gone = resource("acme_zone.z", live={"name": "precious"}, planned=None)
    result = run(plan(*drift, replaced, *new, gone), code=code)
    [comment] = hub.comments
    limit = 200_000 if on_gitlab(hub) else 65_000
    assert result.report["decision"] == "needs_approval"
    assert limit * 0.7 < len(comment.body.encode()) <= limit
    assert all(part in comment.body for part in ('- name = "precious"', "Patch to put it", "no room here"))
    assert not re.search(r"@\w|(?m:^/\w)", outside_code(comment.body))
