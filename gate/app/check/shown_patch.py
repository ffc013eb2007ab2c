"""Narrows a patch for the comment, the log and the report, which more people read than read the code.

A line beside an edit is not shown for merely looking harmless. It must be plain code, and each text in it must be a
value that the plan has for the fixed resources and does not hide.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence

from gate.fix.patch import Texts, patch
from gate.model.fix import Patch
from gate.plan.secret_words import announced_by

_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')
_INTERPOLATION = re.compile(r"\$\{[\w.\[\]*-]*+\}")
_AFTER_KEY = re.compile(r" *+=(?!=)|:")
_HEADING = re.compile(r'(?:resource|data|module|variable|output|provider|dynamic)(?: ++"[\w-]++")++ *+\{')
_VERSION = re.compile(r'version ++= "[~><= ]*+\d{1,3}(?:\.\d{1,3}){1,2}"')
# These are matched once every string has been emptied.
_CODE = re.compile(r'[\]\[{}(), ]*+|[\w-]++ *+\{|(?:[\w-]++ ++=|"" *+[=:]) .*|(?:""|\w++\.[\w.\[\]-]++),?')
_NOT_CODE = re.compile(r"#|//|/\*|\*/")
_LONG_NUMBER = re.compile(r"\d{4,}")
_NAME = re.compile(r"[A-Za-z_][\w-]*+")
_VARIABLES = (".tfvars", ".tfvars.json")


def shown_patch(
    texts: Texts, usual: Patch, is_secret: Callable[[str], bool], values: Sequence[object], hidden: Sequence[object]
) -> Patch:
    """Return a patch that shows no more than the `usual` one, and no line for which `is_secret` holds.

    `values` are what the plan shows of the fixed resources, and `hidden` what it does not.
    """
    allowed = {line[1:] for line in usual.text.split("\n")}
    known, unshown = (json.dumps(side, ensure_ascii=False, default=str) for side in (values, hidden))
    patches = [_of_file(file, sides, allowed, is_secret, known, unshown) for file, sides in texts.items()]
    return Patch(
        "".join(part.text for part in patches),
        any(part.hides_lines for part in patches),
        any(part.lacks_context for part in patches),
    )


def _of_file(
    file: str,
    sides: tuple[str | None, str],
    allowed: set[str],
    is_secret: Callable[[str], bool],
    known: str,
    unshown: str,
) -> Patch:
    # A line that is only aligned anew is no part of the edit.
    old, new = (Counter(tuple(line.split()) for line in (text or "").split("\n")) for text in sides)
    # A pipeline often writes a file of variables from its secrets, so none of its other texts is shown.
    of_variables = file.endswith(_VARIABLES)

    def is_withheld(line: str) -> bool:
        line, words = line.removesuffix("\n"), tuple(line.split())
        if line not in allowed or any(map(is_secret, [line, *_texts(line)])):
            return True
        if old[words] == new[words]:
            return not _is_plain(line.lstrip("\ufeff").strip(), "" if of_variables else known)
        # The line of an edit can hold other values too.
        others = (text for text in _texts(line) if (of_variables or text in unshown) and text not in known)
        return any(f'"{text}"' in (sides[0] or "") and f'"{text}"' in sides[1] for text in others)

    return patch({file: sides}, is_withheld)


def _texts(line: str) -> list[str]:
    """Return the literal texts in a line, apart from the keys of a map."""
    strings = (found[0][1:-1] for found in _STRING.finditer(line) if not _AFTER_KEY.match(line, found.end()))
    return [part for string in strings for part in _INTERPOLATION.split(string) if part]


def _is_plain(line: str, known: str) -> bool:
    if _HEADING.fullmatch(line) or _VERSION.fullmatch(line):
        return True
    code = _STRING.sub('""', line)
    if _NOT_CODE.search(code) or not _CODE.fullmatch(code) or code.count('"') != 2 * len(_STRING.findall(line)):
        return False
    strings = _texts(line)
    if (strings or re.search(r"= *+\d", code)) and any(map(announced_by, _NAME.findall(line))):
        return False
    return all(text in known for text in (*strings, *_LONG_NUMBER.findall(code)))
