"""Calls `find` itself, for what the command shows only with a ledger or a pull request."""

import json
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from gate.catalog.catalog import Catalog
from gate.findings.drift.siblings import Siblings
from gate.findings.find import NO_EXTRAS, BeyondPlan, find
from gate.model.memory import KeptDriftRecord
from gate.plan.read import read_plan
from gate.plan.source import NoSource, SourceTree
from gate.policy.load import load_policy

NOW = datetime(2026, 1, 5, tzinfo=UTC)


def block(body="", type="acme_thing", name="a"):
    return f'resource "{type}" "{name}" {{\n{body}\n}}\n'


def ignoring(names, **which):
    return block(f"lifecycle {{\nignore_changes = {names}\n}}", **which)


def report(made, *applied, **options):
    """`applied` are the plans that the ledger remembers, oldest first."""
    remembered = []
    for day, earlier in enumerate(applied, 1):
        kept = _find(earlier, remembered).kept
        remembered += [KeptDriftRecord(one, f"apply {day}", NOW.replace(day=day)) for one in kept]
    return _find(made, remembered, **options)


def only(*plans, **options):
    [finding] = report(*plans, **options).findings
    return finding


def _find(made, remembered, policy="", code=None, base=None, stack="app", extras=NO_EXTRAS, **settings):
    """`code` and `base` need the `here` fixture."""
    plan = read_plan(json.dumps(made).encode())
    rules = replace(load_policy("policy.yml", f"version: 1\n{policy}".encode()), **settings)
    source, before = NoSource(), None
    if code is not None:
        Path("main.tf").write_text(code)
        source = SourceTree(Path(), Path(), {})
    if base is not None:
        before = SourceTree(Path(), Path(), {}, ["main.tf"], lambda path: base.encode())
    siblings = Siblings({stack: plan}, Catalog(rules.catalog))
    return find(stack, plan, rules, siblings, source, before, NOW.date(), remembered, BeyondPlan(extras=extras))[0]


CONTROLS = "catalog: {acme_vault: {controls: {sealed: {judge: 'on'}, public: {judge: 'off'}}}}\n"
