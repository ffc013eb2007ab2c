"""Text that a service returns in another spelling than it was given: Azure ids, and DNS names."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from gate.model.patterns import lazy_pattern

_AZURE_ID = lazy_pattern(r"/(subscriptions/[\w-]+|providers/microsoft\.\w+)(/.*)?", re.IGNORECASE)
# After what MX and SRV records put before the name.
_DNS_NAME = lazy_pattern(r"(\d+ ){0,3}([\w*-]{1,63}\.){1,127}[a-z][a-z0-9-]{1,62}\.?", re.IGNORECASE)


def spelled_like(old: Any, new: Any, *, dns: bool = False) -> Any:
    """Return `new`, with each text that `old` has in another spelling spelled as it is there.

    `dns` says that the resource is about DNS, so that a name's letter case means nothing either.
    """
    if not old or not isinstance(new, str | list | dict):
        return new
    plain = _as_dns_name if dns else _plain
    spellings = {key: text for text in _texts(old) if (key := plain(text))}
    return _respelled(new, lambda text: spellings.get(plain(text) or "", text)) if spellings else new


def _plain(text: str) -> str | None:
    """Return the standard spelling of an Azure id or a DNS name, or None for any other text."""
    if text.startswith("/"):
        return text.lower().rstrip("/") if _AZURE_ID.fullmatch(text) else None
    return text.removesuffix(".") if len(text) < 300 and "." in text and _DNS_NAME.fullmatch(text) else None


def _as_dns_name(text: str) -> str | None:
    found = _plain(text)
    return found.lower() if found else text.removesuffix(".") if re.fullmatch(r"[\w-]{1,63}\.?", text) else None


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _respelled(value: Any, respell: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return respell(value)
    if isinstance(value, dict):
        return {key: _respelled(item, respell) for key, item in value.items()}
    return [_respelled(item, respell) for item in value] if isinstance(value, list) else value
