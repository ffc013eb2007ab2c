"""Writes the edits as a unified diff that shows no secret, although the code beside an edit may hold one."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from difflib import Match, SequenceMatcher
from itertools import takewhile

from gate.model.fix import Patch
from gate.model.report import HIDDEN

# The old and the new text of each file. A new file has no old text.
Texts = Mapping[str, tuple[str | None, str]]

_CONTEXTS = (3, 2, 1, 0)


def patch(texts: Texts, is_secret: Callable[[str], bool]) -> Patch:
    """Return the diff, with as much context in each file as shows no secret line."""
    lines, hides_lines, lacks_context = [], False, False
    for file, (old, new) in texts.items():
        matcher = _Matcher(_lines(old or ""), _lines(new))
        for context in _CONTEXTS:
            diff = list(matcher.hunks(context))
            if not any(line.startswith(" ") and is_secret(line[1:]) for line in diff):
                break
        lacks_context |= not context
        # The tab tells git and patch where a name with a space ends.
        name = f"{file}\t" if " " in file else file
        lines += ["--- /dev/null\n" if old is None else f"--- a/{name}\n", f"+++ b/{name}\n"]
        for line in diff:
            if not line.startswith("@") and is_secret(line[1:]):
                line, hides_lines = f"{line[0]}{HIDDEN}\n", True
            lines.append(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n")
    return Patch("".join(lines), hides_lines, lacks_context)


class _Matcher(SequenceMatcher[str]):
    """Compares only what lies between the lines that each text has once. Otherwise many edits take quadratic time."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__()
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[Match]:
        old, new = self._old, self._new
        in_old, in_new = Counter(old), Counter(new)
        places = {line: index for index, line in enumerate(new) if in_old[line] == in_new[line] == 1}
        anchors = [(index, places[line], 1) for index, line in enumerate(old) if line in places]
        found: list[Match] = []
        first = second = 0
        for anchor in (*anchors, (len(old), len(new), 0)):
            if anchor[1] < second:
                continue
            # Matching the first lines first makes a new block start at its heading, and not at the brace before it.
            pairs = zip(old[first : anchor[0]], new[second : anchor[1]], strict=False)
            same = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
            blocks = [Match(first, second, same)] if same else []
            first, second = first + same, second + same
            between = SequenceMatcher(None, old[first : anchor[0]], new[second : anchor[1]]).get_matching_blocks()
            blocks += [Match(first + a, second + b, size) for a, b, size in between[:-1]]
            for block in (*blocks, Match(*anchor)):
                last = found[-1] if found else None
                if last and block.size and (last.a + last.size, last.b + last.size) == block[:2]:
                    found[-1] = last._replace(size=last.size + block.size)
                else:
                    found.append(block)
            first, second = anchor[0] + 1, anchor[1] + 1
        return found

    def hunks(self, context: int) -> Iterator[str]:
        # Grouping trims the stored opcodes, so they are worked out again for each context.
        self.opcodes = None
        for group in self.get_grouped_opcodes(context):
            yield f"@@ -{_range(group[0][1], group[-1][2])} +{_range(group[0][3], group[-1][4])} @@\n"
            for tag, start, end, new_start, new_end in group:
                yield from (f"{' ' if tag == 'equal' else '-'}{line}" for line in self._old[start:end])
                yield from (f"+{line}" for line in self._new[new_start:new_end] if tag != "equal")


def _range(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"


def _lines(text: str) -> list[str]:
    # str.splitlines would also split at a form feed, which git does not.
    return re.findall(r"[^\n]*\n|[^\n]+", text)
