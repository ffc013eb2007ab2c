"""Text that tries to become markup, and GitHub's own parser to show whether it did."""

import re

import cmarkgfm
from cmarkgfm.cmark import Options
from hypothesis import strategies as st

PIECES = [
    *"`|\\<>[]()*_~&!#@:/ \n\r\t\x1b\x00\x85\u2028\u202e$",
    *("```", "</details>", "<img src=x>", "<!--", "-->", "@everyone", "#1", "GH-1", "::error::", "##[error]"),
    *("/approve", "http://example.com", "www.example.com", "a@example.com", "&lt;", ":smile:", "word", "`" * 90),
]
hostile = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


def to_html(markdown):
    return cmarkgfm.github_flavored_markdown_to_html(markdown, options=Options.CMARK_OPT_UNSAFE)


def outside_code(markdown):
    return re.sub(r"<code[^>]*>.*?</code>", "", to_html(markdown), flags=re.DOTALL)


EVIL = "x | y\r\n::error::EVIL\n/approve\n@EVIL </details><img src=EVIL> ``` ##[error]EVIL \x1b[2J [EVIL](//EVIL) %0A"
