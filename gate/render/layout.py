"""Lines and tables, for a terminal and for Markdown."""

import sys
from collections.abc import Iterable, Sequence

from gate.render.safe import plain, table_row


def as_text(lines: Iterable[str]) -> str:
    """Join lines for a terminal, making each of them `plain`."""
    return "".join(plain(line) + "\n" for line in lines)


def aligned(rows: Sequence[Sequence[str]], widest: int = sys.maxsize) -> list[str]:
    """Pad the cells so that they form columns. No cell is padded beyond `widest`.

    The cells must be `plain` already, as that can lengthen them.
    """
    widths = [min(max(map(len, column)), widest) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def table_head(*titles: str) -> list[str]:
    """Return the first two lines of a Markdown table."""
    return [table_row(*titles), "|:--" * len(titles) + "|"]
