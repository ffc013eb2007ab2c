"""Wording that findings, decisions and every format share."""

from collections.abc import Callable, Sequence

Quote = Callable[[str], str]


def count(number: int, noun: str) -> str:
    """Write a number with its noun, such as "1 item" or "2,000 items"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(items: Sequence[str], quote: Quote, most: int) -> str:
    """List at most `most` of the items, and say how many more there are."""
    return ", ".join(map(quote, items[:most])) + (f" and {len(items) - most:,} more" if items[most:] else "")
