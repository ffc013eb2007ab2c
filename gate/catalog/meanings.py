"""What the words in a name, a value or a description mean for safety. The words are in data/meanings.yml."""

import re
from functools import cache, lru_cache
from typing import Any, Literal, NamedTuple

from gate.catalog.load import load_compiled
from gate.model.patterns import lazy_pattern

Topic = Literal["neutral", "opens", "exposes", "protects", "holds"]
WordClass = Literal[
    "grave",
    "harmless",
    "negations",
    "stoppers",
    "generic",
    "details",
    "choices",
    "free_text",
    "higher",
    "lower",
    "admits",
    "admits_addresses",
    "keeps_out",
]

_SIGNS: dict[str, int] = {"opens": -1, "exposes": -1, "protects": 1, "holds": 1}
_STRENGTHS = {"open": -2, "plain": -1, "lenient": 1, "strict": 3, "safe": 2}
_TLS_VERSION = lazy_pattern(r"(?:^|tls|_)v?_?1_?([0-3])(?![0-9])")
_YEAR = lazy_pattern(r"20[12][0-9]")
_TURNED_ON = lazy_pattern(
    r"(?:whether|if)_(?P<subject>\w{1,60}?)_(?:is|are|should_be|will_be)_(?:enabled|required|enforced|allowed)"
    r"|(?<![a-z])(?:enable|allow|require|enforce)s?_(?P<object>(?:[a-z0-9]+_?){1,5})"
)
_WARNING = lazy_pattern(r"\bis (unsafe|insecure|dangerous) to\b|security risk|can \w+ bypass|allows? plain ?text", re.I)
_SAFEGUARD = lazy_pattern(r"\bis protected against|can only push|whether to encrypt|by re-authenticating", re.I)
_PREPOSITION = lazy_pattern(r"_(?:for|of|on|to|in|from|with|when|if|at|by|using)(?:_|$)")
_LONGEST_WORDS = 80


class Polarity(NamedTuple):
    """What a name says about safety.

    `sign` is 1 for a name that protects when it is on or set, -1 for one that exposes, and otherwise 0.
    """

    sign: int = 0
    topic: Topic | None = None
    negated: bool = False


@cache
def _lists() -> dict[str, Any]:
    return load_compiled("meanings", dict[str, Any])


def _any_of(entries: str) -> str:
    return "|".join(entries.split()).replace("~", "[a-z]*")


@cache
def _pattern(kind: str, group: str = "") -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z0-9])(?:{_any_of(_lists()[kind][group] if group else _lists()[kind])})(?![a-z0-9])")


@cache
def _topics() -> re.Pattern[str]:
    groups = "|".join(f"(?P<{topic}>{_any_of(entries)})" for topic, entries in _lists()["topics"].items())
    return re.compile(rf"(?<![a-z0-9])(?:{groups})(?![a-z0-9])")


@lru_cache(maxsize=4096)
def words_of(text: str) -> str:
    """Return a name's words in lower case, joined by underscores.

    `httpsOnly`, `HTTPSOnly` and `https-only` are all `https_only`.
    """
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|[\W_]+", "_", text).lower().strip("_")


def has(kind: WordClass, words: str) -> bool:
    """Return whether any of the words is in this class."""
    return _pattern(kind).search(words) is not None


def ends_in(kind: WordClass, words: str) -> bool:
    """Return whether the words end with a word of this class."""
    return any(found.end() == len(words) for found in _pattern(kind).finditer(words))


def is_generic(words: str) -> bool:
    """Return whether the words are all generic ones, such as `enabled`."""
    return not _pattern("generic").sub("", words).strip("_")


@lru_cache(maxsize=4096)
def polarity_of_name(name: str) -> Polarity:
    """Work out whether a name protects or exposes, from its last topic word and its negations."""
    words = words_of(name)
    found = [match.lastgroup for match in _topics().finditer(words) if match.lastgroup != "neutral"]
    rest = _topics().sub("x", words)
    topic: Any = found[-1] if found else None
    # Whatever follows such a word only says what is insecure.
    if insecure := re.search(r"(?<![a-z])(insecure|unsafe|anonymous|unauthenticated)_", words):
        topic, rest = "exposes", words[: insecure.start()]
    sign, negated = _SIGNS.get(topic, 0), len(_pattern("negations").findall(rest)) % 2 == 1
    if sign <= 0 and has("stoppers", rest):
        sign, topic = 1, "holds"
    return Polarity(-sign if negated else sign, topic, negated)


def polarity_of_sentence(description: str) -> int:
    """Return the sign of a switch, going by what its description says is turned on.

    Prose is easy to misread, so any doubt gives 0.
    """
    if _WARNING.search(description):
        return -1
    if _SAFEGUARD.search(description):
        return 1
    words = words_of(re.split(r"[.;(]\s|\n", description[:300])[0])
    said = _TURNED_ON.search(words)
    if not said or has("negations", words[: said.end()]) or re.search(r"false|unless", words[: said.end()]):
        return 0
    subject = _PREPOSITION.split(said["object"] or said["subject"])[0]
    polarity = polarity_of_name(subject)
    return polarity.sign if polarity.topic != "holds" or re.search("verif|validat|approv", subject) else 0


def is_off(value: Any) -> bool:
    """Return whether a value is empty, or is a word that means off."""
    text = value.lower() if isinstance(value, str) else ""
    return not value or text.startswith("disable_") or _pattern("values", "off").fullmatch(text) is not None


def own_strength(value: str) -> int:
    """Return how safe a word from a fixed list is by itself. Below 0 it is open, and 0 says nothing."""
    words = words_of(value[:_LONGEST_WORDS])
    found = [strength for level, strength in _STRENGTHS.items() if _pattern("values", level).search(words)]
    # ALLOW_INTERNAL_ONLY allows less, and NO_PUBLIC_IP is not public.
    if found[:1] == [-1] and words.startswith("allow_") and "_internal" in words:
        return 2
    negated = has("negations", words) or (found[:1] == [-2] and has("stoppers", words))
    return 0 if not found else -found[0] if negated and found[0] != -1 else found[0]


def tls_strength(value: str) -> float | None:
    """Rank a TLS version or a named policy by the oldest version that it admits, and then by its year.

    TLS 1.2 is 2. The result is None for a text that is not recognized as either.
    """
    words = re.sub(r"[\W_]+", "_", value[:_LONGEST_WORDS].lower())
    year = int(found[0]) / 10_000 if (found := _YEAR.search(words)) else 0
    if versions := _TLS_VERSION.findall(_YEAR.split(words)[0]):
        return int(min(versions)) + year
    if re.search(r"ssl_?v?[23]", words):
        return -1
    return year if (year and "policy" in words) or re.search(r"tls_?v?1(?![0-9])|^none$", words) else None
