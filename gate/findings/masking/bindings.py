"""What an approval is bound to where a difference is hidden.

The outline is all about it that is no secret, and goes into the published digest. The seal is a keyed digest of the
rest, so that nobody without the key can test a guess against it.
"""

import hmac
from collections.abc import Iterable
from typing import NamedTuple

from gate.findings.compare.values import as_json
from gate.findings.drift.differences import Difference
from gate.findings.masking.outlines import harmless_words, layout, told
from gate.findings.masking.secret_fields import AttributeSecrets
from gate.model.digest import digest
from gate.plan.masking import Secrets


class Binding(NamedTuple):
    """What tells the hidden differences of one object from others."""

    outlines: list[str]
    seal: str | None
    # A value is hidden only because another stack marks it.
    borrowed: bool


def outline(difference: Difference, hidden: AttributeSecrets, secrets: Secrets | None) -> str:
    """A digest of what is known to be harmless about a hidden difference. Without `secrets`, no text is read."""
    edit = difference.edit
    shape = "added" if edit.old is None else "removed" if edit.new is None else "changed"
    words = harmless_words(edit.new, secrets) if secrets and hidden.only_holds_secret else []
    return digest(shape, edit.entry, edit.severity, told(difference), layout(difference), words)


def seal(key: bytes, differences: Iterable[Difference]) -> str:
    """A keyed digest of the hidden values themselves."""
    values = sorted(
        digest(difference.attribute.path, as_json(difference.edit.old), as_json(difference.edit.new))
        for difference in differences
    )
    return hmac.new(key, digest(values).encode(), "sha256").hexdigest()
