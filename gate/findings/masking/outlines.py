"""What can be said of a hidden difference without giving a way to test a guess at a secret.

All of it is picked from what is known to be harmless: counts, coarse classes and a fixed vocabulary. Text is never
taken because no pattern found a secret in it.
"""

import re
from collections import Counter

from gate.findings.compare.exposure import is_public
from gate.findings.compare.ip_ranges import Span, is_private, is_world
from gate.findings.compare.rule_sets import Traffic
from gate.findings.compare.statements import IamStatement, Patterns
from gate.findings.drift.differences import Difference
from gate.model.patterns import lazy_pattern
from gate.plan.masking import Secrets
from gate.plan.secret_forms import secrets_in

_BREADTHS = ((1, "one {} address"), (1 << 8, "a small {} range"), (1 << 16, "a {} network"))
_KIND_OF_NAME = lazy_pattern(r":(root$|role/|user/|group/|oidc-provider/|saml-provider/)|(\.amazonaws\.com$)")
_COMMAND = lazy_pattern(
    r"(?:^|[|;&(]|\bsudo )[ \t]{0,40}+(apk|apt|apt-get|aws|az|base64|bash|cat|cd|chmod|chown|chpasswd|cp|crontab|curl"
    r"|dnf|docker|echo|eval|exec|export|gcloud|git|iptables|kubectl|ln|mkdir|mount|mv|nc|ncat|nohup|npm|passwd|perl|pip"
    r"|python3?|rm|scp|sed|service|setenforce|sh|socat|ssh|su|sudo|systemctl|tar|tee|dd|ufw|useradd|usermod|wget|yum)"
    r"(?=[ \t]|(?<=sh)$)",
    re.MULTILINE,
)
_OPTION = lazy_pattern(
    r"(?<!\S)(--(?:(?:no|allow|disable|enable|skip|insecure|unsafe|anonymous|auth|tls|ssl|verify|listen|bind|host|port"
    r"|debug|privileged|public|root|all|force|user|network)(?:-|\b)){1,5})(?![\w-])"
)
_ADDRESS = lazy_pattern(r"(?<![\w.])(0\.0\.0\.0|127\.0\.0\.1)(?![\w.])")
# A host's first labels can be a token, but a registered domain is public. With an `@`, the host itself is unsure.
_DOMAIN = lazy_pattern(
    r"""(?<![^\s"'=])https?://(?:[\w-]{1,63}\.){0,8}?([a-z0-9-]{1,63}\.[a-z]{2,24})(?::\d{1,5})?"""
    r"""(?=(?:[/?][^\s@]{0,2048}+)?(?!\S)|["'])"""
)
# The platform, and not the user, chooses these keys of a document.
_PLATFORM_KEY = lazy_pattern(
    r"image|command|args|entryPoint|environment|env|secrets|user|privileged|portMappings|ports|mountPoints|volumes"
    r"|linuxParameters|securityContext|logConfiguration|healthCheck|cpu|memory|replicas|runcmd|users|write_files"
)


def told(difference: Difference) -> str | None:
    """What a rule or a statement that was added by hand lets in, without naming whom."""
    entry = difference.edit.key[1]
    if difference.effect is None or not difference.edit.entry:
        return None
    if isinstance(entry, Traffic) and entry.allow:
        ports = "-".join(map(str, dict.fromkeys((entry.ports.low, entry.ports.high))))
        return f"{entry.protocol} {ports} {'to' if entry.egress else 'from'} {_class_of(entry.peer)}"
    if isinstance(entry, IamStatement) and entry.allow:
        return f"Allow {entry.actions}{' for anyone' if is_public(entry) else ''}"
    return None


def layout(difference: Difference) -> object:
    """How a difference is built: the kinds of names in a statement, or the keys and number of lines that differ."""
    edit = difference.edit
    if isinstance(statement := edit.key[1], IamStatement):
        operators = sorted(operator for operator, _, _ in statement.conditions)
        return statement.allow, _kinds_in(statement.principals), _kinds_in(statement.resources), operators
    if edit.parts:
        return sorted((list(filter(_PLATFORM_KEY.fullmatch, part.names)), part.edit.severity) for part in edit.parts)
    old, new = (Counter(text.splitlines() if isinstance(text, str) else ()) for text in (edit.old, edit.new))
    return (old - new).total(), (new - old).total()


def harmless_words(text: object, secrets: Secrets) -> list[list[str]]:
    """The well-known commands, options and addresses, and the domains, in a text that holds nothing marked."""
    if not isinstance(text, str) or secrets.marked.are_in(text):
        return []
    # A weak password can be one of these words, or start with one.
    taken = {word for secret in secrets_in(text) for word in secret.split()[:1]}
    return [
        [word for word in vocabulary.findall(text) if word not in taken and not secrets.within(word)]
        for vocabulary in (_COMMAND, _OPTION, _ADDRESS, _DOMAIN)
    ]


def _class_of(peer: Span | str) -> str:
    if not isinstance(peer, Span):
        return "a named source"
    if is_world(peer):
        return "the internet"
    size = peer.high - peer.low + 1
    breadth = next((words for most, words in _BREADTHS if size <= most), "a wide {} network")
    return breadth.format("private" if is_private(peer) else "public")


def _kinds_in(names: Patterns) -> object:
    kinds = ((_KIND_OF_NAME.findall(name)[:1], name == "*", "*" in name) for name in names.patterns)
    return names.negated, sorted(kinds)
