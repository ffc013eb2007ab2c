"""What the search for findings hands to the search for evidence.

It holds values that are not masked, and never leaves the process.
"""

from msgspec import Struct

from gate.findings.drift.differences import Difference
from gate.findings.masking.mask import Masker
from gate.findings.resource import Resource
from gate.model.report import Finding


class Inquiry(Struct, frozen=True):
    """A drift or orphaned finding, with what it was made from."""

    finding: Finding
    resource: Resource
    differences: list[Difference]
    masker: Masker
