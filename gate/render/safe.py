"""Escapes text from a plan, a cloud or a user, so that no output treats it as markup or as a command."""

import csv
import html
import io
import json
import re
import unicodedata
from collections.abc import Iterable
from urllib.parse import quote

import msgspec

_ORDINARY_WORD = re.compile(r"\(?(?!GH-|gh-)[A-Za-z0-9][A-Za-z0-9'-]*(?:\.\d+)*[,.;:)]*")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
# Some spreadsheets start a cell at a semicolon, and some take the full-width signs as a formula too.
_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])""")


def plain(text: str, limit: int | None = None) -> str:
    """Return the text as one line, with no terminal escape, no invisible character and no workflow command."""
    if limit is not None and len(text) > limit:
        text = text[: limit - 1] + "…"
    if not text.isprintable():
        text = "".join(ascii(char)[1:-1] if _invisible(char) else char for char in text)
    # The runner acts on this old form of command anywhere in a line.
    return text.replace("##[", "##\\[")


def _invisible(char: str) -> bool:
    return unicodedata.category(char) in ("Cc", "Cf", "Cs", "Zl", "Zp")


def code(text: str, limit: int | None = None) -> str:
    """A Markdown code span, in which nothing is a link, a mention or HTML."""
    text = plain(text, limit)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    if len(fence) > 20:  # GitHub's parser gives up on very long fences.
        return code(text.replace("`", "\\x60"))
    padding = " " if "`" in text or not text or text != text.strip() else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def html_code(text: str, limit: int | None = None) -> str:
    """Code inside an HTML element, such as a fold's title, where Markdown's own code span is not read."""
    return f"<code>{html.escape(plain(text, limit), quote=False)}</code>"


def prose(text: str, limit: int | None = None) -> str:
    """A sentence in Markdown. Any word that could be more than a word becomes code."""
    words = []
    for word in plain(text, limit).split():
        core = word.rstrip(",.;:") or word
        words.append(word if _ORDINARY_WORD.fullmatch(word) else code(core) + word[len(core) :])
    return " ".join(words)


def link(url: str) -> str:
    """Escape a URL for use as the target of a Markdown link."""
    return quote(url, safe=":/#%")


def table_row(*cells: str) -> str:
    """Return one row of a Markdown table."""
    # A bar ends a cell even inside a code span.
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def csv_row(values: Iterable[object]) -> str:
    """Return one row of CSV, in which no cell is a formula to a spreadsheet."""
    line = io.StringIO()
    texts = (
        ", ".join(value) if isinstance(value, list | tuple) else "" if value is None else str(value) for value in values
    )
    # `plain` spells out control characters, so none can come before a formula.
    csv.writer(line).writerow(_FORMULA.sub(r"\1'", plain(text)) for text in texts)
    return line.getvalue()


def json_text(document: object) -> str:
    """Return a document as indented JSON that is safe to print in a job's log."""
    try:
        text = msgspec.json.format(msgspec.json.encode(document)).decode()
    except UnicodeEncodeError:
        # A file's name need not be UTF-8. Python's own encoder can write such a name, and is ten times as slow.
        text = json.dumps(document, default=msgspec.to_builtins, indent=2)
    # Escaping to ASCII keeps terminal controls out, and a runner would act on ##[ anywhere in a line.
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda found: json.dumps(found[0])[1:-1], text)
    return text.replace("\x7f", "\\u007f").replace("##[", "##\\u005b") + "\n"
