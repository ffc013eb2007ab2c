"""A finding's location is in the user's own code."""

import pytest

from tests.support.plans import plan, resource

TABLE = '\n\nresource "aws_dynamodb_table" "t" {\n}\n'


@pytest.mark.parametrize(
    ("outer", "inner", "code", "location"),
    [
        ("./app", "./db", TABLE, ("app/db/main.tf", 3)),
        ("./app", "./db", "", ("app/main.tf", 2)),
        ("./app", "example/db/aws", TABLE, ("app/main.tf", 2)),
        ("example/app/aws", "./db", TABLE, ("main.tf", 1)),
    ],
    ids=["local", "block removed", "inner one not downloaded", "outer one not downloaded"],
)
def test_the_nearest_place_in_the_users_code(here, outer, inner, code, location):
    made = plan(resource("module.app.module.db.aws_dynamodb_table.t", live={"name": "t"}, planned=None))
    call = made["configuration"]["root_module"]["module_calls"]["app"]
    call["source"], call["module"]["module_calls"]["db"]["source"] = outer, inner
    here.write("app/main.tf", '\nmodule "db" {\n}\n')
    here.write("app/db/main.tf", code)
    assert tuple(here.check(made, code='module "app" {\n}\n').only["location"].values()) == location
