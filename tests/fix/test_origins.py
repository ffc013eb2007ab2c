"""A value is edited where it comes from."""

import json
import posixpath

import pytest

from tests.support.fixing import (
    LOGS,
    assert_refused,
    assert_replaces,
    drifted,
    fix,
    hcl,
    retention,
    untouched,
    with_variables,
)
from tests.support.plans import document, plan, resource, rule


def log_group(value, before=""):
    return f'{before}\nresource "{LOGS}" "a" {{\n  retention_in_days = {value}\n}}\n'


@pytest.mark.parametrize(
    ("value", "before"),
    [
        ("30 # a month", ""),
        ("(30)", ""),
        ("local.days", "locals {\n  days = 30\n}"),
        ('"${local.days}"', "locals {\n  days = 30\n}"),
        ("local.a", "locals {\n  a = local.b.c[1]\n  b = { c = [1, 30] }\n}"),
        ('lookup(local.days, "prod", 1)', "locals {\n  days = { prod = 30, test = 1 }\n}"),
        ("try(local.a.missing, local.a.days)", "locals {\n  a = { days = 30 }\n}"),
        ("coalesce(null, local.a)", "locals {\n  a = 30\n}"),
        ('local.env == "prod" ? 30 : 1', 'locals {\n  env = "prod"\n}'),
        ("merge(local.a, local.b).days", "locals {\n  a = { days = 1 }\n  b = { days = 30 }\n}"),
        ('{ for a in local.all : a.name => a }["x"].days', 'locals {\n  all = [{ name = "x", days = 30 }]\n}'),
        ("local.Größe", "locals {\n  Größe = 30\n}"),
    ],
)
def test_a_number_is_followed_to_its_literal(here, value, before):
    code = log_group(value, before)
    assert_replaces(here, plan(retention()), code, *(("(30)", "7") if value == "(30)" else ("30", "7")))


@pytest.mark.parametrize(
    ("value", "reason"),
    [("local.weeks * 15", "cannot follow"), ("pow(30, local.weeks - 1)", "cannot work out"), ("60", "neither the one")],
)
def test_a_value_that_is_not_certain_is_left(here, value, reason):
    code = log_group(value, "locals { weeks = 2 }")
    assert_refused(fix(here, plan(retention()), code), reason, "main.tf:3")


@pytest.mark.parametrize("value", ["local.weeks * 7", "7 * local.weeks", 'tonumber("${local.weeks}") * 7'])
def test_a_product_is_followed_in_its_own_unit(here, value):
    assert_replaces(here, plan(retention(old=14, new=21)), log_group(value, "locals { weeks = 2 }"), "2 }", "3 }")


def test_a_setting_in_a_json_file(here):
    files = {"main.tf": log_group('jsondecode(file("s.json")).logs.days'), "s.json": '{"logs": {"days": 30}}'}
    assert_replaces(here, plan(retention()), files, "30", "7", file="s.json")


def test_a_text_stays_in_its_file(here):
    files = {"main.tf": 'resource "aws_sns_topic" "a" { display_name = file("n.txt") }', "n.txt": "old"}
    planned = plan(drifted("aws_sns_topic.a", {"display_name": "old"}, {"display_name": "new ${x}"}))
    assert_replaces(here, planned, files, "old", "new ${x}", file="n.txt")


EACH = f"""
    locals {{
      groups = {{
        a = {{ days = 30, net = 1 }}
        b = {{ days = 30, net = 2 }} # the same for now
      }}
    }}

    resource "{LOGS}" "all" {{
      for_each          = local.groups
      name              = cidrsubnet("10.0.0.0/8", 8, each.value.%s)
      retention_in_days = each.value.days
    }}
    """
BOTH = plan(retention(f'{LOGS}.all["a"]'), untouched(f'{LOGS}.all["b"]', retention_in_days=30))
for _row in (*BOTH["resource_changes"], *BOTH["resource_drift"]):
    _row["index"] = _row["address"][-3]


def test_one_entry_of_a_for_each_map(here):
    assert_replaces(here, BOTH, EACH % "net", "a = { days = 30", "a = { days = 7")


def test_a_value_that_also_goes_into_an_unknown_function_is_left(here):
    assert_refused(fix(here, BOTH, EACH % "days"), "expression that the gate cannot work out", "main.tf:3")


def test_many_entries_of_one_map(here):
    days = {f"k{number}": number + 1 for number in range(12)}
    planned = plan(*(retention(f'{LOGS}.all["{key}"]', new=new) for key, new in days.items()))
    for row in (*planned["resource_changes"], *planned["resource_drift"]):
        row["index"] = row["address"].split('"')[1]

    def code(values):
        entries = "".join(f"    {key:3} = {value}\n" for key, value in values.items())
        return f'resource "{LOGS}" "all" {{\n  for_each = {{\n{entries}  }}\n  retention_in_days = each.value\n}}\n'

    assert fix(here, planned, code(dict.fromkeys(days, 30))).files == {"main.tf": code(days)}


SHARED = log_group("local.days", "locals { days = 30 }") + log_group("local.days").replace('"a"', '"b"')


def test_a_value_that_feeds_another_resource_is_left(here):
    fixed = fix(here, plan(retention(), untouched(f"{LOGS}.b", retention_in_days=30)), SHARED)
    assert_refused(fixed, f"also feeds retention_in_days of {LOGS}.b", "main.tf:1")


def test_a_resource_that_the_plan_leaves_out_counts_too(here):
    assert_refused(fix(here, plan(retention(), complete=False), SHARED), f"of {LOGS}.b", "main.tf:1")


def test_one_edit_serves_all_that_drifted_alike_unless_only_one_is_named(here):
    planned = plan(retention(), retention(f"{LOGS}.b"))
    assert_refused(fix(here, planned, SHARED, "--only", f"{LOGS}.a"), "also feeds", "main.tf:1")
    assert_replaces(here, planned, SHARED, "30", "7")


@pytest.mark.parametrize(
    ("other", "named"),
    [
        ('output "days" { value = local.days }', "output.days"),
        ('provider "aws" { max_retries = local.days }', "provider.aws"),
        ('resource "aws_sns_topic" "t" { count = local.days > 10 ? 0 : 1 }', "the instances of aws_sns_topic.t"),
    ],
)
def test_a_value_that_feeds_anything_else_is_left(here, other, named):
    code = log_group("local.days", "locals { days = 30 }") + other
    assert_refused(fix(here, plan(retention()), code), f"also feeds {named}", "main.tf:1")


def test_a_resource_that_copies_the_attribute_holds_the_fix_back(here):
    code = log_group(30) + log_group(f"{LOGS}.a.retention_in_days").replace('"a" {', '"b" {')
    fixed = fix(here, plan(retention(), untouched(f"{LOGS}.b", retention_in_days=30)), code)
    assert_refused(fixed, f"also feeds retention_in_days of {LOGS}.b", "main.tf:2")


def test_a_tag_is_merged_into_a_shared_map_at_its_resource(here):
    code = "locals { tags = { A = 1 } }\n" + "".join(
        f'resource "{LOGS}" "{name}" {{\n  tags = local.tags # {name}\n}}\n' for name in "ab"
    )
    planned = plan(
        drifted(f"{LOGS}.a", {"tags": {"A": "1"}}, {"tags": {"A": "1", "b/c": ""}}),
        untouched(f"{LOGS}.b", tags={"A": "1"}),
    )
    assert_replaces(here, planned, code, "local.tags # a", 'merge(local.tags, { "b/c" = "" }) # a')


VARIABLE = log_group("var.days", 'variable "days" {\n  default = 1\n}')


@pytest.mark.parametrize(
    ("files", "options", "edited"),
    [
        ({"terraform.tfvars": "days = 30\n"}, [], "terraform.tfvars"),
        ({"terraform.tfvars": "days = 2\n", "terraform.tfvars.json": '{"days": 30}'}, [], "terraform.tfvars.json"),
        ({"terraform.tfvars": "days = 2\n", "b.auto.tfvars": "days = 30", "a.auto.tfvars": "days = 2"},
         [], "b.auto.tfvars"),
        ({"z.auto.tfvars": "days = 2\n", "b.tfvars": "days = 2", "a.tfvars": "days = 30"},
         ["b.tfvars", "a.tfvars"], "a.tfvars"),
        ({"env/prod.tfvars": "days = 30", "env/test.tfvars": "days = 2"}, ["env/prod.tfvars"], "env/prod.tfvars"),
    ],
)  # fmt: skip
def test_the_file_of_variables_that_wins_is_edited(here, files, options, edited):
    planned, arguments = with_variables(retention(), days=30), [f"--var-file={file}" for file in options]
    assert_replaces(here, planned, {"main.tf": VARIABLE, **files}, "30", "7", *arguments, file=edited)
    again = here.gate("fix", "plan.json", *arguments)
    assert again.exit == 0


def test_a_default_is_edited_where_the_plan_used_it(here):
    planned = with_variables(retention(old=1), days=1)
    planned["configuration"]["root_module"]["variables"] = {"days": {"default": 1}}
    assert_replaces(here, planned, VARIABLE, "default = 1", "default = 7")
    assert "already has these fixes" in here.gate("fix", "plan.json").stderr


def test_a_default_with_the_live_value_is_no_fix_if_the_plan_did_not_use_it(here):
    planned = with_variables(retention(), days=30)
    planned["configuration"]["root_module"]["variables"] = {"days": {"default": 7}}
    assert_refused(fix(here, planned, VARIABLE.replace("= 1", "= 7")), "no known file gives it", "main.tf:2")


def test_a_variable_from_nowhere_is_left(here):
    assert_refused(fix(here, with_variables(retention(), days=30), VARIABLE), "--var-file", "main.tf:2")


def test_a_file_of_variables_that_was_not_named_is_not_guessed_at(here):
    fixed = fix(here, with_variables(retention(old=1), days=1), {"main.tf": VARIABLE, "prod.tfvars": "days = 1"})
    assert_refused(fixed, "may get its value from prod.tfvars", "prod.tfvars:1")


def test_code_that_serves_several_workspaces_is_overridden_in_the_one_file(here):
    files = {"main.tf": VARIABLE, "prod.tfvars": 'name = "p"\n', "test.tfvars": 'name = "t"\n'}
    planned = with_variables(retention(old=1), days=1)
    assert_replaces(here, planned, files, "\n", "\ndays = 7\n", "--var-file=prod.tfvars", file="prod.tfvars")
    fixed = fix(here, plan(retention()), files | {"main.tf": log_group(30)}, "--var-file=prod.tfvars")
    assert_refused(fixed, "the stack that is planned with test.tfvars", "main.tf:2")


@pytest.mark.parametrize("test", ["var.days > 10", "alltrue([for days in [var.days] : min(days, 99) > 10])"])
def test_a_validation_is_respected(here, test):
    code = log_group(
        "var.days", f'variable "days" {{\n  default = 30\n  validation {{\n    condition = {test}\n  }}\n}}'
    )
    assert_refused(fix(here, with_variables(retention(), days=30), code), "validation of var.days", "main.tf:3")


def test_a_precondition_is_respected(here):
    checked = "local.days\n  lifecycle {\n    precondition {\n      condition = local.days > 10\n    }\n  }"
    fixed = fix(here, plan(retention()), log_group(checked, "locals { days = 30 }"))
    assert_refused(fixed, f"A precondition of {LOGS}.a", "main.tf:5")


def test_a_value_is_not_copied_out_of_another_file_of_variables(here):
    files = {
        "main.tf": log_group("var.db.days", 'variable "db" {}'),
        "private.auto.tfvars": 'db = { days = 30, word = "CANARY" }\n',
        "prod.tfvars": 'name = "p"\n',
        "test.tfvars": 'name = "t"\n',
    }
    planned = with_variables(retention(), db={"days": 30, "word": "CANARY"})
    assert_refused(fix(here, planned, files, "--var-file=prod.tfvars"), "also serves", "private.auto.tfvars:1")


def test_a_fix_that_another_makes_way_for_is_written_in_the_same_run(here):
    code = "locals { tags = { A = 1 } }\n" + "".join(
        f'resource "{LOGS}" "{name}" {{\n  tags = local.tags\n}}\n' for name in "ab"
    )
    rows = (
        drifted(f"{LOGS}.a", {"tags": {"A": "1"}}, {"tags": {}}),
        drifted(f"{LOGS}.b", *({"tags": {"A": n}} for n in "12")),
    )
    fixed = fix(here, plan(*rows), code)
    assert fixed.exit == 0, fixed.said
    assert fixed.files["main.tf"].startswith("locals { tags = {} }")


def downloaded(inner):
    planned = plan(retention(f"module.logs.module.inner.{LOGS}.a"))
    planned["configuration"]["root_module"]["module_calls"]["logs"]["source"] = "acme/logs/aws"
    return planned, {
        ".terraform/modules/modules.json": {"Modules": [{"Key": "logs", "Dir": ".terraform/modules/logs"}]},
        ".terraform/modules/logs/inner/main.tf": log_group(inner, 'variable "keep" {}'),
        ".terraform/modules/logs/main.tf": """
            variable "settings" {
              type    = object({ days = optional(number, 30), name = optional(string) })
              default = {}
            }
            module "inner" {
              source = "./inner"
              keep   = var.settings.days
            }
            """,
        "main.tf": 'module "logs" {\n  source = "acme/logs/aws"\n}\n',
    }


def test_a_downloaded_module_gets_an_argument(here):
    new = 'source   = "acme/logs/aws"\n  settings = { days = 7 }'
    assert_replaces(here, *downloaded("var.keep"), 'source = "acme/logs/aws"', new)


def test_a_downloaded_module_is_never_edited(here):
    assert_refused(fix(here, *downloaded("30")), "A downloaded module sets retention_in_days", "main.tf:1")


def test_a_module_that_another_stack_calls_is_not_edited(here):
    call = 'module "logs" {\n  source = "../logs"\n}\n'
    files = {"prod/main.tf": call, "logs/main.tf": log_group(30)}
    planned = plan(retention(f"module.logs.{LOGS}.a"))
    planned["configuration"]["root_module"]["module_calls"]["logs"]["source"] = "../logs"
    fixed = fix(here, planned, files | {"staging/main.tf": call}, at="prod/plan.json")
    assert_refused(fixed, "the stack staging uses too", "logs/main.tf:2")
    assert_replaces(here, planned, files | {"staging/main.tf": ""}, "30", "7", file="logs/main.tf", at="prod/plan.json")


@pytest.mark.parametrize(
    ("path", "others", "is_shared"),
    [
        ("../data/s.json", 'locals { s = file("${path.module}/../data/s.json") }', True),
        ("../data/s.json", 'locals { s = file("../data/${var.name}.json") }', True),
        ("../logs/data/s.json", 'module "logs" { source = "../logs" }', True),
        ("data/s.json", 'locals { s = file("../prod/data/s.json") }', True),
        ("../data/s.json", 'locals { s = file("../data/other.json") }', False),
        ("data/s.json", 'locals { s = file("data/s.json") }', False),
    ],
)
def test_a_document_that_another_stack_reads_is_not_edited(here, path, others, is_shared):
    file = posixpath.normpath(f"prod/{path}")
    files = {
        "prod/main.tf": log_group(f'jsondecode(file("{path}")).days'),
        "logs/main.tf": "",
        "staging/main.tf": others,
        file: '{"days": 30}',
    }
    if is_shared:
        assert_refused(fix(here, plan(retention()), files, at="prod/plan.json"), "staging uses too", f"{file}:1")
    else:
        assert_replaces(here, plan(retention()), files, "30", "7", file=file, at="prod/plan.json")


def test_code_that_terragrunt_gives_to_another_stack_is_not_edited(here):
    files = {"app/main.tf": log_group(30), "live/b/terragrunt.hcl": 'terraform { source = "${get_repo_root()}//app" }'}
    assert_refused(fix(here, plan(retention()), files, at="app/plan.json"), "live/b uses too", "app/main.tf:2")


def test_a_required_argument_is_set_to_null_and_not_removed(here):
    key = drifted("module.m.aws_sns_topic.a", {"kms_master_key_id": "k"}, {"kms_master_key_id": ""})
    files = {
        "main.tf": 'module "m" {\n  source = "./m"\n  key    = "k"\n}\n',
        "m/main.tf": 'variable "key" {}\nresource "aws_sns_topic" "a" {\n  kms_master_key_id = var.key\n}\n',
    }
    assert_replaces(here, plan(key), files, '"k"', "null")


def test_code_that_names_its_workspace_is_not_edited(here):
    fixed = fix(here, plan(retention()), log_group(30, "locals { env = terraform.workspace }"))
    assert_refused(fixed, "serves several workspaces", "main.tf:3")


def test_a_file_of_variables_that_other_stacks_may_share_is_not_edited(here):
    files = {"prod/main.tf": VARIABLE, "test/main.tf": VARIABLE, "common.tfvars": "days = 30"}
    fixed = fix(here, with_variables(retention(), days=30), files, "--var-file=common.tfvars", at="prod/plan.json")
    assert_refused(fixed, "the stack test may use too", "common.tfvars:1")


def test_an_override_file_is_edited_and_not_what_it_overrides(here):
    assert_replaces(
        here,
        plan(retention()),
        {"main.tf": log_group(1), "a_override.tf": log_group(30)},
        "30",
        "7",
        file="a_override.tf",
    )


def test_opentofu_reads_the_tofu_twin(here):
    assert_replaces(
        here, plan(retention()), {"main.tf": log_group(30), "main.tofu": log_group(30)}, "30", "7", file="main.tofu"
    )


def test_json_is_edited_as_json(here):
    def code(days, **more):
        group = {"retention_in_days": "${local.days}", **more}
        return json.dumps({"locals": {"days": days}, "resource": {LOGS: {"a": group}}}, indent=2)

    live = {"retention_in_days": 7, "tags": {"A": '${x} $${y} %{ if "'}}
    fixed = fix(
        here, plan(drifted(f"{LOGS}.a", {"retention_in_days": 30, "tags": {}}, live)), {"main.tf.json": code(30)}
    )
    assert fixed.files == {"main.tf.json": code(7, tags={"A": '$${x} ${"$$"}{y} ${"%"}{ if "'})}


GROUP = """
    locals {
      ports = [80, 443]
    }

    resource "aws_security_group" "web" {
      dynamic "ingress" {
        for_each = local.ports
        iterator = port
        content {
          protocol    = "tcp"
          from_port   = port.value
          to_port     = port.value
          cidr_blocks = ["10.0.0.0/8"]
        }
      }
    }
    """
STATIC = """  }

  ingress {
    protocol    = "tcp"
    from_port   = 22
    to_port     = 22
    cidr_blocks = ["10.1.0.0/16"]
  }
}
"""


@pytest.mark.parametrize(
    ("live", "old", "new"),
    [
        ([rule(443, "10.0.0.0/8")], "[80, 443]", "[443]"),
        ([rule(port, "10.0.0.0/8") for port in (22, 80, 443)], "[80, 443]", "[80, 443, 22]"),
        ([rule(port, "10.0.0.0/8") for port in (8080, 443)], "[80, 443]", "[8080, 443]"),
        ([rule(22, "10.1.0.0/16"), rule(80, "10.0.0.0/8"), rule(443, "10.0.0.0/8")], "  }\n}\n", STATIC),
    ],
)
def test_a_dynamic_block(here, live, old, new):
    recorded = {"ingress": [rule(80, "10.0.0.0/8"), rule(443, "10.0.0.0/8")]}
    assert_replaces(here, plan(drifted("aws_security_group.web", recorded, {"ingress": live})), GROUP, old, new)


def test_a_rule_that_the_pull_request_adds_stays(here):
    old, by_hand, coded = (rule(port, "10.0.0.0/8") for port in (80, 22, 443))
    planned = plan(
        resource("aws_security_group.web", *({"ingress": side} for side in ([old], [old, by_hand], [old, coded])))
    )
    assert_replaces(here, planned, GROUP, "[80, 443]", "[80, 443, 22]")


def test_an_edit_of_the_pull_request_is_only_overwritten_on_request(here):
    planned = plan(resource(f"{LOGS}.a", *({"retention_in_days": days} for days in (30, 7, 60))))
    assert_refused(fix(here, planned, log_group(60)), "Choose between them", "main.tf:2")
    assert_replaces(here, planned, log_group(60), "60", "7", "--only", f"{LOGS}.a")


BUCKET = "arn:aws:s3:::data"
READ = {"Action": ["s3:GetObject"], "Resource": f"{BUCKET}/*"}


def policy_plan(*live):
    bucket = untouched("aws_s3_bucket.data", arn=BUCKET)
    found = plan(drifted("aws_iam_policy.a", {"policy": document(READ)}, {"policy": document(*live)}), bucket)
    data = {"address": "data.aws_iam_policy_document.a", "mode": "data", "type": "aws_iam_policy_document", "name": "a"}
    found["prior_state"]["values"]["root_module"]["resources"].append(data | {"values": {"json": document(READ)}})
    return found


def policy(value):
    return f'resource "aws_s3_bucket" "data" {{}}\n\nresource "aws_iam_policy" "a" {{\n  policy = {value}\n}}\n'


TEXT = """{
  "Version": "2012-10-17",
  "Statement": [{"Effect": "Allow", "Action": ["s3:GetObject"], "Resource": "%s/*"}]
}
"""
WIDER = READ | {"Action": ["s3:GetObject", "s3:PutObject"]}


@pytest.mark.parametrize(
    ("files", "file"),
    [
        ({"main.tf": policy("<<EOF\n" + TEXT % "${aws_s3_bucket.data.arn}" + "EOF")}, "main.tf"),
        ({"main.tf": policy('file("${path.module}/p.json")'), "p.json": TEXT % BUCKET}, "p.json"),
        ({"main.tf": policy('templatefile("p.tpl", { b = aws_s3_bucket.data.arn })'), "p.tpl": TEXT % "${b}"}, "p.tpl"),
    ],
)
def test_a_policy_in_json_keeps_its_layout_and_references(here, files, file):
    assert_replaces(here, policy_plan(WIDER), files, '"s3:GetObject"', '"s3:GetObject", "s3:PutObject"', file=file)


DATA = policy("data.aws_iam_policy_document.a.json") + hcl("""
    data "aws_iam_policy_document" "a" {
      statement {
        actions   = ["s3:GetObject"]
        resources = ["${aws_s3_bucket.data.arn}/*"]
      }
    }
    """)
STATEMENT = """  }

  statement {
    effect    = "Deny"
    actions   = ["s3:*"]
    resources = ["${aws_s3_bucket.data.arn}/&{aws:username}"]
  }
}
"""
CONDITION = """*"]

    condition {
      test     = "Bool"
      variable = "aws:SecureTransport"
      values   = ["true"]
    }
"""


@pytest.mark.parametrize(
    ("live", "old", "new"),
    [
        ([WIDER], '"s3:GetObject"', '"s3:GetObject", "s3:PutObject"'),
        ([READ | {"Resource": f"{BUCKET}/a/*"}], "}/*", "}/a/*"),
        ([READ | {"Condition": {"Bool": {"aws:SecureTransport": "true"}}}], '*"]\n', CONDITION),
        ([READ, {"Effect": "Deny", "Action": "s3:*", "Resource": BUCKET + "/${aws:username}"}], "  }\n}\n", STATEMENT),
    ],
)
def test_a_policy_document_data_source(here, live, old, new):
    assert_replaces(here, policy_plan(*live), DATA, old, new)


@pytest.mark.parametrize(
    ("text", "written"), [("%{ if", "%\\u007b if"), ("$${a}", "$$\\u007ba}"), ("##[a\x7f", "##\\u005ba\\u007f")]
)
def test_live_text_in_a_template_of_json_stays_text(here, text, written):
    code = policy("<<EOF\n" + TEXT % BUCKET + "EOF")
    assert_replaces(here, policy_plan(READ | {"Resource": text}), code, f"{BUCKET}/*", written)


def test_a_reference_that_would_make_a_cycle_is_not_written(here):
    code = """
        resource "aws_sns_topic" "a" {
          name = "a"
        }
        resource "aws_kms_key" "k" {
          description = aws_sns_topic.a.name
        }
        """
    key = "arn:aws:kms:us-east-1:123456789012:key/k"
    topic = drifted("aws_sns_topic.a", {"kms_master_key_id": ""}, {"kms_master_key_id": key})
    planned = plan(topic, untouched("aws_kms_key.k", arn=key))
    assert f'kms_master_key_id = "{key}"' in fix(here, planned, code).files["main.tf"]
    assert (
        "kms_master_key_id = aws_kms_key.k.arn" in fix(here, planned, code.replace("aws_sns_topic.a.name", '""')).diff
    )
