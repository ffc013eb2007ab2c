"""The wrong plan, or none, never passes."""

import pytest

from tests.support.finding import block
from tests.support.forges import both_forges
from tests.support.plans import plan, resource
from tests.support.reasons import assert_decided

CLEAN = plan(resource("acme_thing.a", live={"id": "a"}))
ROOT_MODULE = 'terraform {\n  backend "s3" {}\n}\n'


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("prod.json", '{"@level":"info","@message":"Terraform 1.15.5"}\n', "streams"),
        ("prod.json", b"PK\x03\x04rest", "binary plan"),
        ("prod.tfplan", b"PK\x03\x04rest", "binary plan"),
        ("prod.json", "\x1b[31mError: Failed to read the given file", "not valid JSON"),
        ("prod.json", '{"errors": [{"status": "404"}]}', "not a plan"),
        ("prod.json", '{"version": 4, "lineage": "a"}', "state file"),
    ],
)
def test_a_file_in_a_folder_that_should_have_been_a_plan(here, name, content, says):
    here.write("plans/staging.json", CLEAN)
    here.write(f"plans/{name}", content)
    result = here.check(None, "plans")
    assert result.exit == 2
    assert name in result.stderr
    assert says in result.stderr
    assert here.gate("scan", "plans", "--out", "out").exit != 0
    assert name in (here.root / "out/packet.json").read_text()


def test_other_json_in_a_folder_is_left_alone(here):
    here.write("stack/plan.json", CLEAN)
    for name, text in {"package.json": '{"name": "a"}', "tsconfig.json": "// settings\n{}", "list.json": "[]"}.items():
        here.write(f"stack/{name}", text)
    result = here.check(None, "stack")
    assert (result.exit, [stack["name"] for stack in result.report["stacks"]]) == (0, ["stack"])


def test_a_linked_folder_is_read_once(here):
    here.write("plans/staging/plan.json", CLEAN)
    here.write("elsewhere/plan.json", plan(resource("acme_thing.a", live={"id": "a"}, planned=None)))
    for name, target in {"prod": "../elsewhere", "again": "staging", "loop": ".."}.items():
        (here.root / "plans" / name).symlink_to(target)
    result = here.check(None, "plans")
    assert ([one["name"] for one in result.report["stacks"]], result.exit) == (["plans/prod", "plans/staging"], 3)


def test_a_root_with_code_and_no_plan(here):
    for folder in ("envs/staging", "envs/prod", "envs/examples/basic"):
        here.write(f"{folder}/main.tf", ROOT_MODULE)
    here.write("envs/network/main.tf", 'resource "acme_thing" "a" {}\n')
    here.write("envs/staging/plan.json", CLEAN)
    assert "envs/prod is a root module, and has no plan" in here.check(None, "envs").stderr
    assert here.check(None, "envs", "--expect", "envs/staging").exit == 0
    assert here.gate("scan", "envs", "--out", "out").exit != 0
    assert "envs/prod" in (here.root / "out/packet.json").read_text()


def test_a_plan_over_the_limit_in_a_folder_is_not_read(here):
    here.write("plans/prod.json", '{"a": 1')
    with (here.root / "plans/prod.json").open("r+b") as sparse:
        sparse.truncate(1 << 36)
    assert "over the limit" in here.check(None, "plans").stderr


@both_forges
@pytest.mark.parametrize(("on_the_base", "kinds"), [(block(), [("empty_state", "the state")]), ("", [])])
def test_an_empty_state_for_code_that_the_base_branch_has(run, hub, on_the_base, kinds):
    hub.base_files["main.tf"] = on_the_base
    hub.push({"main.tf": block() + "# a comment\n"})
    result = run(plan(resource("acme_thing.a", planned={"size": 1})), code=block() + "# a comment\n")
    assert (result.kinds, result.exit) == (kinds, 3 if kinds else 0)


@both_forges
@pytest.mark.parametrize(("added", "exit"), [("lifecycle { ignore_changes = [encrypted] }\n", 3), ("", 0)])
def test_an_ignore_changes_in_a_file_that_does_not_parse(run, hub, added, exit):
    unusual = "locals {\n  a = 1 <=> 2\n}\n"
    old = 'resource "acme_thing" "b" {\n  lifecycle { ignore_changes = [size] }\n}\n'
    code = f'{unusual}{old}resource "acme_thing" "a" {{\n{added}}}\n'
    hub.base_files["main.tf"] = f'{unusual}{old}resource "acme_thing" "a" {{\n}}\n'
    hub.push({"main.tf": "# a comment\n" + code})
    assert_decided(run(CLEAN, code="# a comment\n" + code), exit, unmet={"risky-suppression"} if exit else set())


def test_a_comment_in_a_blocks_heading_hides_nothing(run, hub):
    code = '/* a */ resource "acme_thing" "a" {\n  lifecycle { ignore_changes = [encrypted] }\n}\n'
    hub.push({"main.tf": code})
    result = run(plan(resource("acme_thing.a", live={"encrypted": True})), code=code)
    assert_decided(result, 3, unmet={"risky-suppression"})


def test_an_actions_arguments_are_shown_masked_and_bound(here):
    def run(command):
        action = {"address": "action.local_command.a", "type": "local_command", "name": "a"}
        action |= {"config_values": {"command": command, "stdin": "CANARY"}, "config_sensitive": {"stdin": True}}
        return here.check(plan(action_invocations=[action]))

    first, second = run("true"), run("reboot")
    assert first.report["changes"][0]["digest"] != second.report["changes"][0]["digest"]
    assert all("reboot" in text for text in second.files.values())
    assert "CANARY" not in second.everything


BLOCKS_PEOPLE = "rules: [{name: no-hands, when: {attribution: person}, block: Undo it.}]"
DRIFTED = plan(
    resource("aws_sqs_queue.a", {"delay_seconds": 1}, {"delay_seconds": 2}, code={}), timestamp="2026-01-05T11:00:00Z"
)


@pytest.mark.parametrize("arguments", [(), ("--audit-log", "trial")])
def test_a_log_that_is_not_read_lifts_no_rule(here, arguments):
    assert_decided(here.check("port-opened-reverted", *arguments, policy=BLOCKS_PEOPLE), 1, blocks={"no-hands"})


def test_a_named_log_that_cannot_be_read_needs_a_person(here):
    assert here.check(DRIFTED).exit == 0
    result = here.check(DRIFTED, "--audit-log", "trial")
    assert (result.exit, ("source_conflict", "the audit log") in result.kinds) == (3, True)
