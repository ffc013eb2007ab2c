"""Finds the secrets in a value by the whole words of the names above them, such as STRIPE_SECRET_PROD or DbPw.

Users choose the keys of their maps, variables and outputs, so no list of attribute names can hold those.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from gate.catalog.knowledge import snake_case
from gate.findings.compare.embedded import structure_of
from gate.model.patterns import lazy_pattern
from gate.plan.secret_forms import secrets_in
from gate.plan.secret_words import Announces, announced_by, is_secret_after, looks_random

_LONGEST_NAME = 120
# A text is read only if it has a login in a URL, or a word that may start a setting.
_WORDS = ("pass", "pwd", "secret", "token", "credential", "apikey", "api_key")
_LOGIN = lazy_pattern(r"://[^\s/]{1,256}@")
_SETTING = lazy_pattern(r"[A-Za-z][a-z]{0,15}|[A-Z]{1,16}(_[A-Z0-9]{1,16})*|\d{1,5}|(\{|\[|\$[{(]).*")
_NAMES_SOMETHING = lazy_pattern(r"(/|projects/|[a-z0-9]{1,12}://).*|.* .*")
_LOWER_CASE_NAME = lazy_pattern(r"(?!.*[a-z]{4}\d)[a-z0-9_./:@*-]+")
_BARE_KEY = lazy_pattern(r"[\w+=-]{16,}|\w[\w+/]{15,}=+")
_SHORTEST_PART = 8


def named_secrets(name: str, value: Any, above: str = "") -> Iterator[str]:
    """Yield the texts in a value that its name, its keys or their place in a text give away as secrets."""
    if isinstance(value, str):
        if _is_secret(name, above, value):
            yield value
        if is_worth_reading(value):
            yield from _in_text(value)
    elif isinstance(value, list):
        for item in value:
            yield from named_secrets(name, item, above)
    elif isinstance(value, dict):
        is_secret_object = value.get("kind") == "Secret"
        for key, item in value.items():
            if is_secret_object and key in ("data", "stringData") and isinstance(item, dict):
                yield from (text for text in item.values() if isinstance(text, str) and not _SETTING.fullmatch(text))
            elif item:
                yield from named_secrets(key, item, name)


def is_telling(name: str) -> bool:
    """Return whether a text under this name can be a secret for the name alone."""
    return bool(_announced(name, "")[0])


def is_worth_reading(text: str) -> bool:
    """Return whether a text may have a named secret inside it."""
    if len(text) <= _SHORTEST_PART:
        return False
    return any(map(text.lower().__contains__, _WORDS)) or ("@" in text and _LOGIN.search(text) is not None)


def is_lower_case_name(text: str) -> bool:
    """Return whether a text is written as people write names, such as shop-prod-2."""
    return _LOWER_CASE_NAME.fullmatch(text) is not None and not looks_random(text)


def _in_text(text: str) -> Iterator[str]:
    if (document := structure_of(text)) is not None:
        # A policy's condition keys, such as secretsmanager:Name, only look like names of secrets.
        yield from () if "Statement" in document else named_secrets("", document)
    else:
        yield from (part for part in secrets_in(text) if len(part) >= _SHORTEST_PART and not _is_a_name(part))


def _is_secret(name: str, above: str, text: str) -> bool:
    announced, is_last_word = _announced(name, above)
    if not is_secret_after(announced, text):
        return False
    if announced is Announces.PERHAPS:
        return is_last_word and _BARE_KEY.fullmatch(text) is not None
    if is_last_word and announced is Announces.PASSWORD:
        return True
    # Where other words follow, as in token_policies, the value may be something about a secret.
    return not (_SETTING.fullmatch(text) or (not (is_last_word or name.isupper()) and _is_a_name(text)))


@lru_cache(maxsize=16384)
def _announced(name: str, above: str) -> tuple[Announces, bool]:
    """Return what a name announces, as in `api_keys.billing` too, and whether its own last word does so."""
    name, above = name[-_LONGEST_NAME:], above[-_LONGEST_NAME:]
    inherits = above and _announced(above, "")[1] and announced_by(above) > Announces.PERHAPS
    announced = announced_by(f"{above}_{name}" if inherits else name)
    return announced, bool(announced and announced_by(snake_case(name).rpartition("_")[2]))


def _is_a_name(text: str) -> bool:
    return bool(_NAMES_SOMETHING.fullmatch(text)) or is_lower_case_name(text)
