"""Takes the escapes and encodings off a text, in time and memory that are linear in its length."""

import base64
import html
import re
import zlib
from functools import lru_cache
from urllib.parse import unquote, unquote_plus

from gate.model.patterns import lazy_pattern

_ESCAPE = lazy_pattern(r'(?<!\\)\\++(?:u([0-9a-fA-F]{4})|(["/nt]))')
_ESCAPED = {"n": "\n", "t": "\t"}
_ENCODED = lazy_pattern(r"[\w+/-]{12,}+", re.ASCII)
# Base64 may be wrapped into lines, which are then of 60 characters or more.
_WRAPPED = lazy_pattern(r"(?<![\w+/-])(?:[\w+/-]{60,}+\r?\n)++[\w+/-]*+", re.ASCII)
_HEX = lazy_pattern(r"(?:[0-9a-fA-F]{2})++")
_CONTROL = lazy_pattern(r"[\x00-\x08\x0e-\x1f]")
_GZIP = b"\x1f\x8b"
# A few bytes can be made to unpack to gigabytes.
_MOST_GROWTH = 50
_MOST_LAYERS = 2


# Several searches read each text, one after the other.
@lru_cache(maxsize=4)
def readings(text: str, layers: int = _MOST_LAYERS) -> tuple[str, ...]:
    """The text, and what it says once the escapes of JSON, URLs and XML, or base64, hex and gzip, are taken off."""
    found = [text]
    if "\\" in text:
        found.append(_ESCAPE.sub(_unescaped, text))
    unescaped = found[-1]
    if "%" in text or "&" in text:
        found.append(html.unescape(unquote(unescaped)))
    if "+" in text:
        found.append(unquote_plus(unescaped))
    encoded = _ENCODED.findall(unescaped) + (_WRAPPED.findall(unescaped) if "\n" in unescaped else [])
    if layers and (inside := "\n".join(filter(None, map(_decoded, dict.fromkeys(encoded))))):
        found += readings(inside, layers - 1)
    return tuple(dict.fromkeys(found))


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else _ESCAPED.get(escape[2], escape[2])


def _decoded(encoded: str) -> str | None:
    encoded = "".join(encoded.split())
    try:
        data = bytes.fromhex(encoded) if _HEX.fullmatch(encoded) else base64.urlsafe_b64decode(encoded + "==")
        if data.startswith(_GZIP):
            unpacker = zlib.decompressobj(wbits=zlib.MAX_WBITS + 16)
            return unpacker.decompress(data, _MOST_GROWTH * len(data)).decode(errors="replace")
        text = data.decode()
    except (ValueError, zlib.error):
        return None
    return None if _CONTROL.search(text) else text
