"""What a scan finds, what it calls open, and what it does when it cannot look."""

import json
import subprocess
import sys

import pytest

from gate.render.scan.documents import DOCUMENTS
from tests.support.plans import CASES, UNKNOWN, plan, recorded_case, resource, rule
from tests.support.scanned_estate import calm, group, logs, queue, server
from tests.support.trail import retention

DIAGNOSTIC = "drift-connector-diagnostic.md"
TOPIC = resource("aws_sns_topic.new", planned={"name": "new"})


def accept(scan, id, until="2026-02-01"):
    assert scan.here.gate("accept", id, "--owner=platform", "--reason=For the migration.", f"--until={until}").exit == 0


def test_an_untouched_estate_is_clear_and_each_empty_file_says_so_in_a_line(scan):
    assert scan(prod="untouched", test="untouched-opentofu").exit == 0
    result = scan(prod=calm())
    assert (result.exit, result.packet["outcome"], result.packet["halts"]) == (0, "clear", [])
    assert set(result.files) == DOCUMENTS.keys() - {DIAGNOSTIC}
    for name in result.files.keys() - {"packet.json", "drift-detection-design.md"}:
        assert len(result.files[name].strip().split("\n\n")) == 3, name
    assert json.loads(result.stdout) == result.packet


@pytest.mark.parametrize("case", sorted(one.name for one in CASES.iterdir() if one.name != "plan-errored"))
def test_the_findings_are_those_of_a_check_and_no_secret_is_written(scan, case):
    trails = [f"--audit-log={one}" for one in (CASES / case).glob("*trail*")]
    result = scan.with_ledger()(*trails, prod=case)
    checked = scan.here.check(None, "envs/prod/plan.json", *trails)
    assert [(one["id"], one["status"], one["attribution"]) for one in result.findings] == [
        (one["id"], one["status"], one["attribution"]) for one in checked.findings
    ]
    assert "CANARY" not in result.everything


@pytest.mark.parametrize(
    ("case", "exit", "reasons"),
    [
        # Its code also changes a tag.
        ("port-opened-reverted", 3, ["missing_approval", "security_exposure", "release_integrity"]),
        ("public-block-deleted", 3, ["missing_approval", "security_exposure"]),
        ("hostile-tag", 3, ["missing_approval"]),
        ("table-destroyed", 3, ["missing_approval", "destructive_action", "release_integrity"]),
        ("access-widened", 3, ["missing_approval", "security_exposure", "release_integrity"]),
        ("import-replaces", 1, ["destructive_action", "release_integrity"]),
        ("untouched", 0, ["release_integrity"]),
        ("import-clean", 0, ["release_integrity"]),
        ("plan-errored", 2, ["unreachable_source"]),
    ],
)
def test_exit_codes_and_reasons_to_halt(scan, case, exit, reasons):
    result = scan(prod=case)
    assert (result.exit, result.packet["halt_reasons"]) == (exit, reasons)


def test_a_plan_that_is_not_what_is_live_is_a_source_conflict(scan):
    scan.here.write("live.json", plan(logs(7, 7), timestamp="2026-01-05T11:00:00Z") | {"resource_changes": []})
    result = scan("--live=live.json", prod=plan(logs()))
    assert (result.exit, result.packet["halt_reasons"]) == (1, ["source_conflict"])


def test_advisory_mode_hides_nothing_from_a_scan(scan):
    scan.policy("mode: advisory")
    result = scan(prod=plan(logs(7)))
    assert (result.exit, result.report["outcome"], result.only["status"]) == (3, "open", "needs_approval")


def test_only_a_change_that_no_drift_explains_is_unapplied(scan):
    ends = scan(prod=plan(logs(7), TOPIC)).packet["loose_ends"]
    assert [(one["kind"], one["address"]) for one in ends] == [("unapplied", "aws_sns_topic.new")]
    scan.policy("suppress: [{attribute: visibility_timeout_seconds, owner: platform, reason: Tuned by a job.}]")
    result = scan(prod=plan(queue(60)))
    assert result.exit == 0
    assert (
        "| `platform` | Tuned by a job. | no end | `aws_sqs_queue.jobs` |" in result.files["drift-detection-design.md"]
    )


def test_an_unapplied_change_is_open_only_if_a_rule_holds_it(scan):
    made = plan(resource("aws_sns_topic.old", live={"name": "old"}), TOPIC)
    assert scan(prod=made).exit == 0
    scan.policy("rules: [{name: any-change, when: {action: create}, require: {from: writers}}]")
    assert (scan(prod=made).exit, scan(prod=made).packet["open"]) == (3, 1)


def test_a_disposition_is_decided_only_while_an_acceptance_stands(scan):
    def remedy():
        result = scan(prod=plan(group(22)))
        [one] = result.packet["reconciliation"]
        return result.exit, one["disposition"], one["decided"], result.packet["halt_reasons"]

    assert remedy() == (3, "revert", False, ["missing_approval", "security_exposure"])
    accept(scan, scan(prod=plan(group(22))).only["id"])
    assert remedy() == (0, "accept", True, [])
    scan.on("2026-02-02")
    assert remedy()[:3] == (3, "revert", False)


def test_a_safer_live_value_is_proposed_for_the_code(scan):
    [remedy] = scan(prod=plan(logs(731))).packet["reconciliation"]
    assert remedy["disposition"] == "codify"
    assert "takes back a safer setting" in remedy["revert_breaks"][0]


def test_what_is_referred_to_comes_first(scan):
    def drifted(address, *names):
        code = {"size": {"references": ["var.x"]}, "on": [{"id": {"references": [f"{name}.id" for name in names]}}]}
        return resource(address, {"size": 1}, {"size": 2}, {"size": 1}, code=code)

    made = plan(
        drifted("my_app.a", "my_disk.b[0]"),
        drifted("my_disk.b[0]", "my_net.c", "my_key.undrifted"),
        drifted("my_disk.b[1]", "my_net.c"),
        drifted("my_net.c"),
        drifted("module.other.my_app.d", "my_net.c"),
    )
    packet = scan(prod=made).packet
    names = {one["id"]: one["address"] for one in packet["findings"]}
    assert [(one["step"], names[one["finding"]], one["after"]) for one in packet["reconciliation"]] == [
        (1, "module.other.my_app.d", []),
        (1, "my_net.c", []),
        (2, "my_disk.b[0]", ["my_net.c"]),
        (2, "my_disk.b[1]", ["my_net.c"]),
        (3, "my_app.a", ["my_disk.b"]),
    ]


def malformed():
    made = plan(logs(7))
    made["resource_drift"][0]["change"]["after"] = "no object"
    return made


@pytest.mark.parametrize(
    "broken", [b"", b'{"format_version": "1.2", "resou', recorded_case("plan-errored"), malformed()]
)
def test_one_broken_plan_loses_no_other_finding(scan, broken):
    result = scan.with_ledger()(prod=plan(logs(7)), test=broken)
    assert (result.exit, result.only["stack"]) == (2, "envs/prod")
    assert [(one["source"], one["scope"]) for one in result.packet["unread"]] == [("plan", ["envs/test"])]
    assert result.stderr.startswith("Error: ")
    assert "envs/test" in result.stderr
    assert "## Plan of `envs/test`" in result.files[DIAGNOSTIC]
    [record] = scan.records()
    assert (record.kind, record.outcome, [one.name for one in record.stacks]) == ("scan", "open", ["envs/prod"])


@pytest.mark.parametrize(
    ("policy", "options", "source", "scope"),
    [
        ("", ["--expect=envs/prod", "--expect=envs/gone"], "plan", ["envs/gone"]),
        ("stacks: {envs/prod: [], envs/gone: []}", [], "plan", ["envs/gone"]),
        ("", ["envs/gone/plan.json"], "plan", ["envs/gone"]),
        ("", ["other/*.json"], "plan", ["other/*.json"]),
        ("environments: {production: [live/*]}", [], "plan", ["envs/prod"]),
        ("max_plan_age: 1h", [], "plan", ["envs/prod"]),
        ("", ["--audit-log=nowhere"], "audit_log", ["envs/prod"]),
        ("evidence: {require: [audit_log]}", [], "audit_log", ["envs/prod"]),
        ("", ["--live=nowhere.json"], "live", ["envs/prod"]),
        ("", ["--ledger=nowhere"], "ledger", []),
    ],
)
def test_what_could_not_be_read_is_never_clear(scan, policy, options, source, scope):
    scan.policy(policy)
    result = scan(*options, prod=calm())
    assert (result.exit, result.packet["outcome"]) == (2, "incomplete")
    assert [(one["source"], one["scope"]) for one in result.packet["unread"]] == [(source, scope)]
    assert result.packet["halt_reasons"] == ["unreachable_source"]
    assert "Access needed: " in result.files[DIAGNOSTIC]
    assert "No drift was found" not in result.files["drift-inventory.md"]


def test_a_partial_plan_keeps_its_findings_and_is_not_enough(scan):
    result = scan(prod=plan(logs(7), complete=False))
    assert (result.exit, [one["kind"] for one in result.findings]) == (2, ["drift", "partial_plan"])


def test_only_the_old_diagnostic_is_removed(scan):
    scan.here.write("out/notes.md", "Mine")
    assert DIAGNOSTIC in scan(prod=b"").files
    assert set(scan(prod=calm()).files) == {*DOCUMENTS, "notes.md"} - {DIAGNOSTIC}


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--every=daily"], "write it as 30m"),
        (["--pipeline-role=deployer"], "write it as arn:"),
        (["--policy=nowhere.yml"], "does not exist"),
        (["--stack=one"], "describe one plan"),
        (["--live=live.json"], "is for one plan"),
        (["out/packet.json"], "would overwrite a plan"),
        (["--out=envs/prod/plan.json"], "cannot be written"),
    ],
)
def test_a_mistake_in_the_options_is_an_error_and_is_not_recorded(scan, options, said):
    result = scan.with_ledger()(*options, prod=calm(), test=calm())
    assert (result.exit, result.files, scan.records()) == (2, {}, [])
    assert said in result.stderr


def test_the_other_commands_load_none_of_it():
    code = "import sys, gate.cli.check; print([name for name in sys.modules if 'scan' in name and 'gate' in name])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_missed_runs(scan):
    def cadence(day, *options):
        return scan.on(day)(*options, prod=calm()).packet["cadence"]

    assert cadence("2026-01-05", "--every=1d")["earlier_scans"] is None
    scan.with_ledger()
    assert [cadence(f"2026-01-0{day}")["every_seconds"] for day in (5, 6, 7, 8)] == [None, None, None, 86400]
    assert cadence("2026-01-11")["gaps"] == [
        {"start": "2026-01-08T12:00:00Z", "end": "2026-01-11T12:00:00Z", "missed": 2}
    ]
    assert cadence("2026-01-12", "--every=7d")["missed"] == 0
    late = cadence("2026-03-13", "--every=1d")
    assert (late["earlier_scans"], late["missed"]) == (0, 59)
    assert [one.outcome for one in scan.records()] == ["clear"] * 7


def test_drift_that_the_ledger_knew_before_the_window_is_beyond_retention(scan):
    scan.with_ledger().policy("evidence: {window_days: 7}")
    scan.log(retention(2, group="/other"))
    seen = [scan.on(day)(prod=plan(logs(7))).packet["beyond_retention"] for day in ("2026-01-05", "2026-01-20")]
    assert [(one["searched_from"], one["certainly_older"]) for [one] in seen] == [
        ("2026-01-05", False),
        ("2026-01-13", True),
    ]
    assert "Yes: in the ledger since 2026-01-05" in (scan.here.root / "out/drift-attribution.md").read_text()


def test_the_destruction_that_drift_causes_comes_after_it(scan):
    key = resource("my_key.a", {"id": "old"}, None, {"id": UNKNOWN})
    code = {"key": {"references": ["local.key"]}}
    forced = {"actions": ["delete", "create"], "replace_paths": [["key"]]}
    disk = resource("my_disk.b", live={"key": "old"}, planned={"key": UNKNOWN}, code=code, **forced)
    packet = scan(prod=plan(key, disk, relevant_attributes=[{"resource": "my_key.a", "attribute": ["id"]}])).packet
    first, second = packet["reconciliation"]
    assert (second["step"], second["after"], packet["loose_ends"]) == (2, ["my_key.a"], [])
    assert "my_disk.b" in first["revert_breaks"][-1]


def test_an_event_later_than_the_plan_is_not_beyond_retention(scan):
    scan.log(retention(11))
    result = scan(prod=plan(logs(7)))
    assert (result.only["attribution"]["no_event"], result.packet["beyond_retention"]) == (False, [])
    assert "later than the plan" in result.files["drift-attribution.md"]


def test_a_refresh_only_plan_says_nothing_of_the_code_or_the_next_apply(scan):
    result = scan(prod="refresh-only")
    assert "not in a refresh-only plan" in result.files["drift-inventory.md"]
    assert "not enforced" not in result.everything
    assert {one["why"] for one in result.packet["reconciliation"]} == {
        "A refresh-only plan does not show what an apply would do. Plan in full."
    }


def test_a_revert_of_a_hidden_value_may_undo_a_rotation(scan):
    result = scan(prod="secret-changed")
    assert "a secret that was rotated" in result.files["drift-reconciliation-plan.md"]


SUPPRESSED = "suppress: [{type: 'aws_*', attribute: tags.PatchedAt, owner: platform, reason: The patch job.}]\n"


def instance(*sides):
    return resource("aws_instance.web", *({"tags": {"PatchedAt": tag}, "instance_type": size} for tag, size in sides))


@pytest.mark.parametrize("policy", ["", SUPPRESSED])
@pytest.mark.parametrize(
    ("planned", "ends"), [(("a", "small"), []), (("a", "large"), ["unapplied"]), (("b", "large"), ["unapplied"])]
)
def test_drift_explains_only_the_change_that_takes_it_back(scan, policy, planned, ends):
    scan.policy(policy + "rules: [{name: updates, when: {action: update}, require: {from: writers}}]")
    result = scan(prod=plan(instance(("a", "small"), ("b", "small"), planned)))
    assert [one["kind"] for one in result.packet["loose_ends"] if one["open"]] == ends


def test_noise_explains_no_value_that_is_not_known_yet(scan):
    live = {"records": ["a"], "set_identifier": ""}
    sides = live | {"set_identifier": None}, live, live | {"records": UNKNOWN}
    result = scan(prod=plan(resource("aws_route53_record.db", *sides, code={"records": {"references": ["var.x"]}})))
    assert [one["kind"] for one in result.packet["loose_ends"]] == ["unapplied"]
    assert (result.findings, result.packet["changes"][0]["status"]) == ([], "reported")


def test_taking_one_entry_back_and_declaring_another_is_explained(scan):
    ssh, rdp = rule(22, "0.0.0.0/0"), rule(3389, "0.0.0.0/0")
    for planned, ends in (([ssh], 0), ([ssh, rule(80, "0.0.0.0/0")], 1)):
        made = resource("aws_security_group.web", {"ingress": []}, {"ingress": [ssh, rdp]}, {"ingress": planned})
        assert len(scan(prod=plan(made)).packet["loose_ends"]) == ends


def test_a_blocked_change_is_named_even_where_drift_explains_it(scan):
    scan.policy(SUPPRESSED + "owner: reviewer\nrules: [{name: freeze, when: {action: update}, block: Frozen.}]")
    result = scan(format="markdown", prod=plan(server("today")))
    assert (result.exit, [(one["kind"], one["owner"]) for one in result.packet["loose_ends"]]) == (
        1,
        [("blocked", "reviewer")],
    )
    assert "freeze" in result.stdout


def test_an_empty_state_is_noted_and_ends_no_drift(scan):
    scan.with_ledger()
    result = scan(prod=plan(TOPIC))
    assert (result.exit, "The state of envs/prod is empty" in result.packet["notices"][0]) == (3, True)
    scan(prod=plan(group(22)))
    imported = resource("aws_sns_topic.old", live={"name": "old"}, importing={"id": "old"})
    for made in (plan(TOPIC), plan(TOPIC, imported), plan()):
        result = scan(prod=made)
        assert (result.exit, "Check the backend and the workspace" in result.stderr) == (2, True)
    assert scan(prod=plan(group(22))).only["history"]["came_back"] == 0


def test_an_acceptance_holds_when_another_stacks_plan_hides_its_value(scan):
    host = "orders.cluster.example.test"
    database = resource("aws_db_instance.main", live={"address": host}, marks={"address": True})
    recorded, live = ({"id": "i-1", "tags": {"Database": value}} for value in ("none", host))
    made = plan(resource("aws_instance.web", recorded, live, code={}))
    alone, together = scan(prod=made), scan(prod=made, vault=plan(database))
    assert (host in alone.everything, host in together.everything) == (True, False)
    assert together.only["id"] != alone.only["id"], "an id must not let anyone test a guess at the value"
    assert scan.here.gate("accept", alone.only["id"], "--owner=shop", "--reason=Ours", "--until=2026-12-31").exit == 0
    assert scan(prod=made, vault=plan(database)).only["status"] == "accepted"
