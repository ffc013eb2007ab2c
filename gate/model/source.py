"""What the HCL says and the plan does not."""

from typing import Annotated, Any, Protocol

from msgspec import Meta, Struct

from gate.model.paths import Names
from gate.model.plan import BlockName


class Location(Struct, frozen=True):
    # From the repository's root.
    file: str
    line: Annotated[int, Meta(ge=1)]


class Expression(Struct, frozen=True):
    """One expression of the code, and where it is written."""

    location: Location
    text: str
    # Its offsets in the file. None where `text` is a translation, as of JSON or of a heredoc.
    span: tuple[int, int] | None = None
    # python-hcl2's node. A translation is parsed only when something needs it.
    tree: Any = None


class Body(Struct, frozen=True):
    """What is between a block's braces. A local is a body with the one attribute `value`."""

    location: Location
    attributes: dict[str, Expression]
    # Each with its type. A dynamic block has the type that it generates, and a `content` block.
    blocks: tuple[tuple[str, "Body"], ...] = ()
    dynamic: bool = False
    # The offsets of the whole block in its file, and for a local, of its `locals` block. None in JSON.
    span: tuple[int, int] | None = None


class Block(Struct, frozen=True):
    """What the code says about one `resource` block."""

    location: Location
    # Top-level attributes and blocks, dynamic ones included.
    declared: frozenset[str]
    # The blocks that are written out, as against dynamic ones.
    nested: frozenset[str]
    # The paths under `ignore_changes`. `all` is the empty path.
    ignored: tuple[Names, ...]


class Source(Protocol):
    """The code of one stack at one commit."""

    def block(self, name: BlockName) -> Block | None:
        """Return a resource's block, or None if it is not there or cannot be read."""

    def definition(self, name: BlockName) -> Body | None:
        """Return a block's body. The type is a resource's, `data.TYPE`, `module`, `variable`, `output` or `local`."""

    def folder(self, calls: Names) -> str | None:
        """What `path.module` is in that module."""

    def files(self, calls: Names) -> dict[str, str]:
        """The text of each of that module's files, by the name that a Location gives it. Override files come last."""

    def read(self, path: str) -> str | None:
        """A file of the repository that the code names, such as a template."""

    def may_ignore_changes(self, name: BlockName) -> bool:
        """Return False if the block has no `ignore_changes`. This cheap test saves parsing most files."""

    def may_have_dynamic_blocks(self, name: BlockName) -> bool:
        """Return False if the block has no dynamic blocks. This cheap test saves parsing most files."""

    def lacks(self, name: BlockName) -> bool:
        """Whether the block, or a module call that leads to it, is certainly not there."""

    def unread_suppressions(self, calls: Names) -> dict[str, frozenset[str]]:
        """For each file of that module that does not parse, the text of its blocks that say ignore_changes."""

    def gaps(self) -> tuple[str, ...]:
        """What was asked for so far and could not be read."""
