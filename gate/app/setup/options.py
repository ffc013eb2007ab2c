"""What `gate init` is asked for, and what it has worked out to write."""

import re

from msgspec import Struct

from gate.model.review import ForgeName

# A command by which a pipeline applies.
APPLIES = re.compile(r"(?m)^[^#\n]*\b(terraform|tofu|terragrunt)[ \t]+([^\s#]+[ \t]+){0,6}apply\b")


class Options(Struct, frozen=True, kw_only=True):
    """The options of `gate init`."""

    forge: ForgeName | None = None
    origin: str | None = None
    owner: str | None = None
    hardened: bool = False
    ledger: bool = False
    apply: bool = False
    emergency: bool = False
    scan: bool = False


class Draft(Struct):
    """The files to write, and what to tell the user. Nothing is written until all of it has been worked out."""

    files: dict[str, bytes] = {}
    # The files that were asked for and are there already.
    left: list[str] = []
    # The pipelines that are new: gate, hardened, apply, emergency or scan.
    added: set[str] = set()
    # What a person should look at in the files.
    checks: list[str] = []
