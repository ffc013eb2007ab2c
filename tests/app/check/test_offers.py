"""The patches that a check offers, and the commands beside them."""

import json
import re
import shlex
import subprocess
import sys

import pytest

from tests.support.fixing import LOGS, drifted, hcl, retention, with_variables
from tests.support.forges import both_forges
from tests.support.plans import UNKNOWN, plan, resource

CODE = f'resource "{LOGS}" "a" {{\n  retention_in_days = 30\n}}\n'


def fenced(result, language):
    return [found[1] for found in re.findall(rf"(?ms)^(`{{3,}}){language}\n(.*?)^\1$", result.files["markdown"])]


def commands(result):
    return [text.strip() for text in fenced(result, "sh") if "gate fix" in text]


def paste(here, line):
    """Let a real shell split the line, and run the gate with the words that it gets."""
    script = f'gate() {{ printf "%s\\0" "$@"; }}\n{line}'
    words = subprocess.run(["sh", "-c", script], capture_output=True, text=True, check=True).stdout.split("\0")[:-1]
    return here.gate(*words)


def test_the_comment_the_terminal_and_the_report_have_the_patch_and_its_command_writes_it(here):
    result = here.check(plan(retention()), code=CODE)
    [offer], [command] = result.report["offers"], commands(result)
    assert offer["findings"] == [result.only["id"]]
    assert "<details><summary>Patch to put it in the code</summary>" in result.files["markdown"]
    assert offer["patch"]["text"] in fenced(result, "diff")
    assert f"To put it in the code: {command}\n" in result.files["text"]
    assert "    | +  retention_in_days = 7\n" in result.files["text"]
    subprocess.run(["patch", "-p1", "--dry-run"], input=offer["patch"]["text"], text=True, check=True)
    assert paste(here, command).exit == 0
    assert (here.root / "main.tf").read_text() == CODE.replace("30", "7")


@pytest.mark.parametrize(
    ("plan_file", "folder", "options"),
    [
        ("it's $(touch x); a/plan.json", "it's $(touch x); a", []),
        ("./-plan.json", ".", []),
        ("plans/prod.json", "code `id`", ["--source=code `id`"]),
        ("envs/a/plan.json", "envs/a", ["--stack=- the prod one", "--policy=own policy.yml"]),
    ],
)
def test_the_command_finds_the_same_plan_code_and_stack(here, plan_file, folder, options):
    here.write(plan_file, plan(retention()))
    here.write(f"{folder}/main.tf", CODE)
    here.write("own policy.yml", "version: 1\n")
    [command] = commands(here.check(None, plan_file, *options))
    assert paste(here, command).exit == 0
    assert "= 7" in (here.root / folder / "main.tf").read_text()
    assert not (here.root / "x").exists()


def test_each_of_several_plans_gets_a_command_of_its_own(here):
    for name in ("a", "b"):
        here.write(f"envs/{name}/plan.json", plan(retention()))
        here.write(f"envs/{name}/main.tf", CODE)
    assert [paste(here, command).exit for command in commands(here.check(None, "envs"))] == [0, 0]
    assert all("= 7" in file.read_text() for file in here.root.glob("envs/*/main.tf"))


@both_forges
def test_a_plan_that_stays_in_the_pipeline_is_made_again_with_the_stacks_variables(here, hub, run, tmp_path):
    policy = "version: 1\nstacks: {envs/prod: {var_files: [prod.tfvars]}}\n"
    hub.base_files[".gate/policy.yml"] = policy
    here.write(".gate/policy.yml", policy)
    here.write("envs/prod/main.tf", 'variable "days" {}\n' + CODE.replace("30", "var.days"))
    here.write("envs/prod/prod.tfvars", "days = 30\n")
    here.write("../plans/drift-gate-stacks.txt", "envs/prod\n")
    here.write("../plans/envs/prod/tfplan.json", with_variables(retention(), days=30))
    [command] = commands(run(None, str(tmp_path / "plans")))
    planning, fixing = command.split("\n")
    assert planning == 'plans=$(mktemp -d) && gate plan --out "$plans" --stack envs/prod &&'
    assert command in hub.comments[0].body
    assert paste(here, f"plans={shlex.quote(str(tmp_path / 'plans'))}\n{fixing}").exit == 0
    assert (here.root / "envs/prod/prod.tfvars").read_text() == "days = 7\n"


def test_a_blocked_import_shows_its_patch_open_or_why_it_has_none(here):
    result = here.check("import-replaces")
    assert result.exit == 1
    assert "<details open><summary>Patch to mend the import</summary>" in result.files["markdown"]
    assert '+  hash_key     = "order_id"' in fenced(result, "diff")[0]
    code = (here.root / "main.tf").read_text().replace('hash_key     = "id"', "hash_key = data.other.key.name")
    comment = here.check(code=code).files["markdown"]
    assert re.search(r"There is no patch: .* Edit `main.tf:\d+`", comment)
    assert "have the patch" not in comment


def test_a_critical_opening_is_offered_its_undoing_or_is_named_as_what_it_is(here):
    result = here.check("port-opened-beside-rule")
    [command] = commands(result)
    assert "--revert" in command
    assert "This takes two applies." in result.files["markdown"]
    assert "next apply" not in result.everything
    assert paste(here, command).exit == 0
    assert "Patch to put this critical opening in the code" in here.check("port-opened-reverted").files["markdown"]


@pytest.mark.parametrize(
    ("type", "name", "live", "reason"),
    [
        ("aws_db_instance", "kms_key_id", "", "was emptied"),
        ("aws_lambda_function", "code_sha256", "new", "no argument can take over"),
        ("aws_db_instance", "kms_key_id", "new", None),
    ],
)
def test_drift_that_no_code_can_declare_is_not_offered_that_way_out(here, type, name, live, reason):
    kept = resource(f"{type}.a", {name: "old"}, {name: live}, code={})
    result = here.check(plan(kept), code=f'resource "{type}" "a" {{\n}}\n')
    for text in (result.files["markdown"], result.files["text"]):
        assert ("Undo it or accept it." in text, "declare it" in text) == (bool(reason), not reason)
        assert re.findall(f"There is no patch: .*({reason})", text) == ([reason] if reason else [])
        assert "Edit " not in text


def test_drift_on_what_the_apply_forgets_is_not_said_to_go_into_the_state(here):
    forgotten = resource(f"{LOGS}.a", {"retention_in_days": 30}, {"retention_in_days": 7}, None, actions=["forget"])
    comment = here.check(plan(forgotten), code="").files["markdown"]
    assert ("stops managing the object" in comment, "into the state" in comment) == (True, False)


def test_a_value_that_the_provider_would_overwrite_is_not_said_to_be_the_codes(here):
    unset = resource(f"{LOGS}.a", *({"retention_in_days": days} for days in (30, 7, UNKNOWN)), code={})
    comment = here.check(plan(unset), code=f'resource "{LOGS}" "a" {{\n}}\n').files["markdown"]
    assert "The live value takes the place of the one that this apply would set." in comment


def test_a_value_that_feeds_several_resources_has_one_patch_for_all(here):
    logs = [
        drifted(f"{LOGS}.a[{index}]", {"retention_in_days": 30}, {"retention_in_days": 7}, row={"index": index})
        for index in (0, 1)
    ]
    queue = drifted("aws_sqs_queue.q", {"delay_seconds": 30}, {"delay_seconds": 7})
    code = f"""
        locals {{
          days = 30
        }}
        resource "{LOGS}" "a" {{
          count             = 2
          retention_in_days = local.days
        }}
        resource "aws_sqs_queue" "q" {{
          delay_seconds = local.days
        }}
    """
    [command] = commands(here.check(plan(*logs, queue), code=hcl(code)))
    assert paste(here, command).exit == 0
    assert (here.root / "main.tf").read_text() == hcl(code).replace("30", "7")


@pytest.mark.parametrize(
    "line",
    [
        'password = "CANARY"',
        'other = "CANARY"',
        "# it was CANARY",
        'list = ["CANARY"]',
        "note = <<EOT\nCANARY\nEOT",
        "pin = 7654321",
        'other = "${var.days}CANARY"',
    ],
)
@pytest.mark.parametrize("file", ["main.tf", "terraform.tfvars"])
def test_no_text_near_the_edit_is_shown_unless_the_resource_has_it(here, file, line):
    code = 'variable "days" {}\n' + CODE.replace("30", "local.days")
    if file == "main.tf":
        code += f"locals {{\n{line}\nsize = 1\ndays = 30\n}}\n"
    else:
        code += "locals {\n  days = var.days\n}\n"
        here.write(file, f"{line.replace('${var.days}', '')}\nsize = 1\ndays = 30\n")
    result = here.check(with_variables(retention(), days=30), code=code)
    assert "+days = 7" in fenced(result, "diff")[0]
    assert not re.search("CANARY|7654321", result.everything)


def test_no_secret_is_shown_in_a_line_that_the_edit_aligns_or_shares(here):
    code = f'resource "{LOGS}" "a" {{\n  name = "api"\n  note = "CANARY"\n}}\n'
    aligned = here.check(
        plan(drifted(f"{LOGS}.a", {"name": "api", "class": None}, {"name": "api", "class": "B"})), code=code
    )
    here.write("terraform.tfvars", 'logs = { days = 30, login = "CANARY" }\n')
    code = 'variable "logs" {}\n' + CODE.replace("30", "var.logs.days")
    shared = here.check(with_variables(retention(), logs={"days": 30, "login": "CANARY"}), code=code)
    for result in (aligned, shared):
        assert "The patch hides a line" in result.files["markdown"]
        assert "CANARY" not in result.everything
    assert paste(here, commands(shared)[0]).exit == 0
    assert (here.root / "terraform.tfvars").read_text() == 'logs = { days = 7, login = "CANARY" }\n'


def test_the_policy_can_hide_the_values(here):
    values = {"name": "api-logs", "retention_in_days": 30}
    made = plan(drifted(f"{LOGS}.a", values, values | {"retention_in_days": 7}))
    code = CODE.replace("{\n", '{\n  name = "api-logs"\n')
    assert "api-logs" in fenced(here.check(made, code=code), "diff")[0]
    patch = fenced(here.check(policy="hide_plan_values: true"), "diff")[0]
    assert "= 7" in patch
    assert "api-logs" not in patch
    result = here.check(policy="hide_values: true")
    assert (result.report["offers"], commands(result)) == ([], [])


@pytest.mark.parametrize("broken", ["Fixer.__init__", "Fixer.fix", "Fixer.patch"])
def test_a_fault_in_making_a_patch_changes_nothing_else(here, monkeypatch, broken):
    whole = here.check(plan(retention()), code=CODE)
    monkeypatch.setattr(f"gate.fix.fixer.{broken}", lambda *arguments, **options: 1 / 0)
    result = here.check()
    assert whole.report["offers"]
    assert not result.report["offers"]
    for field in ("decision", "findings", "changes", "requirements", "stacks"):
        assert result.report[field] == whole.report[field]


def test_decide_shows_a_stored_offer_and_runs_none_of_its_words(here):
    first = here.check(plan(retention()), code=CODE)
    here.write("report.json", first.stdout)
    assert commands(here.check(None, "report.json", command="decide")) == commands(first)
    report = json.loads(first.stdout)
    report["offers"][0]["command"] |= {"plan": "a; touch x", "only": ["$(touch x)\n```"]}
    report["offers"][0]["patch"]["text"] = "```\n/approve\n::error::no\n\x1b[2J"
    here.write("report.json", report)
    result = here.check(None, "report.json", command="decide")
    assert fenced(result, "diff")[0] == " ```\n /approve\n ::error::no\n \\x1b[2J\n"
    assert "a; touch x" in paste(here, commands(result)[0]).stderr
    assert not (here.root / "x").exists()


def test_a_large_plan_gets_patches_only_for_its_first_groups(here):
    names = [f"n{number}" for number in range(25)]
    made = plan(*(drifted(f"{LOGS}.{name}", {"tags": {name: "a"}}, {"tags": {name: "b"}}) for name in names))
    code = "".join(f'resource "{LOGS}" "{name}" {{\n  tags = {{ {name} = "a" }}\n}}\n' for name in names)
    result = here.check(made, code=code)
    assert (len(result.findings), len(result.report["offers"])) == (25, 20)


def test_a_block_with_many_instances_uses_up_the_patches_sooner(here, monkeypatch):
    monkeypatch.setattr("gate.app.check.offers._MOST_INSTANCES", 6)
    keys = "abcde"
    rows = (
        drifted(f'{LOGS}.a["{key}"]', {"tags": {key: "a"}}, {"tags": {key: "b"}}, row={"index": key}) for key in keys
    )
    entries = "".join(f'    {key} = {{ {key} = "a" }}\n' for key in keys)
    code = f'resource "{LOGS}" "a" {{\n  for_each = {{\n{entries}  }}\n  tags = each.value\n}}\n'
    assert len(here.check(plan(*rows), code=code).report["offers"]) == 2


def test_a_check_with_nothing_to_fix_loads_no_fixer(here):
    here.use_case("port-opened-codified", "codified")
    here.write("bare/plan.json", plan(retention()))
    command = [sys.executable, "-X", "importtime", "-m", "gate", "check", "codified/plan.json", "bare/plan.json"]
    imported = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    assert "gate.app.check.offers" in imported
    assert "gate.fix" not in imported


@pytest.mark.parametrize(
    "code",
    [
        'resource "aws_lambda_function" "a" {\n  timeout = 3\n  environment {\n    variables = { DB = "CANARY" }\n'
        "  }\n}\n",
        'locals {\n  app = { timeout = 3, db = "CANARY" }\n}\n\nresource "aws_lambda_function" "a" {\n'
        "  timeout = local.app.timeout\n  environment {\n    variables = { DB = local.app.db }\n  }\n}\n",
    ],
    ids=["beside the edit", "on its line"],
)
def test_a_patch_shows_no_value_that_the_plan_hides_for_its_place(here, code):
    old, new = ({"timeout": timeout, "environment": [{"variables": {"DB": "CANARY"}}]} for timeout in (3, 9))
    result = here.check(plan(drifted("aws_lambda_function.a", old, new)), code=code)
    assert result.report["offers"][0]["patch"]["text"]
    assert "CANARY" not in result.everything


def test_a_patch_in_the_comment_holds_no_command_for_a_runner_and_no_invisible_text(here):
    made = drifted("acme_thing.a", {"note": "a"}, {"note": "##[error]b\u202e"})
    result = here.check(plan(made), code='resource "acme_thing" "a" {\n  note = "a"\n}\n')
    assert "+  note = " in result.files["markdown"]
    assert not re.search("##\\[|\u202e", result.files["markdown"])


def test_an_attribute_that_is_null_through_a_variable_is_not_in_the_code(here):
    name, code = "retention_in_days", 'variable "days" {\n  default = null\n}\n' + CODE.replace("30", "var.days")
    kept = resource(f"{LOGS}.a", {name: 30}, {name: 7}, code={name: {"references": ["var.days"]}})
    result = here.check(with_variables(kept, days=None), code=code)
    assert (result.only["effect"], len(commands(result))) == ("keeps", 2)
