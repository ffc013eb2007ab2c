"""Drift that is already in the state, as the plan alone shows it.

An object's live rules, attachments, inline policies and routes are held against its own code and its declared
siblings. What neither accounts for was put there by hand, or by another stack or a controller. The plan cannot say
which.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from gate.catalog.catalog import Catalog
from gate.findings.drift import Difference, compare
from gate.findings.siblings import Siblings
from gate.findings.subject import Subject
from gate.findings.surroundings import Surroundings
from gate.findings.values import alike, elements, identity, is_empty
from gate.model.paths import overlap
from gate.model.plan import Row, has_unknown
from gate.plan.trace.tracer import Unset


def undeclared(
    around: Surroundings, siblings: Siblings, drift: Mapping[str, Sequence[Difference]]
) -> Iterator[tuple[Subject, list[Difference]]]:
    """`drift` is what the plan itself lists, by address. That is not reported twice."""
    open_attributes = cache(lambda type: dict(_open_attributes(around.catalog, type)))
    drifted = {row.address: row for row in around.plan.drift}
    for row, is_change in _staying(around):
        names = [name for name in open_attributes(row.type) if not around.families.writes_out(row, name)]
        if not names:
            continue
        own_drift = drifted.get(row.address)
        subject = Subject(around, own_drift, row) if is_change else Subject(around, own_drift or row, None)
        listed = {(one.slot.names, one.edit.key) for one in drift.get(row.address, ())}
        found = [
            one
            for name in names
            for one in _unaccounted(subject, siblings, name)
            if (one.slot.names, one.edit.key) not in listed
            and (open_attributes(row.type)[name] or one.severity == "critical")
        ]
        if found:
            yield subject, found


def _staying(around: Surroundings) -> Iterator[tuple[Row, bool]]:
    """The objects that the code declares and the apply leaves in place, each with whether the plan has a row for it."""
    plan = around.plan
    quiet = [(one.as_row(), False) for one in plan.state if one.mode == "managed"] if plan.refresh_only else []
    kept = ((row, True) for row in plan.changes if row.action in (None, "update") and not (row.imported or row.deposed))
    return (pair for pair in (*quiet, *kept) if pair[0].block in plan.configuration)


def _open_attributes(catalog: Catalog, type: str) -> Iterator[tuple[str, bool]]:
    """The attributes that others can add to, each with whether it is a list of entries.

    The rest, such as a bucket's policy, have a value from the cloud where nobody set one. Only a critical one is odd.
    """
    knowledge = catalog.of(type)
    for name, echoes in knowledge.entry.echoes.items():
        controls = [control for names, control in knowledge.controls.items() if names[0] == name]
        attaches = any(type in catalog.of(echo.of).entry.attaches_to.values() for echo in echoes)
        judges = {control.judge for control in controls}
        if "network" in judges or (judges & {"policy", "grants"} and (attaches or name == "route")):
            by_entry = "network" in judges or any(echo.value or echo.match for echo in echoes)
            yield name, by_entry and not any(control.default for control in controls)


def _unaccounted(subject: Subject, siblings: Siblings, name: str) -> list[Difference]:
    live = subject.live.get(name)
    if is_empty(live) or not alike(live, subject.planned.get(name)):
        return []
    found = _beyond(subject, siblings, name, type(live)())
    if not found:
        return []
    traced = subject.around.tracer.trace(subject.row, name)
    if traced is None:
        # A plan leaves dynamic blocks out. But a group whose rules are resources has none inline: they would fight.
        may_be_dynamic = isinstance(elements(live)[0], dict) and not siblings.of(subject, name)
        if subject.configured((name,)):
            return []
        # What is critical is too serious to pass on the chance that the code has it.
        return [one for one in found if not may_be_dynamic or one.severity == "critical"]
    if traced.value is Unset or traced.value == []:
        return found
    # Otherwise the apply would remove whatever the code does not have.
    ignored = subject.block is not None and any(overlap((name,), names) for names in subject.block.ignored)
    return _beyond(subject, siblings, name, traced.value) if ignored and not has_unknown(traced.value) else []


def _beyond(subject: Subject, siblings: Siblings, name: str, coded: object) -> list[Difference]:
    """What is live, and is neither in `coded` nor a sibling's."""
    control = subject.knowledge.controls.get((name,))
    if isinstance(coded, list) and name in subject.drifted and not (control and control.judge == "network"):
        # An entry that has drifted is told of as drift. One block of rules can hold both old and new ones.
        recorded = set(map(identity, elements(subject.recorded.get(name))))
        coded = coded + [one for one in elements(subject.live.get(name)) if identity(one) not in recorded]
    differences = compare(subject.as_if_recorded(name, coded), siblings).differences
    return [one for one in differences if one.effect == "keeps" and not is_empty(one.edit.new)]
