"""What is fixed, adopted, reverted and refused, on recorded plans."""

import shutil
import subprocess

import pytest

from tests.estate import recordings
from tests.estate.changes import CHANGES
from tests.support.fixing import LOGS, assert_refused, assert_replaces, drifted, fix, retention, untouched
from tests.support.plans import ROOT, plan, resource
from tests.support.snapshots import assert_snapshot

SHARED = {"acl-rule-widened", "public-policies-allowed-in-module"}


def case(here, name, *options):
    here.use_case(name)
    return fix(here, None, {}, *options)


def test_the_estate(here):
    """tests/estate/round_trip.py shows on real Terraform that these patches leave no change."""
    shutil.copytree(ROOT / "tests/estate/code", here.root, dirs_exist_ok=True)
    shown, left = [], set()
    for name, change in CHANGES.items():
        if change.kind == "drift":
            here.write("plan.json", recordings.plans()["terraform", name])
            result = here.gate("fix", "plan.json", "--only", change.address)
            left |= {name} if result.exit else set()
            shown.append(f"# {name}\n{result.stdout}{result.stderr if result.exit else ''}")
    assert left == {*SHARED, "secret-parameter-overwritten"}
    assert "CANARY" not in "".join(shown)
    assert_snapshot("../../fix/snapshots/estate.txt", "\n".join(shown))


@pytest.mark.parametrize("name", ["port-opened-reverted", "port-opened-beside-rule", "admin-attached"])
def test_a_critical_opening_is_only_written_when_it_is_named(here, name):
    fixed = case(here, name)
    assert (fixed.exit, fixed.files) == (3, {})
    assert "critical opening" in fixed.said
    named = fix(here, None, {}, "--only", here.check().only["id"])
    assert (named.exit, list(named.files)) == (0, ["main.tf"])


@pytest.mark.parametrize("name", ["untouched", "port-opened-codified", "import-clean", "table-destroyed"])
def test_nothing_to_fix(here, name):
    assert case(here, name) == (0, "", "Nothing to fix.\n", {})


@pytest.mark.parametrize(
    ("name", "reason", "place"),
    [
        ("secret-changed", "a hidden value is never written", "main.tf:10"),
        ("public-block-deleted", "deleted by hand", "main.tf:5"),
        ("refresh-only", "Give a full plan", "main.tf:3"),
    ],
)
def test_left_for_a_person(here, name, reason, place):
    assert_refused(case(here, name), reason, place)


@pytest.mark.parametrize(
    ("name", "file"), [("import-replaces", "main.tf"), ("import-replaces-in-module", "modules/store/main.tf")]
)
def test_an_import_is_mended(here, name, file):
    fixed = case(here, name)
    assert (fixed.exit, list(fixed.files)) == (0, [file])
    assert 'hash_key     = "order_id"' in fixed.files[file]
    assert 'name = "order_id"' in fixed.files[file]
    assert '"id"' not in fixed.files[file]


def test_a_revert_of_an_undeclared_rule_takes_two_applies(here):
    fixed = case(here, "port-opened-beside-rule", "--revert")
    assert fixed.exit == 0
    assert "The first imports aws_security_group_rule.db_ingress_5432. Then delete" in fixed.said
    assert "to = aws_security_group_rule.db_ingress_5432" in fixed.files["main.tf"]


def test_a_revert_stops_ignoring_the_attribute(here):
    fixed = case(here, "retention-ignored", "--revert")
    assert "ignore_changes = []" in fixed.files["main.tf"]
    assert "retention_in_days = 365" in fixed.files["main.tf"]


def test_a_revert_leaves_an_ignore_changes_that_hides_more(here):
    code = f'resource "{LOGS}" "a" {{\n  tags = {{ A = 1 }}\n  lifecycle {{\n    ignore_changes = [tags]\n  }}\n}}\n'
    planned = plan(resource(f"{LOGS}.a", {"tags": {"A": "1", "Old": "x"}}, {"tags": {"A": "2", "Old": "x"}}))
    assert_refused(fix(here, planned, code, "--revert"), "also keeps tags", "main.tf:4")


def test_an_unset_attribute_gets_the_live_value_or_with_revert_the_recorded_one(here):
    planned = plan(
        resource("aws_db_instance.a", {"backup_retention_period": 7}, {"backup_retention_period": 1}, code={})
    )
    code = 'resource "aws_db_instance" "a" {}\n'
    assert_replaces(here, planned, code, "{}", "{\n  backup_retention_period = 1\n}")
    assert_replaces(here, planned, code, "{}", "{\n  backup_retention_period = 7\n}", "--revert")


@pytest.mark.parametrize("options", [[], ["--revert"]])
def test_a_value_that_was_written_after_the_plan_stays(here, options):
    sides = ({"subnet_ids": [f"subnet-{n}"]} for n in "12")
    code = 'resource "aws_network_acl" "a" { subnet_ids = ["subnet-3"] }'
    fixed = fix(here, plan(resource("aws_network_acl.a", *sides, code={})), code, *options)
    assert_refused(fixed, "plan again if the code is newer", "main.tf:1")


def test_the_diff_has_live_text_that_looks_like_a_runners_command(here):
    planned = plan(drifted("aws_sns_topic.a", {"display_name": "a"}, {"display_name": "##[error]"}))
    fixed = fix(here, planned, 'resource "aws_sns_topic" "a" { display_name = "a" }\n')
    assert '"##\\u005berror]"' in fixed.files["main.tf"]
    assert f"+{fixed.files['main.tf']}" in fixed.diff


def test_a_revert_writes_nothing_where_the_apply_reverts(here):
    assert case(here, "port-opened-reverted", "--revert") == (0, "", "Nothing to fix.\n", {})


def test_an_adopted_rule_gets_its_parents_provider(here):
    here.use_case("port-opened-beside-rule")
    code = (
        (here.root / "main.tf")
        .read_text()
        .replace('"aws_security_group" "db" {', '"aws_security_group" "db" {\n  provider = aws.west')
    )
    assert fix(here, None, code, "--only=aws_security_group.db").diff.count("= aws.west\n") >= 2


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ('  key = "CANARY-7be2"\n\n  retention_in_days = 30\n', ""),
        ('  key               = "CANARY-7be2"\n  retention_in_days = 30\n', "--unidiff-zero"),
        ("  retention_in_days = 30 # as for CANARY-7be2\n", "only --write can apply it"),
    ],
)
def test_the_diff_shows_no_secret_that_stands_near_the_edit(here, content, note):
    code = f'resource "{LOGS}" "a" {{\n{content}}}\n'
    planned = plan(retention(), resource("aws_ssm_parameter.p", live={"value": "CANARY-7be2"}, marks={"value": True}))
    fixed = fix(here, planned, code)
    assert fixed.files == {"main.tf": code.replace("30", "7")}
    assert "CANARY" not in fixed.diff + fixed.said
    assert note in fixed.said


@pytest.mark.parametrize("saved", [lambda code: code, lambda code: "\ufeff" + code.replace("\n", "\r\n").rstrip()])
def test_git_applies_the_diff(here, saved):
    code = saved(f'resource "{LOGS}" "a" {{\n\tretention_in_days = 30\n}}\n').encode()
    fixed = fix(here, plan(retention()), {"main.tf": code})
    here.write("main.tf", code)
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=fixed.diff.encode(), cwd=here.root, check=True)
    assert (here.root / "main.tf").read_bytes().decode() == fixed.files["main.tf"]


def test_a_switch_that_repeats_a_status_is_not_written(here):
    sides = {"state": "ENABLED", "is_enabled": True}, {"state": "DISABLED", "is_enabled": False}
    planned = plan(resource("aws_cloudwatch_event_rule.a", *sides, code={}))
    assert_replaces(here, planned, 'resource "aws_cloudwatch_event_rule" "a" {}\n', "{}", '{\n  state = "DISABLED"\n}')


def test_a_name_that_only_follows_its_id_is_not_written(here):
    old, new = ({"launch_template": [{"id": f"lt-{n}", "name": f"app-{n}"}]} for n in "12")
    planned = plan(
        resource("aws_autoscaling_group.a", old, new, {"launch_template": [{"id": "lt-1", "name": "app-2"}]})
    )
    code = 'resource "aws_autoscaling_group" "a" {\n  launch_template {\n    id = "lt-1"\n  }\n}\n'
    assert_replaces(here, planned, code, "lt-1", "lt-2")


def test_a_name_is_never_taken_out_of_the_code(here):
    planned, code = plan(drifted(f"{LOGS}.a", {"name": "a"}, {"name": ""})), f'resource "{LOGS}" "a" {{ name = "a" }}'
    assert_refused(fix(here, planned, code), "read no name", "main.tf:1")


@pytest.mark.parametrize(
    ("type", "name", "live", "sibling", "id"),
    [
        ("aws_ec2_managed_prefix_list", "entry", [{"cidr": "10.1.0.0/16", "description": ""}],
         "aws_ec2_managed_prefix_list_entry", "p,10.1.0.0/16"),
        ("aws_s3_bucket", "versioning", [{"enabled": True, "mfa_delete": False}], "aws_s3_bucket_versioning", "p"),
        ("azurerm_route_table", "route", [{"name": "out", "next_hop_type": "Internet"}],
         "azurerm_route", "p/routes/out"),
    ],
)  # fmt: skip
def test_an_entry_is_adopted_from_json_code_into_a_new_file(here, type, name, live, sibling, id):
    own = {"id": "p", "name": "p", "bucket": "p", "resource_group_name": "g"}
    planned = plan(resource(f"{type}.a", own | {name: []}, own | {name: live}, code={}))
    fixed = fix(here, planned, {"main.tf.json": {"resource": {type: {"a": {}}}}})
    assert list(fixed.files) == ["adopted.tf"]
    assert fixed.files["adopted.tf"].startswith(f'resource "{sibling}" ')
    assert fixed.files["adopted.tf"].endswith(f'  id = "{id}"\n}}\n')


def test_a_suppressed_tag_is_not_written(here):
    here.write(
        ".gate/policy.yml",
        "version: 1\nsuppress:\n  - {type: 'aws_*', attribute: tags.Patched, owner: ops, reason: a job writes it}\n",
    )
    planned = plan(
        drifted(f"{LOGS}.a", {"tags": {"A": "1"}}, {"tags": {"A": "2", "Patched": "x"}}),
        untouched(f"{LOGS}.b", name="b"),
    )
    assert_replaces(here, planned, f'resource "{LOGS}" "a" {{\n  tags = {{ A = "1" }}\n}}\n', '"1"', '"2"')
