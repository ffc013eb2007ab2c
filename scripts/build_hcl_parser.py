"""Writes the parser that gate/plan/hcl_parser.py loads. Run it after python-hcl2 or lark is pinned anew."""

import io
import lzma

from hcl2.parser import parser

from gate.plan.hcl_parser import built_parser

if __name__ == "__main__":
    saved, file = io.BytesIO(), built_parser()
    # The path of python-hcl2's own cache is this machine's.
    parser().save(saved, exclude_options=("cache",))
    for old in file.parent.glob("hcl-*.xz"):
        old.unlink()
    file.write_bytes(lzma.compress(saved.getvalue()))
