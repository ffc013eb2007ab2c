"""The general rules: the control that an attribute's name and values suggest, where the catalog lists none.

A name has a polarity. `encryption_enabled` protects when it is on, `public_ip` exposes, and `no_public_ip` protects
again. A value has a strength of its own (Deny, Private, TLS 1.2), or takes one from the name (Enabled, None).
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, NamedTuple

from gate.catalog.meanings import (
    Polarity,
    ends_in,
    has,
    is_generic,
    is_off,
    own_strength,
    polarity_of_name,
    tls_strength,
    words_of,
)
from gate.model.catalog import Control
from gate.model.durations import seconds
from gate.model.paths import Names, as_list, matches
from gate.model.patterns import lazy_pattern
from gate.model.plan import UNKNOWN

_EVERYONE = ("allUsers", "allAuthenticatedUsers")
_WILDCARDS = ("\\*", "*:\\*", "*://\\*", "all", "any", "internet", "everyone", "0.0.0.0/0", "::/0", *_EVERYONE)
_WILDCARD = lazy_pattern(r"(\w+:(//)?)?\*|all|any|internet|everyone|0\.0\.0\.0/0|::/0|all(authenticated)?users", re.I)
_ADDRESS = lazy_pattern(r"\d+(\.\d+){3}([/-][\d.]+)?|[0-9a-f]*:[0-9a-f]*:[0-9a-f:]*(/\d+)?|\*", re.I)
_ONE_WORD = lazy_pattern(r"[A-Za-z][\w:-]{0,60}|[01]")
_CONSTANT = lazy_pattern(r"[A-Z][A-Z_]+|([A-Z][a-z]+)+")
_SPEAKS_OF_TLS = lazy_pattern(r"tls|ssl|protocol|security_policy|cipher")
_SWITCH = lazy_pattern(r"(is_)?(enabled?|disabled?|status|state|active)")


@dataclass(frozen=True)
class Guess(Control):
    """A control that no catalog entry stands behind."""

    # For `ranked`, in place of `ranks`: how safe a value is.
    strength: Callable[[Any], float] | None = None


class Name(NamedTuple):
    """What an attribute's path says by itself, without its values."""

    words: str
    polarity: Polarity
    # The polarity of the block around it, where that covers the switches inside.
    inherited: int
    # The words of the name, after those of its block.
    context: str


@lru_cache(maxsize=8192)
def read_name(type: str, names: Names) -> Name:
    """Read the words and the polarity of a path.

    A generic last step, such as `enabled`, takes its meaning from the blocks around it or from the type.
    """
    steps = [words_of(name) for name in names]
    own = [steps.pop()]
    while steps and not polarity_of_name("_".join(own)).sign and is_generic("_".join(own)):
        own.insert(0, steps.pop())
    if len(names) == 1 and (_SWITCH.fullmatch(own[0]) or names == ("value",)):
        own.insert(0, type.partition("_")[2])
    words, block = "_".join(own), polarity_of_name(steps[-1] if steps else "")
    inherits = block.topic == "protects" and not re.match(r"allow|use_", words)
    polarity = polarity_of_name(words)
    inherited = block.sign * (-1 if polarity.negated else 1) if inherits else 0
    return Name(words, polarity, inherited, "_".join([*steps[-1:], words]))


def is_grave(name: Name, control: Control) -> bool:
    """Return whether the control is a switch whose name has one of the `grave` words."""
    return control.judge in ("on", "off") and has("grave", name.words)


def is_harmless(type: str, names: Names) -> bool:
    """Return whether the type, or a block around the attribute, has one of the `harmless` words."""
    return has("harmless", "_".join(map(words_of, (type, *names[:-1]))))


def guess(name: Name, values: Sequence[Any], described: int = 0) -> Guess | None:
    """Return the control that a name and its values suggest, or None if they suggest none.

    `values` are in the order of time. `described` is the polarity that the schema's description gives.
    """
    known = [value for value in values if value is not UNKNOWN]
    samples = [value for value in known if value or value == 0]
    if not samples:
        return None
    if all(isinstance(value, bool) for value in samples):
        sign = name.polarity.sign or described or name.inherited
        return Guess("on" if sign > 0 else "off") if sign else None
    if all(isinstance(value, int | float) or seconds(value) is not None for value in samples) and (
        amount := _amount(name)
    ):
        return amount
    texts = [item for value in samples for item in as_list(value)]
    if all(isinstance(text, str) or text is UNKNOWN for text in texts):
        texts = [text for text in texts if text is not UNKNOWN]
        if any("\n" in text or text.startswith(("{", "[")) for text in texts):
            return None
        is_list = any(isinstance(value, list) for value in samples)
        if found := _tls(name, texts) or _admitted(name, texts) or (_entries if is_list else _choice)(name, texts):
            return found
    return _presence(name, known)


def _amount(name: Name) -> Guess | None:
    """Guess a control for a number or a duration, if its name says which direction is safer."""
    if has("lower", name.words):
        return Guess("lower", unlimited=(0,))
    # A key on an elliptic curve is short, and no weaker for it.
    unlimited = (256, 384, 521) if "bits" in name.words or "key_" in name.words else (-1,)
    return Guess("higher", unlimited=unlimited) if has("higher", name.words) else None


def _tls(name: Name, texts: list[str]) -> Guess | None:
    if texts and _SPEAKS_OF_TLS.search(name.context) and all(tls_strength(text) is not None for text in texts):
        names_tls = "tls" in name.context or "ssl" in name.context or re.search("tls|ssl|policy", str(texts), re.I)
        return Guess("ranked", strength=_oldest_tls) if names_tls else None
    return None


def _oldest_tls(value: Any) -> float:
    # What a service admits when nobody says is not known, but it is no older than the oldest version.
    texts = [item for item in as_list(value) if isinstance(item, str) and item]
    return min((tls_strength(text) or 0 for text in texts), default=1.5)


def _admitted(name: Name, texts: list[str]) -> Guess | None:
    """Guess a control for an attribute that says who is let in, by address or with a wildcard."""
    if not texts or has("keeps_out", name.context) or not has("admits", name.context):
        return None
    if has("admits_addresses", name.context) and all(map(_ADDRESS.fullmatch, texts)) and set(texts) != {"*"}:
        return Guess("addresses")
    if any(map(_WILDCARD.fullmatch, texts)) and has("admits", name.words):
        return Guess("grants", widens=_WILDCARDS, critical=_EVERYONE)
    return None


def _entries(name: Name, texts: list[str]) -> Guess | None:
    """Guess a control for a list of what is logged, or for a list of choices of which some are weak."""
    if name.polarity.topic == "protects" and re.search(r"log|audit|alert", name.words):
        return Guess("guards" if name.polarity.sign > 0 else "grants") if not ends_in("details", name.words) else None
    weak = [text for text in texts if _is_choice(name, text) and own_strength(text) < 0]
    return Guess("grants", widens=tuple(weak)) if weak and not has("keeps_out", name.context) else None


def _choice(name: Name, texts: list[str]) -> Guess | None:
    """Guess a control for a text that is a switch, or one choice from a fixed list."""
    sign = name.polarity.sign or name.inherited
    switches = sign and any(is_off(text) or text.lower() in ("true", "on", "1", "enabled") for text in texts)
    if "egress" in name.words and not switches:
        return None
    if switches or (all(_is_choice(name, text) for text in texts) and any(map(own_strength, texts))):
        return Guess("ranked", strength=partial(_choice_strength, sign if switches else max(sign, 0)))
    return None


def _is_choice(name: Name, text: str) -> bool:
    if not _ONE_WORD.fullmatch(text) or ends_in("free_text", name.words):
        return False
    return ends_in("choices", name.words) or bool(name.polarity.sign) or _CONSTANT.fullmatch(text) is not None


def _choice_strength(sign: int, value: Any) -> float:
    if is_off(value):
        return -3 * sign
    own = own_strength(str(value))
    # Where the name says nothing, HTTP or Allow is a step down only from HTTPS or Deny.
    return own if own and (sign or abs(own) != 1) else 2 * sign


def _presence(name: Name, values: list[Any]) -> Guess | None:
    """Guess a control where a protective key or block goes away, or where an opening comes or goes."""
    there = [bool(value) for value in values]
    # A block with a switch of its own is judged by that.
    if any(isinstance(block, dict) and "enabled" in block for value in values for block in as_list(value)):
        return None
    if ends_in("details", name.words) and name.polarity.topic != "opens":
        return None
    if name.polarity.sign > 0 and True in there and False in there[there.index(True) :]:
        return Guess("present")
    if name.polarity.topic == "opens" and name.polarity.sign < 0 and len(set(there)) == 2:
        return Guess("ranked", strength=lambda value: -bool(value))
    return None


def suits(control: Control, values: Sequence[Any]) -> bool:
    """Whether a control of another type can judge these values."""
    samples = [value for value in values if value and value is not UNKNOWN]
    match control.judge:
        case "on" | "off":
            return all(value is True for value in samples)
        case "higher" | "lower":
            return all(isinstance(value, int | float) or seconds(value) is not None for value in samples)
        case "ranked":
            ranks = [pattern.lower() for rank in control.ranks for pattern in rank.split(" or ")]
            return bool(samples) and all(
                isinstance(sample, str) and matches(sample.lower(), ranks) for sample in samples
            )
        case "policy":
            return all(isinstance(value, str) and ("Statement" in value or "bindings" in value) for value in samples)
    return bool(samples) and not any(isinstance(value, bool | int | float) for value in samples)
