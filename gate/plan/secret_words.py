"""Judges one name or one value: whether the name announces a secret, and whether the value could be one."""

import re
from enum import IntEnum
from functools import lru_cache

from gate.model.patterns import lazy_pattern

_LETTERS = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])"
_WORD, _PIECE = lazy_pattern(_LETTERS), lazy_pattern(rf"{_LETTERS}|\d+")
_KEY_OF_A_SECRET = (
    "api|access|account|app|private|auth|client|license|master|secret|shared|preshared|signing|encryption"
    "|instrumentation|routing|integration|subscription"
)
_PASSWORD = lazy_pattern(r".*pass(word|wd|phrase|code)s?|(db|require|store|key|root|admin|user)?(pass|pwd?)")
_CREDENTIAL = lazy_pattern(rf".*(secret|token|credential)s?|({_KEY_OF_A_SECRET})keys?|masterauth|psk|dsn|authorization")
# These words have everyday meanings too.
_AMBIGUOUS = lazy_pattern(r"keys?|auth|cookie|session|salt|sig|signature|hmac|jwt|encrypt|verify|creds?|bearer|pin")
_ORDINARY_KEY = lazy_pattern(r"partition|sort|hash|range|public|pub|kms|tag|object|cache|foreign|parameter|condition")
# After a word for a secret, these say that the value is something about it.
_ABOUT = lazy_pattern(
    r"(id|arn|name|file|path|dir|url|uri|endpoint|host|port|region|version|type|mode|method|provider|backend|store|ref"
    r"|policy|ttl|age|time|timeout|lifetime|expiry|expiration|duration|day|second|length|size|count|limit|enabled"
    r"|disabled|required|authentication|rotation|issuer|audience|scope|prefix|algorithm|manager|stdin|usage|spec)s?"
    # A host, such as token.actions.githubusercontent.com.
    r"|com|net|org|io"
)
_PLAIN = lazy_pattern(
    r"(?i:true|false|null|none|yes|no|on|off|enabled?|disabled?|optional|required|always|never|auto)|arn:.*|\*+"
    r"|[a-z]{2}(-[a-z]{3,12}){1,2}-\d[a-z]?|\d{1,3}(\.\d{1,3}){3}/\d\d?|0\.0\.0\.0|127\.0\.0\.1|::/0|«.*|[\[{][\]}]?",
    re.S,
)
_AMOUNT = lazy_pattern(r"-?\d{1,5}(ms|[smhd])?")
_RUN = lazy_pattern(r"[A-Za-z0-9]{8,}")
_UUID = lazy_pattern(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)
_UNSPEAKABLE = lazy_pattern(r"[A-Z]{7}[a-z]|[a-z][A-Z]{7}|[b-df-hj-np-tv-xz]{7}|\d[A-Za-z]")


class Announces(IntEnum):
    """What a name says of the value after it."""

    NOTHING = 0
    # As `key` does: the value is a secret if it looks random.
    PERHAPS = 1
    CREDENTIAL = 2
    # Even a short number is one.
    PASSWORD = 3


@lru_cache(maxsize=16384)
def announced_by(name: str) -> Announces:
    """What a name announces, judged by its whole words: DB_PASS does, and BYPASS and PASSWORD_LENGTH do not."""
    words = [piece.lower() for piece in _PIECE.findall(name)]
    found = Announces.NOTHING
    for before, word in zip(("", *words), words, strict=False):
        if _PASSWORD.fullmatch(word):
            found = Announces.PASSWORD
        elif word in ("key", "keys") and _ORDINARY_KEY.fullmatch(before):
            continue
        elif _CREDENTIAL.fullmatch(word) or (word in ("key", "keys") and _CREDENTIAL.fullmatch(before + word)):
            found = Announces.CREDENTIAL
        elif _AMBIGUOUS.fullmatch(word):
            # STRIPE_KEY is a credential, where an attribute such as state_key is not.
            shouted = before and name.isupper() and word == words[-1] and word in ("key", "auth", "salt")
            found = max(found, Announces.CREDENTIAL if shouted else Announces.PERHAPS)
        elif _ABOUT.fullmatch(word):
            found = Announces.NOTHING
    return found


def may_announce(text: str) -> bool:
    """Whether any word of a text could make a name announce something. Most texts, such as ids, have none."""
    return any(map(_is_word_for_secret, _WORD.findall(text)))


@lru_cache(maxsize=16384)
def _is_word_for_secret(word: str) -> bool:
    return any(pattern.fullmatch(word.lower()) for pattern in (_PASSWORD, _CREDENTIAL, _AMBIGUOUS))


def is_secret_after(announced: Announces, value: str) -> bool:
    """Whether a value is to be taken for a secret, given what its name announces."""
    if not announced or is_plain(value):
        return False
    if announced is Announces.PERHAPS:
        return looks_random(value)
    return announced is Announces.PASSWORD or not _AMOUNT.fullmatch(value)


def is_plain(value: str) -> bool:
    """Whether a value is no secret under any name, as a switch, a region, an ARN or an address range is."""
    return not value.strip() or _PLAIN.fullmatch(value) is not None


def looks_random(text: str) -> bool:
    """Whether some of a text was generated, and is not words with a number after them."""
    if _UUID.search(text) or any(map(_is_random, _RUN.findall(text))):
        return True
    # URL-safe base64 has hyphens and underscores in it, and letters of both cases.
    joined = re.sub("[_-]", "", text)
    return len(joined) >= 16 and joined.isalnum() and joined not in (joined.lower(), joined.upper()) and _choppy(joined)


def _is_random(run: str) -> bool:
    if run.isdigit():
        return False
    is_hex = len(run) >= 10 and re.fullmatch("[0-9a-f]+|[0-9A-F]+", run) is not None
    return is_hex or _choppy(run) or (len(run) >= 16 and _UNSPEAKABLE.search(run) is not None)


def _choppy(run: str) -> bool:
    pieces = len(_PIECE.findall(run))
    return pieces >= 4 and len(run) < 3 * pieces
