"""What an approval is bound to where a difference is hidden.

The outline is all about it that is no secret, and goes into the published digest. The seal is a keyed digest of the
rest, so that nobody without the key can test a guess against it.
"""

import hmac
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gate.findings.compare.exposure import is_public
from gate.findings.compare.ip_ranges import Span, is_world
from gate.findings.compare.rule_sets import Traffic
from gate.findings.compare.statements import IamStatement
from gate.findings.compare.values import as_json
from gate.findings.drift.differences import Difference
from gate.findings.masking.secret_fields import SlotSecrets
from gate.model.digest import digest
from gate.plan.masking import Secrets
from gate.plan.secret_forms import hosts_in


class Binding(NamedTuple):
    outlines: list[str]
    seal: str | None
    # A value is hidden only because another stack marks it.
    borrowed: bool


def outline(difference: Difference, hidden: SlotSecrets, secrets: Secrets | None) -> str:
    """`secrets` is None where every value is hidden."""
    edit = difference.edit
    shape = "added" if edit.old is None else "removed" if edit.new is None else "changed"
    facts = [told(difference), *(_harmless_lines(edit.new, secrets) if secrets and hidden.only_by_content else ())]
    return digest(shape, edit.entry, edit.severity, facts)


def told(difference: Difference) -> str | None:
    """What a rule or a statement that was added by hand lets in. The code did not give it, so no mark is about it."""
    entry = difference.edit.key[1]
    if difference.effect is None or not difference.edit.entry:
        return None
    if isinstance(entry, Traffic) and entry.allow:
        ports = "-".join(map(str, dict.fromkeys((entry.ports.low, entry.ports.high))))
        world = isinstance(entry.peer, Span) and is_world(entry.peer)
        return f"{entry.protocol} {ports} {'to' if entry.egress else 'from'} {'the internet' if world else '(hidden)'}"
    if isinstance(entry, IamStatement) and entry.allow:
        return f"Allow {entry.actions}{' for anyone' if is_public(entry) else ''}"
    return None


def seal(key: bytes, differences: Iterable[Difference]) -> str:
    values = sorted(
        digest(difference.attribute.path, as_json(difference.edit.old), as_json(difference.edit.new))
        for difference in differences
    )
    return hmac.new(key, digest(values).encode(), "sha256").hexdigest()


def _harmless_lines(text: object, secrets: Secrets) -> Iterator[str]:
    """Of a text that is hidden only for a secret in it: the other lines, and the hosts that its line names."""
    lines = text.splitlines() if isinstance(text, str) else []
    # A secret that shows in no single line spans several, as a private key does.
    harmless = [line for line in lines if not secrets.within(line)]
    if len(harmless) == len(lines) or re.search("PRIVATE KEY|Secret", str(text)) or secrets.within("\n".join(harmless)):
        return
    yield from harmless
    yield from (host for host in hosts_in(str(text)) if not secrets.within(host))
