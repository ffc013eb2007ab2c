"""Writes the edits as a unified diff that shows no secret, although the code beside an edit may hold one."""

import re
from collections.abc import Callable, Mapping
from difflib import unified_diff

from gate.model.fix import Patch
from gate.model.report import HIDDEN

# The old and the new text of each file. A new file has no old text.
Texts = Mapping[str, tuple[str | None, str]]

_CONTEXTS = (3, 2, 1, 0)


def patch(texts: Texts, is_secret: Callable[[str], bool]) -> Patch:
    """Return the diff, with as much context in each file as shows no secret line."""
    lines, hides_lines, lacks_context = [], False, False
    for file, (old, new) in texts.items():
        names = "/dev/null" if old is None else f"a/{file}", f"b/{file}"
        for context in _CONTEXTS:
            diff = list(unified_diff(_lines(old or ""), _lines(new), *names, n=context))
            if not any(line.startswith(" ") and is_secret(line[1:]) for line in diff[2:]):
                break
        lacks_context |= not context
        lines += diff[:2]
        for line in diff[2:]:
            if not line.startswith("@") and is_secret(line[1:]):
                line, hides_lines = f"{line[0]}{HIDDEN}\n", True
            lines.append(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n")
    return Patch("".join(lines), hides_lines, lacks_context)


def _lines(text: str) -> list[str]:
    # str.splitlines would also split at a form feed, which git does not.
    return re.findall(r"[^\n]*\n|[^\n]+", text)
