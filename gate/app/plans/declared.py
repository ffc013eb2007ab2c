"""The blocks that a checkout declares, by a quick look that needs no plan."""

import os
import re
from pathlib import Path

_BLOCK = re.compile(r'^\s*(?:resource\s+"?([\w-]+)"?|module)\s+"?([\w-]+)"?\s*\{', re.MULTILINE)
_LARGEST_FILE = 16 << 20


def declared_blocks(root: Path) -> dict[str, set[str]]:
    """Lists the blocks of each folder under the root that holds code."""
    found = {}
    for folder, inside, names in os.walk(root):
        inside[:] = [name for name in inside if not name.startswith(".")]
        if files := [Path(folder, name) for name in names if re.search(r"\.(tf|tofu)(\.json)?$", name)]:
            found[Path(folder).relative_to(root).as_posix()] = blocks_in(files)
    return found


def blocks_in(files: list[Path]) -> set[str]:
    """Lists the blocks of one folder's files, as TYPE.NAME or module.NAME, or none unless all can be read."""
    try:
        if any(file.suffix == ".json" or not file.is_file() or file.stat().st_size > _LARGEST_FILE for file in files):
            return set()
        texts = [file.read_text(encoding="utf-8-sig", errors="replace") for file in files]
    except OSError:
        return set()
    return {f"{type or 'module'}.{name}" for text in texts for type, name in _BLOCK.findall(text)}
