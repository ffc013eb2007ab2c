"""What judging one resource needs to know about the rest of its plan. Each part is built when it is first needed."""

import re
from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any

from gate.catalog.catalog import Catalog
from gate.findings.surroundings.accounts import Accounts
from gate.findings.surroundings.attached_policies import AttachedPolicies
from gate.findings.surroundings.drift_sides import DriftSides
from gate.findings.surroundings.families import Families
from gate.findings.surroundings.unknown_values import Completion, complete
from gate.model.holes import has_hole, stand_in
from gate.model.plan import UNKNOWN, Plan, Row, Values
from gate.model.source import Source
from gate.plan.trace.tracer import Tracer

_NAMING_FIELDS = ("name", "id", "arn", "bucket", "identifier")
_SERVICE_ACCOUNT = re.compile(r"serviceAccount:([^@«]+)@[^@«]+")
_NEW_IDENTITY = re.compile(r"(?:serviceAccount:)?«([^«»]+?)(?:\.identity\[0\])?\.(?:email|member|principal_id)»")


class Surroundings:
    """One stack's plan, code and catalog, with the indexes that are built from them."""

    def __init__(self, stack: str, plan: Plan, source: Source, catalog: Catalog, accounts: Iterable[str]) -> None:
        self.stack, self.plan, self.source, self.catalog = stack, plan, source, catalog
        self.tracer = Tracer(plan, source)
        self.accounts = Accounts(plan, accounts)
        self.attached = AttachedPolicies(plan)
        self.drift_sides = DriftSides()
        self.families = Families(plan, source, catalog, lambda row: self.planned(row, row.before() or {})[1].values)
        # What `Resource.shared` has worked out.
        self.shared: dict[Hashable, Any] = {}
        self._new: dict[tuple[bytes, bytes], Values] = {}
        self._planned: dict[tuple[str, str | None], tuple[Values, Completion]] = {}

    def planned(self, row: Row, live: Values) -> tuple[Values, Completion]:
        """A resource's values after the apply: as the plan has them, and with all that the code adds."""
        if (row.address, row.deposed) not in self._planned:
            knowledge, values = self.catalog.of(row.type), self._after(row)
            completion = complete(row, values, live, knowledge, self.tracer)
            expressions = self.plan.configuration.get(row.block)
            # A part of a rule that only the provider fills in is no part of what the code asks for.
            unknown = [name for name in knowledge.rule_attributes if values.get(name) is UNKNOWN]
            unwritten = {
                name: None
                for name in unknown
                if (row.action != "update" if expressions is None else name not in expressions)
            }
            unset = unwritten | {name: None for name in unknown if completion.is_set.get((name,)) is False}
            planned = values | unwritten if unwritten else values
            completed = planned if completion.values is values and unset == unwritten else completion.values | unset
            self._planned[row.address, row.deposed] = (
                planned,
                Completion(completed, completion.is_set, completion.to_read),
            )
        return self._planned[row.address, row.deposed]

    def _after(self, row: Row) -> Values:
        """Return a row's values afterwards. New instances that are planned alike, as by `count`, get one object."""
        if row.action != "create":
            return row.after() or {}
        text = bytes(row.change.after), bytes(row.change.after_unknown)
        if text not in self._new:
            self._new[text] = row.after() or {}
        return self._new[text]

    def is_new(self, type: str, name: str) -> bool:
        """Whether this plan creates the resource of that type and name."""
        return has_hole(name) or (type, name) in self._new_names

    def grants_to_new_identity(self, values: Values) -> bool:
        """Whether this is a Google member or an Azure role assignment for an identity that this plan creates."""
        grantee = values.get("member") or values.get("principal_id")
        if not isinstance(grantee, str):
            return False
        if found := _SERVICE_ACCOUNT.fullmatch(grantee):
            return ("google_service_account", found[1]) in self._new_names and not self.accounts.outsider([grantee])
        found = _NEW_IDENTITY.fullmatch(grantee)
        return found is not None and found[1] in self._created

    @cached_property
    def _created(self) -> set[str]:
        return {stand_in(row.address)[1:-1] for row in self.plan.changes if row.action == "create"}

    @cached_property
    def _new_names(self) -> set[tuple[str, str]]:
        gone = {row.address for row in self.plan.drift if row.action == "delete"}
        return {
            (row.type, value)
            for row in self.plan.changes
            if row.action == "create" and row.address not in gone
            for field, value in self.planned(row, {})[0].items()
            if isinstance(value, str) and field.rpartition("_")[2] in _NAMING_FIELDS
        }
