"""What finding hands to the gathering of evidence. It holds values in clear, and never leaves the process."""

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
