"""The plan in the comment and in the terminal: its order, its grouping, and what gives way when room is short."""

import json
import re

import pytest

from gate.render import markdown
from gate.render.formats import FORMATS
from tests.support.plans import UNKNOWN, plan, resource
from tests.support.snapshots import assert_snapshot


def tagged(address):
    return resource(address, live={"tags": {"Name": address}}, planned={"tags": {"Name": address, "Team": "shop"}})


def everything():
    return plan(
        *(resource(f"acme_queue.new[{n}]", planned={"name": f"q{n}", "size": 1}) for n in range(2)),
        *map(tagged, ("acme_net.a", "acme_disk.b[0]", "acme_disk.b[1]")),
        resource("acme_db.resized", live={"class": "small"}, planned={"class": "large"}),
        resource("acme_db.adopted", live={"name": "a"}, importing={"id": "db-1"}),
        resource("acme_db.renamed", live={"name": "b"}, row={"previous_address": "acme_db.former"}),
        resource("acme_db.released", live={"name": "c"}, planned=None, actions=["forget"]),
        resource(
            "acme_table.t",
            live={"hash": "id", "size": 1},
            planned={"hash": "pk", "size": 2},
            actions=["delete", "create"],
            replace_paths=[["hash"]],
        ),
        resource("acme_db.old", live={"name": "d"}, planned=None, row={"action_reason": "delete_because_each_key"}),
        output_changes={"url": {"actions": ["create"], "after": "https://example.com"}},
    )


def plan_of(comment):
    return comment[comment.index("### Plan") : comment.index("<details><summary>What this check")]


@pytest.fixture
def decided(here, monkeypatch):
    """Returns the decision on a plan, so that a test can render it at any size."""

    def decide(made):
        decisions = []
        monkeypatch.setitem(FORMATS, "terraform", lambda decision: decisions.append(decision) or "")
        here.write("plan.json", made)
        here.gate("check", "plan.json", "--format=terraform")
        return decisions[0]

    return decide


def test_every_kind_of_change(here):
    result = here.check(everything())
    assert_snapshot("every-change.md", result.files["markdown"])
    assert_snapshot("every-change.txt", result.files["text"])


def test_the_job_that_decides_shows_the_same_plan(here):
    checked = here.check(everything())
    here.write("report.json", checked.stdout)
    decided = here.check(None, "report.json", command="decide")
    assert plan_of(decided.files["markdown"]) == plan_of(checked.files["markdown"])


def test_a_report_without_diffs_still_names_every_change(here):
    report = here.check(everything()).report
    del report["diffs"]
    here.write("report.json", report)
    shown = plan_of(here.check(None, "report.json", command="decide").files["markdown"])
    assert "The report has no values for this." in shown
    assert all(change["address"].partition("[")[0] in shown for change in report["changes"])


def test_alike_changes_share_one_diff(here):
    result = here.check(plan(*(tagged(f"acme_net.a[{n}]") for n in range(43))))
    assert len(result.report["diffs"]) == 1
    assert 'update 43 resources, acme_net.a[0..42]: + tags.Team = "shop"\n' in result.files["text"]


def test_the_summary_and_the_log_have_every_line_of_every_change(here):
    own = [resource(f"acme_net.own{n}", live={"size": 0}, planned={"size": n + 1}) for n in range(600)]
    wide = resource("acme_zone.wide", planned={f"field{n}": n for n in range(600)})
    outputs = {f"out{n}": {"actions": ["create"], "after": n} for n in range(600)}
    environment = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": "summary.md"}
    result = here.check(plan(*own, wide, output_changes=outputs), env=environment)
    for text in (result.files["summary"], result.files["text"]):
        assert [text.count(start) for start in ("+ size = ", "+ field", "+ out")] == [600, 600, 600]
        assert "600 to update, 1 to create, 600 outputs to change" in text


def test_many_instances_use_the_room_that_there_is(decided):
    decision = decided(plan(*(resource(f"acme_net.a[{n}]", planned={"name": f"{n:0100}"}) for n in range(1000))))
    assert markdown.render(decision, 100_000).count("+   name = ") == 500


def test_the_same_edit_to_different_rules_is_not_said_once(here):
    def widened(port):
        rule = {"from_port": port, "to_port": port, "ip_protocol": "tcp"}
        live, planned = (rule | {"cidr_ipv4": cidr} for cidr in ("10.0.0.0/24", "10.0.0.0/16"))
        return resource(f"aws_vpc_security_group_ingress_rule.p{port}", live=live, planned=planned)

    text = here.check(plan(widened(443), widened(22))).files["text"]
    assert all(f"    + rule: tcp {port} from 10.0.0.0/16\n" in text for port in (443, 22))


def test_what_only_one_of_a_group_leaves_to_the_apply_is_said_of_that_one(here):
    def changed(name, **planned):
        code = {"target": {"references": ["acme_zone.z.id"]}}
        return resource(f"acme_net.{name}", live={"size": 1}, planned={"size": 1} | planned, code=code)

    made = plan(changed("a", size=2), changed("b", size=2, target=UNKNOWN), changed("c", target=UNKNOWN))
    text = here.check(made).files["text"]
    assert "+ size = 2\n    # acme_net.a\n    # acme_net.b\n    #   Known after apply: target\n" in text
    assert "update acme_net.c: target, known after apply\n" in text


def test_imports_that_share_a_diff_are_all_counted(here):
    adopted = [resource(f"acme_db.d{n}", live={"size": 1}, planned={"size": 2}, importing={"id": n}) for n in "ab"]
    assert "2 to update, 2 to import" in here.check(plan(*adopted), policy="hide_plan_values: true\n").files["text"]


def test_a_document_that_forces_a_replacement_is_named_once(here):
    live, planned = ({"spec": json.dumps({"a": n, "b": n}), "size": n} for n in (1, 2))
    made = resource("acme_net.a", live=live, planned=planned, actions=["delete", "create"], replace_paths=[["spec"]])
    assert "replace acme_net.a, forced by spec\n" in here.check(plan(made)).files["text"]


def test_the_worst_changes_get_the_room(decided):
    drifted = [resource(f"acme_net.d{n}", {f"s{n}": 1}, {f"s{n}": "é" * 300}) for n in range(100)]
    new = [resource(f"acme_queue.a{n}", planned={"note": f"{n} " + "é" * 200}) for n in range(200)]
    decision = decided(plan(*drifted, *new, resource("acme_zone.z", live={"name": "precious"}, planned=None)))
    for limit in (16_000, 30_000, 61_000):
        comment = markdown.render(decision, limit, "the summary")
        assert limit * 0.8 < len(comment.encode()) <= limit
        assert '- name = "precious"' in comment
        left_out = int(re.search(r"values of (\d+) changes\*\* \(\1 to create\). They are in the summary.", comment)[1])
        assert left_out + comment.count("+ note = ") == 200
        assert comment.count("<details") == comment.count("</details>")
    summary = markdown.render(decision, 1_000_000)
    assert (summary.count("+ note = "), "no room" in summary) == (200, False)


def test_a_diff_that_is_cut_says_so(decided):
    decision = decided(plan(resource("acme_net.a", planned={f"a{n}": "x " * 100 for n in range(300)})))
    comment = markdown.render(decision, 20_000, "the summary")
    assert "# and 260 more lines" in comment
    assert "cut short for size. The rest is in the summary." in comment


@pytest.mark.parametrize(
    ("terminal", "environment", "coloured"),
    [(True, {}, True), (False, {}, False), (True, {"NO_COLOR": "1"}, False), (True, {"TERM": "dumb"}, False)],
)
def test_colour_is_for_a_terminal(here, monkeypatch, terminal, environment, coloured):
    monkeypatch.setattr("click.testing._NamedTextIOWrapper.isatty", lambda stream: terminal)
    here.write("plan.json", plan(resource("acme_db.a", live={"size": 1}, planned={"size": 2})))
    env = {"NO_COLOR": None, "TERM": "xterm"} | environment
    text = here.gate("check", "plan.json", env=env).stdout
    assert ("\x1b[31m    - size = 1\x1b[0m\n\x1b[32m    + size = 2" in text, "\x1b" in text) == (coloured, coloured)
    assert json.loads(here.gate("check", "plan.json", "--format=json", env=env).stdout)["decision"] == "pass"
