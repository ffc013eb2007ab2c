"""The signs that code is a root module's, and that a file of settings is only a sample."""

import json
import posixpath
import re
from collections.abc import Iterator

from gate.model.paths import as_list
from gate.plan.hcl_text import skeleton

_BRACE = re.compile(r"[{}]")
_SAMPLE_WORDS = frozenset(("example", "examples", "sample", "template", "dist"))

# The type of the block around a block, or "" at the top of a file, and the block's own type.
_Place = tuple[str, str]


def has_backend(file: str, text: str) -> bool:
    """Says whether a file of code has a `backend` or a `cloud` block in its `terraform` block."""
    return _has_block(file, text, "terraform", ("backend", "cloud"))


def has_provider(file: str, text: str) -> bool:
    return _has_block(file, text, "", ("provider",))


def is_sample(path: str, folder: str) -> bool:
    """Says whether a file of settings is only a sample for the root module in `folder`.

    The words of that folder's own name do not count, so the files of launch-template/ are no samples.
    """
    own = posixpath.relpath(path, folder)
    words, name = set(path_words(own)), set(path_words(posixpath.basename(folder)))
    if own.startswith("../") and name <= words:
        words -= name
    return not words.isdisjoint(_SAMPLE_WORDS)


def path_words(path: str) -> list[str]:
    return re.findall(r"[^\W_]+", path.lower())


def _has_block(file: str, text: str, parent: str, types: tuple[str, ...]) -> bool:
    names = "|".join(types)
    if not re.search(rf"\b({names})\b", text):
        return False
    try:
        places = set(_json_places(text) if file.endswith(".json") else _hcl_places(text))
    except (ValueError, RecursionError):
        # Broken code is a likely reason why a root module has no plan, so whatever looks like the block counts.
        return re.search(rf'(?m)(^|\{{)[ \t]*({names})\b[ \t\w"-]*\{{|"({names})"\s*:', text) is not None
    return any((parent, type) in places for type in types)


def _hcl_places(text: str) -> Iterator[_Place]:
    code, inside, start = skeleton(text), [""], 0
    for brace in _BRACE.finditer(code):
        if brace[0] == "{":
            header = code[start : brace.start()].rpartition("\n")[2].replace("#", " ")
            type = header.split()[0] if header.strip() and "=" not in header else "="
            yield inside[-1], type
            inside.append(type)
        elif not inside.pop():
            raise ValueError("a brace closes nothing")
        start = brace.end()
    if inside[-1] or '"' in code:
        raise ValueError("a block or a string has no end")


def _json_places(text: str) -> Iterator[_Place]:
    for top in _objects(json.loads(text)):
        yield from (("", type) for type in top)
        yield from (("terraform", type) for body in _objects(top.get("terraform")) for type in body)


def _objects(value: object) -> list[dict[str, object]]:
    return [body for body in as_list(value) if isinstance(body, dict)]
