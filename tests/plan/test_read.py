import json
import os
import threading

import pytest

from tests.support.plans import CASES, plan, recorded_case, resource

CLEAN = (CASES / "port-opened-reverted/plan.json").read_text()
PRETTY = json.dumps(json.loads(CLEAN), indent=2)
TABLE = {"name": "orders", "hash_key": "id"}


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        PRETTY.replace("\n", "\r\n").encode("utf-16"),
        PRETTY.replace("\n", "\r\n").encode(),
        f"[command]/usr/bin/terraform-bin show -json tfplan\n{CLEAN}\n::debug::Terraform exited with code 0.\n"
        f"::debug::stdout: {CLEAN.strip()}%0A\n\n::set-output name=exitcode::0\n".encode(),
    ],
    ids=["bom", "utf-16", "powershell", "crlf", "wrapper"],
)
def test_a_file_as_people_save_it_gives_the_clean_result(here, data):
    clean = here.check("port-opened-reverted")
    assert here.check(data).findings == clean.findings
    assert here.gate("check", "-", "--format=json", input=data).findings == clean.findings


@pytest.mark.parametrize(
    ("data", "named"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf\r\n", "empty"),
        (b"PK\x03\x04\x14\x00\xff\xfeCANARY", "binary plan"),
        (b'{"@level":"info","@message":"CANARY"}\n{"@level":"info"}\n', "`plan -json` streams"),
        ('{"@level":"info","@message":"CANARY"}\n{"@level":"info"}\n'.encode("utf-16"), "`plan -json` streams"),
        (b'{"format_version":"1.0","values":{"outputs":{"CANARY":1}}}', "the state"),
        (b'{"format_version":"1.0"}', "empty state"),
        (b'{"version":4,"lineage":"CANARY","resources":[]}', "state file"),
        (b'{"encrypted_data":"CANARY"}', "encrypted"),
        (b'{"remote_plan_format":1,"run_id":"CANARY"}', "bookmark"),
        (b'{"plan_format_version":"1.2","resource_changes":[],"x":"CANARY"}', "redacted plan"),
        (b'{"format_version":"1.2","resource_changes":[]}', "part of a plan"),
        (b'{"format_version":"1.2","planned_values":{},"variables":{"x":{"value":"CANARY', "cut off"),
        (b'{"format_version":"1.2","planned_values":{},"resource_changes":"CANARY"}', "not in the shape"),
        (b'{"format_version":"1.2","planned_values":{},"errored":true}', "stopped with an error"),
        (CLEAN.encode() * 2, "more than one"),
        (b"Terraform will perform the following actions: CANARY", "text for people"),
        (b'["CANARY"]', "not a JSON object"),
        (b"CANARY=1", "not valid JSON"),
        (b'{"CANARY":1}', "not a plan"),
        (b'{"a":' * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_plan_is_named_and_not_quoted(here, data, named):
    result = here.check(data)
    assert (result.exit, result.stdout) == (2, "")
    assert result.stderr.startswith("Error: plan.json ")
    assert named in result.stderr
    assert "show -json" in result.stderr
    assert "CANARY" not in result.stderr


def test_a_missing_file_says_how_to_make_one(here):
    result = here.check()
    assert result.exit == 2
    assert "terraform show -json" in result.stderr


def test_a_plan_over_the_limit_is_refused_unread(here):
    with (here.root / "plan.json").open("wb") as sparse:
        sparse.truncate((1 << 30) + 1)
    assert "limit of 1 GiB" in here.check().stderr


@pytest.mark.parametrize(("spare", "exit"), [(0, 3), (-1, 2)])
def test_a_pipe_is_held_to_the_limit(here, monkeypatch, spare, exit):
    monkeypatch.setattr("gate.app.plans.read.MAX_PLAN_BYTES", len(CLEAN.encode()) + spare)
    os.mkfifo(here.root / "plan.json")
    threading.Thread(target=here.write, args=("plan.json", CLEAN), daemon=True).start()
    result = here.check()
    assert (result.exit, "over the limit" in result.stderr) == (exit, exit == 2)


def nested(levels, leaf, brackets):
    value = leaf
    for level in range(levels - 1):
        value = [value] if brackets[level % len(brackets)] == "[" else {"a": value}
    return {"deep": value}


@pytest.mark.parametrize("brackets", ["{", "[", "{["])
@pytest.mark.parametrize("levels", [128, 129, 200])
def test_values_are_compared_down_to_the_limit_and_refused_past_it(here, brackets, levels):
    result = here.check(plan(resource("acme_thing.a", *(nested(levels, leaf, brackets) for leaf in "xyx"))))
    if levels == 128:
        assert (result.only["kind"], result.only["effect"]) == ("drift", "reverts")
    else:
        assert result.exit == 2
        assert "plan.json is nested too deeply: the limit is 128 levels" in result.stderr


def test_many_blocks_side_by_side_are_not_deep(here):
    wide = {"block": [{"name": f"[{{{number}"} for number in range(200)]}
    assert here.check(plan(resource("acme_thing.a", wide | {"v": 1}, wide | {"v": 2}))).only["kind"] == "drift"


def test_the_encoding_is_checked_in_parts_that_are_never_decoded(here):
    # Long enough for a character to lie across two of the pieces that are checked.
    data = json.dumps(plan(unread="€" * 100_000 + "END"), ensure_ascii=False).encode()
    assert here.check(data).exit == 0
    assert "not UTF-8" in here.check(data.replace(b"END", b"\xff")).stderr


@pytest.mark.parametrize("actions", [["shred"], [], ["update", "delete"]])
def test_an_unknown_action_is_never_a_pass(here, actions):
    made = plan(resource("aws_sns_topic.a", live={"name": "a"}))
    made["resource_changes"][0]["change"]["actions"] = actions
    result = here.check(made)
    assert result.exit == 2
    assert "aws_sns_topic.a, which is unknown to this gate" in result.stderr


def test_a_newer_major_format_is_refused(here):
    assert "Upgrade Drift Gate" in here.check(plan(format_version="2.0")).stderr


def test_a_plan_without_resources_passes(here):
    result = here.check({"format_version": "1.2", "planned_values": {}})
    assert (result.exit, result.findings) == (0, [])


def test_data_sources_and_ephemeral_resources_are_not_changes(here):
    read = resource("aws_ami.a", planned={"id": "a"}, actions=["read"], row={"mode": "data"})
    opened = resource("aws_kms_secrets.a", actions=["open"], row={"mode": "ephemeral"})
    assert here.check(plan(read, opened)).report["changes"] == []


def test_drift_without_addresses_from_terraform_0_15(here):
    address = 'module.a["x.y[0]"].aws_cloudwatch_log_group.b["k.1"]'
    made = plan(resource(address, {"retention_in_days": 30}, {"retention_in_days": 7}), terraform_version="0.15.5")
    del made["resource_drift"][0]["address"]
    made["resource_drift"][0]["index"] = "k.1"
    assert here.check(made).kinds == [("drift", address)]


def test_plans_from_before_masks_show_no_values(here):
    changed = resource("aws_cloudwatch_log_group.a", live={"retention_in_days": 365}, planned={"retention_in_days": 7})
    result = here.check(plan(changed, terraform_version="0.14.3", format_version="0.1"))
    assert result.findings[0]["attributes"][0]["planned"] == "(hidden)"
    assert "does not list drift" in result.files["markdown"]


def test_the_report_always_says_what_it_cannot_see(here):
    result = here.check("untouched")
    for output in (result.stdout, *result.files.values()):
        assert "does not manage" in output
        assert "-refresh=false" in output
        assert "partial plan" not in output


@pytest.mark.parametrize("case", ["untouched", "untouched-opentofu"])
def test_a_partial_plan_is_named(here, case):
    made = recorded_case(case)
    if "complete" in made:
        made["complete"] = False
    else:
        made["resource_changes"].pop()
    assert "partial plan" in here.check(made).files["markdown"].partition("<details>")[0]
