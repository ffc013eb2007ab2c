"""An acceptance that the first release wrote still covers the same live values. The ids here are that release's."""

import pytest

from tests.support.plans import plan, resource

ID = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/shop"
DRIFT = {
    "beside a value that is now noise": ("aws_glue_registry", {"arn": "a", "size": 1}, {"arn": "b", "size": 2}),
    "beside another spelling": ("acme_thing", {"scope": ID, "size": 1}, {"scope": ID.lower(), "size": 2}),
    "a block that is now compared by its fields": (
        "acme_thing",
        {"cors": [], "size": 1},
        {"cors": [{"origin": "*"}], "size": 2},
    ),
    "a value that is now hidden": (
        "aws_directory_service_shared_directory",
        {"notes": "CANARY1", "size": 1},
        {"notes": "CANARY2", "size": 2},
    ),
    "a role": (
        "kubernetes_role_v1",
        {"rule": [{"verbs": ["get"], "resources": ["pods"]}], "size": 1},
        {"rule": [{"verbs": ["get"], "resources": ["*"]}], "size": 2},
    ),
}
RELEASED_IDS = {
    "beside a value that is now noise": "08aedecfed06-fb477af8c96e78b5",
    "beside another spelling": "86933bc3c075-2505e288c19aefe7",
    "a block that is now compared by its fields": "86933bc3c075-dd70682feab18602",
    "a value that is now hidden": "7adfe106ab66-cd16cb901d61cee9",
    "a role": "ff0730f9f2c9-7aeea57b16171a45",
}


def accept(here, name):
    entry = f"{{id: {RELEASED_IDS[name]}, owner: ops, reason: Agreed., until: 2026-02-01}}"
    here.write(".gate/accepted.yml", f"version: 1\naccepted:\n- {entry}\n")


@pytest.mark.parametrize("name", DRIFT)
def test_it_covers_the_same_values_and_no_others(here, name):
    type, recorded, live = DRIFT[name]
    same, moved = (plan(resource(f"{type}.a", recorded, values, code={})) for values in (live, live | {"size": 3}))
    assert here.check(same).only["id"] != RELEASED_IDS[name]
    accept(here, name)
    result = here.check(same)
    assert result.only["status"] == "accepted"
    assert "CANARY" not in result.everything
    assert here.check(moved).only["status"] != "accepted"
