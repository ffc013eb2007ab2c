"""What people see when the gate could not evaluate."""

from gate.render.safe import plain, prose

# Room that a comment leaves, so that this can go above it.
RESERVED_BYTES = 4000

_START = "## ❗ Drift Gate: could not evaluate\n"
_EARLIER = "\n---\n**The earlier result, which no longer stands:**\n\n"


def text(message: str) -> str:
    """Return an error for a terminal, with each line after the first as a bullet."""
    first, *rest = message.split("\n")
    return "\n".join([f"Error: {plain(first)}", *(f"  - {plain(line)}" for line in rest)])


def markdown(message: str, earlier: str = "") -> str:
    """Return the comment for an error, with the `earlier` comment beneath it.

    The earlier findings stay in view, so that a passing fault does not cost their approvals.
    """
    if earlier.startswith(_START):
        earlier = earlier.partition(_EARLIER)[2]
    limit = 1500
    while len((said := prose(" ".join(message.split("\n")), limit)).encode()) > RESERVED_BYTES - 400:
        limit //= 2
    return f"{_START}\n**This is not a pass.** Error: {said}\n" + (_EARLIER + earlier if earlier else "")
