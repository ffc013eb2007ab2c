"""Tells HCL's code from its strings, heredocs and comments, without parsing it.

Each function returns a text of the same length, so that a position in one is the same position in the other.
"""

import re
from collections.abc import Iterator

from gate.model.patterns import lazy_pattern

_IN_CODE = lazy_pattern(
    r"(?P<comment>(?:#|//)[^\r\n]*|/\*.*?\*/)"
    r"|(?P<heredoc><<-?(?P<marker>[^\W\d][\w-]*)\r?\n(?:[^\n]*\n)*?[^\S\n]*(?P<end>(?P=marker))[^\S\r\n]*(?=\r?\n|\Z))"
    r"|(?P<name>[^\W\d][\w-]*(?:::[\w-]+)*)|!!|[\"()\[\]{}\n~]",
    re.DOTALL,
)
_IN_STRING = lazy_pattern(r'\$\$\{|%%\{|[$%]\{|\\.|"', re.DOTALL)
_OPENERS = ("(", "[", "{", "${", "%{", '"')


def skeleton(text: str) -> str:
    """Return the text with each string and heredoc as a run of `x`, and each comment as a run of `#`."""
    letters, opened = list(text), 0
    for found, inside in _tokens(text):
        start, end = found.span()
        if found[0] == '"' and '"' not in inside:
            opened = start
        elif found[0] == '"' and inside.index('"') == len(inside) - 1:
            letters[opened:end] = "x" * (end - opened)
        elif found.lastgroup in ("comment", "heredoc"):
            letters[start:end] = ("#" if found.lastgroup == "comment" else "x") * (end - start)
    return "".join(letters)


def plainer(text: str) -> str:
    """Respell the valid HCL that python-hcl2 refuses, such as a name outside ASCII or a line break after `${`."""
    letters = list(text)
    for found, inside in _tokens(text):
        start, end = found.span()
        # A line's end means nothing in parentheses or in an interpolation.
        free = inside[-1:] in (["("], ["["], ["${"], ["%{"]) and (found[0] == "\n" or found.lastgroup == "comment")
        if free or found[0].startswith("/*") or found[0] == "!!" or (found[0] == "~" and inside[-1:] == ["${"]):
            letters[start:end] = " " * (end - start)
        elif found.lastgroup == "name":
            letters[start:end] = re.sub(r"[^\w-]", "x", found[0], flags=re.ASCII)
        elif found.lastgroup == "heredoc":
            for place in ("marker", "end"):
                letters[found.start(place) : found.end(place)] = "Z" * len(found["marker"])
    return "".join(letters)


def _tokens(text: str) -> Iterator[tuple[re.Match[str], list[str]]]:
    """Yield each token, with the brackets and quotes that are open before it."""
    inside: list[str] = []
    position = 0
    while found := (_IN_STRING if inside[-1:] == ['"'] else _IN_CODE).search(text, position):
        yield found, inside
        position = found.end()
        if inside and (found[0] in (")", "]", "}") or found[0] == inside[-1] == '"'):
            inside.pop()
        elif found[0] in _OPENERS:
            inside.append(found[0])
