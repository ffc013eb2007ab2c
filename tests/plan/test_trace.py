"""Where a value comes from. The expected values of `EXPRESSIONS` are also held against real Terraform."""

import json
import subprocess
from pathlib import Path

import pytest

from gate.model.plan import UNKNOWN as NOT_KNOWN
from gate.plan.read import read_plan
from gate.plan.source import SourceTree
from gate.plan.trace.tracer import Tracer
from tests.support.lab import TOOLS, offline_environment
from tests.support.plans import UNKNOWN, plan, resource

ARN = "«aws_sqs_queue.new.arn»"
DEFINITIONS = """
variable "shape" {
  type    = map(object({ size = optional(number, 3), name = optional(string), tags = optional(set(string), []) }))
  default = { a = { name = 7, tags = ["z", "y", "z"] } }
}
locals {
  words = ["b", "", "a"]
  pairs = { y = 2, x = 1 }
  rows  = [{ ids = ["p", "q"] }, { ids = ["r"] }]
}
"""
EXPRESSIONS = {
    '"a${1}b${true}$${c}\\n\\u00e9"': "a1btrue${c}\né",
    '"${local.words}"': ["b", "", "a"],
    '<<-E\n    one ${local.pairs.x}\n      "two" \\ ${lookup({ a = "}" }, "a")}\n    E\n': 'one 1\n  "two" \\ }\n',
    'compact(concat(local.words, ["c"]))': ["b", "a", "c"],
    'flatten([local.rows[*].ids, "s"])': ["p", "q", "r", "s"],
    "local.rows[*].ids[0]": ["p", "r"],
    "local.rows.*.ids[0]": ["p", "q"],
    "local.rows.1.ids": ["r"],
    '[for key, value in local.pairs : "${key}${value}" if value > 0]': ["x1", "y2"],
    '{ for word in local.words : word => upper(word) if word != "" }': {"a": "A", "b": "B"},
    '{ (local.words[0]) = 1, for = 2, "c" : -3 }': {"b": 1, "for": 2, "c": -3},
    'try(local.pairs.z, local.words[9], "last")': "last",
    "[can(local.pairs.z), can(local.pairs.x), !true, true && false, false || true]": [False, True, False, False, True],
    'length(local.words) > 2 ? "many" : "few"': "many",
    'coalesce(null, "", "c")': "c",
    'coalescelist([], ["c"])': ["c"],
    "merge([local.pairs, null, { x = 5 }]...)": {"x": 5, "y": 2},
    '[lookup(local.pairs, "z", 0), element(local.words, 5), one([]), one(["o"])]': [0, "a", None, "o"],
    '[format("%s-%d", "a", 1), formatlist("%s/%s", "a", ["b", "c"])]': ["a-1", ["a/b", "a/c"]],
    '[join(",", split("-", "a-b")), replace("a-b", "-", "+"), title("a b")]': ["a,b", "a+b", "A B"],
    '[keys(local.pairs), values(local.pairs), distinct(["a", "a"])]': [["x", "y"], [1, 2], ["a"]],
    "jsondecode(jsonencode(local.pairs))": {"x": 1, "y": 2},
    'try(jsondecode(local.words), "not text")': "not text",
    '[1 == "1", 1 == true, null == null, contains(local.words, "a")]': [False, False, True, True],
    "[1 + 2 * 3, 10 - 4 - 3, 1 + 1 > 1 && 2 * 2 == 4]": [7, 3, True],
    '[regex("^(.*)-(\\\\d+)$", "a-12"), regexall("b.", "abcbd"), can(regex("^z", "a"))]': [
        ["a", "12"],
        ["bc", "bd"],
        False,
    ],
    'replace("arn:x:provider/a.b", "/^(.*provider/)(a)/", "$2-")': "a-.b",
    "var.shape": {"a": {"size": 3, "name": "7", "tags": ["y", "z"]}},
    'templatefile("${path.module}/grant.tftpl", { who = "me" })': '{"for": "me"}\n',
}
TEMPLATE = '{"for": ${jsonencode(who)}}\n'


def tracing(here, files, *others, **top):
    """A tracer, and the row of `acme_thing.a`."""
    for name, text in files.items():
        here.write(name, text)
    queue = resource("aws_sqs_queue.new", planned={"arn": UNKNOWN, "policy": UNKNOWN})
    made = read_plan(json.dumps(plan(resource("acme_thing.a", planned={"x": UNKNOWN}), queue, *others, **top)).encode())
    return Tracer(made, SourceTree(Path(), Path(), made.module_sources, tofu=made.reads_tofu_files)), made.changes[0]


def trace(here, expression, *others, more="", files=(), **top):
    code = f'resource "acme_thing" "a" {{\n  x = {expression}\n}}\nresource "aws_sqs_queue" "new" {{}}\n{more}'
    tracer, row = tracing(here, {"main.tf": code, **dict(files)}, *others, **top)
    return tracer.trace(row, "x")


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_an_expression(here, expression):
    given = {"shape": {"value": {"a": {"name": 7, "tags": ["z", "y", "z"]}}}}
    traced = trace(here, expression, more=DEFINITIONS, files={"grant.tftpl": TEMPLATE}, variables=given)
    assert traced == (EXPRESSIONS[expression], ())


@pytest.mark.tools
def test_terraform_gives_the_same(tmp_path):
    outputs = (f'output "o{place}" {{\n  value = {one}\n}}\n' for place, one in enumerate(EXPRESSIONS))
    (tmp_path / "main.tf").write_text(DEFINITIONS + "".join(outputs))
    (tmp_path / "grant.tftpl").write_text(TEMPLATE)
    for command in (["apply", "-auto-approve"], ["output", "-json"]):
        done = subprocess.run(
            [TOOLS / "bin/terraform", *command], cwd=tmp_path, env=offline_environment(tmp_path), capture_output=True
        )
        assert done.returncode == 0, done.stderr
    given = json.loads(done.stdout)
    assert [given[f"o{place}"]["value"] for place in range(len(EXPRESSIONS))] == list(EXPRESSIONS.values())


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ('"${aws_sqs_queue.new.arn}/*"', f"{ARN}/*"),
        ('try(aws_sqs_queue.new.arn, "")', ARN),
        ('trimsuffix(aws_sqs_queue.new.arn, ":*")', ARN),
        ('aws_sqs_queue.new.arn == "" ? "none" : "some"', "some"),
        ('replace("@ME@ and ${aws_sqs_queue.new.arn}", "@ME@", "me")', f"me and {ARN}"),
        ("jsonencode({ On = [aws_sqs_queue.new.arn] })", json.dumps({"On": [ARN]}, ensure_ascii=False)),
    ],
)
def test_an_arn_stands_for_its_resource(here, expression, value):
    assert trace(here, expression) == (value, ())


@pytest.mark.parametrize(
    ("expression", "to_read"),
    [
        ("aws_sqs_queue.new.policy", "aws_sqs_queue.new.policy"),
        ('try(base64decode("YQ=="), "safe")', 'base64decode("YQ==")'),
        ('aws_sqs_queue.new.arn == "arn:ours" ? "safe" : "*"', 'aws_sqs_queue.new.arn == "arn:ours"'),
        ('split(":", aws_sqs_queue.new.arn)[4]', 'split(":", aws_sqs_queue.new.arn)'),
        ('concat(range(2), ["safe"])[1]', "range(2)"),
        ('merge({ a = "safe" }, zipmap([], [])).a', "zipmap([], [])"),
        ('"%{ if true }a%{ endif }"', '"%{ if true }a%{ endif }"'),
        ('file("../../outside.txt")', 'file("../../outside.txt")'),
        ("local.one", "local.one"),
    ],
)
def test_what_is_not_certain_is_unknown_and_says_where(here, expression, to_read):
    (here.root.parent.parent / "outside.txt").write_text("the runner's own")
    traced = trace(here, expression, more="locals {\n  one = local.other\n  other = local.one\n}\n")
    assert traced.value is NOT_KNOWN
    assert to_read in [one.text for one in traced.unknown] or expression == "local.one"


def test_a_replace_that_could_change_an_arn_leaves_a_gap(here):
    traced = trace(here, 'replace(aws_sqs_queue.new.arn, "123456789012", "999988887777")')
    assert traced.value.startswith("«not known")
    assert [one.location.line for one in traced.unknown] == [2]


def test_the_new_id_of_a_replaced_object_is_its_old_one(here):
    table = resource(
        "aws_dynamodb_table.a", live={"arn": "old"}, planned={"arn": UNKNOWN}, actions=["delete", "create"]
    )
    assert (
        trace(here, '"${aws_dynamodb_table.a.arn}/*"', table, more='resource "aws_dynamodb_table" "a" {}').value
        == "old/*"
    )


def test_text_that_doubles_again_and_again_ends_as_unknown(here):
    doubling = "".join(f'  s{place + 1} = "${{local.s{place}}}${{local.s{place}}}"\n' for place in range(40))
    traced = trace(here, "local.s40", more=f'locals {{\n  s0 = "a"\n{doubling}}}')
    assert traced.unknown


MODULES = {
    "main.tf": 'locals {\n  text = "granted"\n}\nmodule "inner" {\n  source = "./inner"\n  given = local.text\n}\n'
    'resource "acme_thing" "a" {\n  x = module.inner.passed\n}\n',
    "inner/main.tf": 'variable "given" {\n  sensitive = true\n}\noutput "passed" {\n  value = var.given\n}\n',
}


def test_the_origin_is_found_through_modules_with_its_position(here):
    tracer, row = tracing(here, MODULES, resource("module.inner.acme_thing.b", live={}))
    origin = tracer.origin(row, "x")
    assert (origin.location.file, origin.location.line) == ("main.tf", 2)
    assert MODULES["main.tf"][slice(*origin.span)] == '"granted"'
    assert (tracer.trace(row, "x").value, tracer.secrets) == ("granted", ["granted"])


def test_an_override_file_has_the_last_word(here):
    assert trace(here, '"first"', files={"override.tf": 'resource "acme_thing" "a" {\n  x = "last"\n}'}).value == "last"


@pytest.mark.parametrize(("made_by", "value"), [({"complete": True}, "safe"), ({"terraform_version": "1.11.5"}, "*")])
def test_only_opentofu_reads_a_tofu_file_and_then_not_its_twin(here, made_by, value):
    twin = {"main.tofu": 'resource "acme_thing" "a" {\n  x = "*"\n}'}
    assert trace(here, '"safe"', files=twin, **made_by).value == value


def test_code_in_json(here):
    code = {
        "locals": {"on": ['${aws_sqs_queue.new.arn}/${lookup({ a = "b" }, "a")}']},
        "resource": {"acme_thing": {"a": {"x": {"On": "${local.on}"}}}, "aws_sqs_queue": {"new": {}}},
    }
    tracer, row = tracing(here, {"main.tf.json": code})
    assert tracer.trace(row, "x").value == {"On": [f"{ARN}/b"]}
