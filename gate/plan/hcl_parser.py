"""python-hcl2's parser, without the seconds that it takes to build on each new machine."""

import hashlib
import io
import lzma
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import lark


def built_parser() -> Path:
    """Return where the parser for the installed grammar and lark is shipped. scripts/build_hcl_parser.py writes it."""
    package = find_spec("hcl2")
    assert package
    assert package.origin
    grammar = Path(package.origin).with_name("hcl2.lark").read_bytes()
    return Path(__file__).with_name(f"hcl-{hashlib.sha256(grammar).hexdigest()[:8]}-lark-{lark.__version__}.xz")


@cache
def hcl_parser() -> lark.Lark:
    """Return the shipped parser, or with versions other than the pinned ones, the one that python-hcl2 builds."""
    if (file := built_parser()).exists():
        return lark.Lark.load(io.BytesIO(lzma.decompress(file.read_bytes())))
    from hcl2.parser import parser

    return parser()
