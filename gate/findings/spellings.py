"""Text that a service returns in another spelling than it was given: Azure ids, and DNS names."""

import re
from collections.abc import Iterator
from typing import Any

_AZURE_ID = re.compile(r"/(subscriptions/[0-9a-f-]{36}|providers/microsoft\.\w+)(/.*)?", re.IGNORECASE)
# After what MX and SRV records put before the name.
_DNS_NAME = re.compile(r"(\d+ ){0,3}([\w*-]{1,63}\.){1,127}[a-z][a-z0-9-]{1,62}\.?", re.IGNORECASE)


def spelled_like(old: Any, new: Any) -> Any:
    """`new`, in which each text that `old` has in another spelling is spelled as there."""
    if not old or not isinstance(new, str | list | dict):
        return new
    spellings = {plain: text for text in _texts(old) if (plain := _plain(text))}
    return _respelled(new, spellings) if spellings else new


def _plain(text: str) -> str | None:
    if text.startswith("/"):
        return text.lower().rstrip("/") if _AZURE_ID.fullmatch(text) else None
    return text.removesuffix(".") if len(text) < 300 and "." in text and _DNS_NAME.fullmatch(text) else None


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _respelled(value: Any, spellings: dict[str, str]) -> Any:
    if isinstance(value, str):
        return spellings.get(_plain(value) or "", value)
    if isinstance(value, dict):
        return {key: _respelled(item, spellings) for key, item in value.items()}
    return [_respelled(item, spellings) for item in value] if isinstance(value, list) else value
