"""The page, from what the real commands record."""

import pytest

from tests.support.forges import both_forges
from tests.support.plans import SAME, plan, resource, rule
from tests.support.records import OURS

KEY = {"GATE_SIGNING_KEY": OURS.private}
FIRST_DAY = "2026-01-05"
CLOSED, OPENED = {"ingress": []}, {"ingress": [rule(22, "0.0.0.0/0")]}


def web(recorded, live, planned=SAME, **options):
    return plan(resource("aws_security_group.web", recorded, live, planned, **options))


@pytest.fixture
def check(run):
    return lambda planned=None: run(planned, "--ledger=ledger", **KEY).exit


@pytest.fixture
def on_main(here, hub, tmp_path):
    assert here.gate("ledger", "init", "--ledger=ledger", env=KEY).exit == 0

    def on_main(command, planned):
        here.write("plan.json", planned)
        job = hub.schedule_environment if command.startswith("scan") else hub.push_environment
        return here.gate(*command.split(), "plan.json", "--ledger=ledger", env=job(tmp_path) | KEY).exit

    return on_main


@both_forges
def test_from_drift_to_outcome(hub, check, on_main, report):
    drifted = web(CLOSED, OPENED, CLOSED)
    assert (on_main("scan --out=out", drifted), check(drifted), check()) == (3, 3, 3)
    assert "Needs approval" in report(day=FIRST_DAY).text("open")
    hub.advance(6 * 3600)
    hub.review("reviewer", body="The incident is closed.")
    assert check() == 0
    hub.merge()
    assert on_main("verify", drifted) == 0
    page = report(day=FIRST_DAY)
    assert ("No outcome" in page.text("open"), "Reconciled" in page.text("timelines")) == (True, False)
    assert (on_main("confirm", web(SAME, CLOSED)), on_main("scan --out=out", web(SAME, CLOSED))) == (0, 0)

    page = report(day=FIRST_DAY)
    assert (page.exit, "Open Nothing" in page.text()) == (0, True)
    assert "Found1" in page.text("weeks")
    assert "Rests on 1 decision." in page.text("weeks")
    assert "reviewer: The incident is closed." in page.text("history")
    assert page.text("history").endswith("Reconciled")
    steps = ("approval scan", "1 later run said the same", "Approved", "Let through to apply", "Reconciled outcome")
    places = [page.text("timelines").index(one) for one in steps]
    assert places == sorted(places)


def test_kept_drift_is_accepted_then_open_then_gone(hub, check, on_main, report):
    drifted = web(CLOSED, OPENED, code={})
    assert check(drifted) == 3
    hub.review("reviewer", body="Reason: the migration.")
    assert check() == 0
    hub.merge()
    assert on_main("verify", drifted) == 0
    on_main("confirm", web(SAME, OPENED, code={}))
    on_main("scan --out=out", web(SAME, OPENED, code={}))

    assert "reviewer: Reason: the migration." in report(day="2026-01-15").text("expiring")
    page = report(day="2026-01-20")
    assert "Open 1 item, 1 critical 0 drifted · 1 absorbed" in page.text()
    assert "Acceptance ended 2026-01-19" in page.text("open")
    on_main("scan --out=out", web(SAME, CLOSED, code={}))
    assert "Open Nothing" in report(day="2026-01-20").text()


def test_an_emergency(here, hub, on_main, report, tmp_path):
    policy = "version: 1\napprovers: {on-call: {users: [admin]}}\nemergency: {from: on-call}\n"
    here.write(".gate/policy.yml", policy)
    hub.push_to_base({".gate/policy.yml": policy})
    form = ["--resource=aws_security_group.web", "--attribute=ingress", "--reason=Locked out.", "--ticket=INC-7"]
    form.append("--value=22 from 0.0.0.0/0")
    done = here.gate("authorize", *form, "--ledger=ledger", env=hub.dispatch_environment(tmp_path) | KEY)
    assert done.exit == 0, done.stderr
    on_main("scan --out=out", web(CLOSED, OPENED, code={}))

    page = report(day=FIRST_DAY)
    assert "Covered by a person1" in page.text("weeks")
    assert "admin Locked out." in page.text("exceptions")
    assert "Authorized" in page.text("open")
    assert "Authorization ended" in report(day="2026-01-15").text("open")
