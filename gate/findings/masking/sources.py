"""The unmarked secrets that a change may have copied from what the plan leaves alone."""

from collections.abc import Collection, Iterator

from gate.catalog.knowledge import names_credential
from gate.findings.masking.secret_fields import unmarked_secrets
from gate.findings.resource import Resource
from gate.findings.surroundings.rest_of_plan import Surroundings
from gate.plan.secret_words import announced_by, is_secret_after

# Reading every resource of a very large plan would take longer than all else.
_MOST_UNRELATED = 2000


def copied_secrets(around: Surroundings, already_read: Collection[str]) -> Iterator[str]:
    """Yield the values that only their names give away, in the root variables and in the unchanged resources.

    All the resources on which the plan says that its changes draw are read, and so are the first of the others.
    """
    plan = around.plan
    for name, value in plan.variables.items():
        if isinstance(value, str) and names_credential(name) and is_secret_after(announced_by(name), value):
            yield value
    drawn_on = {entry.resource for entry in plan.relevant}
    unchanged = (row for row in plan.changes if row.address not in already_read)
    for number, row in enumerate(unchanged):
        if number < _MOST_UNRELATED or row.address in drawn_on or row.address.rpartition("[")[0] in drawn_on:
            yield from unmarked_secrets(Resource(around, None, row))
