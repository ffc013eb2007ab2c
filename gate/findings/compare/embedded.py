"""JSON and YAML in a string, read so that it can be compared by path."""

import json
from functools import lru_cache
from typing import Any

from gate.findings.compare.values import embedded_json
from gate.model.plan import MAX_DEPTH

# Longer text is compared as a whole.
_LONGEST = 1 << 20


def structure_of(value: Any) -> Any:
    """The object or list that a text holds, a list of them for a list of texts, or None."""
    if isinstance(value, list):
        documents = [structure_of(item) if isinstance(item, str) else None for item in value]
        return documents if documents and None not in documents else None
    return _structure(value) if isinstance(value, str) else None


def heading(value: Any) -> str:
    """Return the comment on the first line, such as #cloud-config, which can give the rest its meaning."""
    return value.partition("\n")[0] if isinstance(value, str) and value.startswith("#") else ""


@lru_cache(maxsize=64)
def _structure(text: str) -> Any:
    if len(text) > _LONGEST:
        return None
    document = embedded_json(text)
    if document is None and "\n" in text.strip() and ":" in text:
        document = _from_yaml(text)
    return document if document is not None and _depth(document) <= MAX_DEPTH // 2 else None


def _from_yaml(text: str) -> Any:
    import yaml

    try:
        depth = 0
        for event in yaml.parse(text, Loader=yaml.CSafeLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            # Aliases can make a short text a vast structure.
            if isinstance(event, yaml.AliasEvent) or depth > MAX_DEPTH:
                return None
        documents = [document for document in yaml.load_all(text, Loader=yaml.CSafeLoader) if document is not None]
        # The round trip makes text of dates, and of keys that are numbers.
        documents = json.loads(json.dumps(documents, default=str, allow_nan=False))
    except (yaml.YAMLError, TypeError, ValueError):
        return None
    if not documents or not all(isinstance(document, dict | list) for document in documents):
        return None
    return documents[0] if len(documents) == 1 else documents


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [node for node in level if isinstance(node, dict | list)]:
        depth, level = (
            depth + 1,
            [item for node in level for item in (node.values() if isinstance(node, dict) else node)],
        )
    return depth
