"""How large a file may be. Its reader stops at the limit, so an oversized one is never held in memory."""

from gate.model.errors import InvalidFileError

# A policy, the acceptances, or a file of policy tests.
MAX_DOCUMENT_BYTES = 1_000_000


class OversizedError(InvalidFileError):
    """A file is larger than its kind may be."""

    def __init__(self, file: str, most: int) -> None:
        super().__init__(f"{file} is over the limit of {most:,} bytes. Shorten it.")
