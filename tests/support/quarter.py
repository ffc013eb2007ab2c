"""A quarter in the life of one repository, and `gate audit` on it."""

import csv
import json
import re
from html import unescape

from tests.support.emergencies import POLICY
from tests.support.forges import on_gitlab
from tests.support.plans import plan, resource
from tests.support.records import OURS
from tests.support.stories import ALREADY_THERE, GROUP, group
from tests.support.trail import ACCOUNT, event

Q1 = ("--since=2026-01-01", "--until=2026-03-31")
ENVIRONMENTS = "environments: {production: [envs/prod], staging: [envs/staging]}\n"
PROD, STAGING = "--stack=envs/prod", "--stack=envs/staging"
ARN = {"arn": f"arn:aws:ec2:us-east-1:{ACCOUNT}:security-group/sg-0a1b"}


class Folder:
    """What `gate audit` wrote."""

    def __init__(self, result, path):
        self.exit, self.stdout, self.stderr, self.path = result.exit, result.stdout, result.stderr, path

    def sheet(self, name):
        assert self.exit != 2, self.stderr
        with (self.path / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    @property
    def rows(self):
        return {row["id"]: row for row in self.sheet("changes.csv")}

    def row(self, pull):
        return self.rows[str(pull.number)]

    def exceptions(self, kind=None):
        return [row for row in self.sheet("exceptions.csv") if kind in (None, row["kind"])]

    @property
    def kinds(self):
        """Every simulated repository starts with a commit from before the gate, which this leaves out."""
        return [row["kind"] for row in self.exceptions() if row["kind"] != "before_the_gate"]

    def text(self, page="index.html"):
        main = re.search("<main.*</main>", (self.path / page).read_text(), re.S)[0]
        return " ".join(unescape(re.sub("<[^>]*>", "", re.sub("</t[dh]>", " ", main))).split())


def signing(team):
    team.variables = {"GATE_SIGNING_KEY": OURS.private}
    team.here.write("public.pem", OURS.pem)
    return team


def audit(team, *arguments, period=Q1, out=None):
    """Run the command at a desk."""
    hub, out = team.hub, out or f"audit-{len(list(team.here.root.glob('audit-*')))}"
    desk = {"GITLAB_TOKEN": hub.TOKEN, "CI_SERVER_URL": hub.url} if on_gitlab(hub) else {}
    desk = desk or {"GITHUB_TOKEN": hub.TOKEN, "GITHUB_API_URL": hub.url}
    options = f"--repo={hub.REPOSITORY}", f"--out={out}", *period, *team.ledger
    return Folder(team.here.gate("audit", *options, *arguments, env=desk | team.variables), team.here.root / out)


def scan(team, made, *arguments):
    team.here.write("plan.json", made | {"timestamp": f"{team.hub.advance(60):%Y-%m-%dT%H:%M:%SZ}"})
    environment = team.hub.schedule_environment(team.here.root.parent) | team.variables
    result = team.here.gate("scan", "plan.json", "--out=out", *team.ledger, *arguments, env=environment)
    assert result.exit != 2, result.stderr
    return json.loads((team.here.root / "out/packet.json").read_text())


def database(size, password, planned_size=None, planned_password=None):
    live = {"identifier": "orders", "instance_class": size, "password": password}
    planned = live | {"instance_class": planned_size or size, "password": planned_password or password}
    return plan(ALREADY_THERE, resource("aws_db_instance.orders", live=live, planned=planned, marks={"password": True}))


def table(**planned):
    return plan(ALREADY_THERE, resource("aws_dynamodb_table.sessions", live={"name": "sessions"}, **planned))


def firewall(live, planned=None, **options):
    sides = (group(**ARN), group(*live, **ARN), group(*(live if planned is None else planned), **ARN))
    return plan(ALREADY_THERE, resource(GROUP, *sides, **options))


def topic(**sides):
    return plan(ALREADY_THERE, resource("aws_sns_topic.orders", **sides))


class Quarter:
    """Each step is one story. A test may ask its questions between them."""

    def __init__(self, team):
        self.team, self.hub = signing(team), team.hub
        team.policy(POLICY + ENVIRONMENTS)
        self.hub.git.tip("main")

    def propose(self, time, title, author="author", **stacks):
        self.team.at(time)
        pull = self.hub.open_pull(author=author, title=title, changes={title: "text"})
        for name, made in stacks.items():
            self.team.here.write(f"envs/{name}/plan.json", made)
        self._plans = [f"envs/{name}/plan.json" for name in stacks]
        self.check(pull)
        return pull

    def check(self, pull):
        self.hub.advance(600)
        environment = pull.environment(self.team.here.root.parent) | self.team.variables
        result = self.team.here.gate("check", *self._plans, *self.team.ledger, env=environment)
        assert result.exit != 2, result.stderr
        self.hub.advance(1800)

    def apply(self, stack, before, after):
        self.hub.advance(120)
        assert (result := self.team.verify(before, stack)).exit == 0, result.everything
        self.hub.advance(300)
        return self.team.confirm(after, stack)

    def clean_change(self):
        resize = database("db.t3.small", "CANARY-old", "db.t3.large", "CANARY-new")
        self.clean = self.propose("2026-01-12T10:00:00", "Resize the orders database", prod=resize, staging=resize)
        self.clean.review("reviewer", body="Reason: load tests need it, CHG-101")
        self.check(self.clean)
        self.clean.merge("squash", by="author")
        for stack in (STAGING, PROD):
            assert self.apply(stack, resize, database("db.t3.large", "CANARY-new")).exit == 0

    def bypass(self):
        """A merge past a pending gate, whose apply is refused, and then a direct push."""
        self.bypassed = self.propose("2026-02-03T16:00:00", "Drop the sessions table", staging=table(planned=None))
        self.bypassed.merge(by="admin")
        self.hub.advance(120)
        assert self.team.verify(table(planned=None), STAGING).exit == 3
        self.team.at("2026-02-04T08:15:00")
        self.pushed = self.hub.push_to_base({"hotfix": "text"})

    def emergency(self):
        """A port that is opened by hand under an authorization, and closed again by a pull request."""
        team = self.team
        team.at("2026-02-20T02:10:00")
        assert team.authorize().exit == 0
        permission = {"ipProtocol": "tcp", "fromPort": 22, "toPort": 22}
        permission |= {"ipRanges": {"items": [{"cidrIp": "0.0.0.0/0"}]}}
        call = event(
            "ec2", "AuthorizeSecurityGroupIngress", 2, groupId="sg-0a1b", ipPermissions={"items": [permission]}
        )
        team.here.write("trail/events.json", {"Records": [call | {"eventTime": "2026-02-20T02:15:00Z"}]})
        team.at("2026-02-20T03:00:00")
        scan(team, firewall([22], code={}), PROD, "--audit-log=trail")
        closing = firewall([22], [])
        self.closed = self.propose("2026-02-20T09:00:00", "Close port 22 again", prod=closing)
        self.closed.review("second-reviewer", body="Reason: the VPN is back, INC-7")
        self.check(self.closed)
        self.closed.merge(by="author")
        assert self.apply(PROD, closing, firewall([])).exit == 0

    def failed_apply(self):
        adding = topic(planned={"name": "orders"})
        self.failed = self.propose("2026-03-30T14:00:00", "Add a topic for orders", prod=adding)
        self.failed.merge("rebase", by="author")
        assert self.apply(PROD, adding, adding).exit == 1

    def whole(self):
        for step in (self.clean_change, self.bypass, self.emergency, self.failed_apply):
            step()
        self.team.at("2026-04-02T09:00:00")
        return self
