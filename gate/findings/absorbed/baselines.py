"""A baseline is as much of a recorded value as it takes to show kept drift again."""

from collections.abc import Callable, Iterator
from typing import Any

# The only key of what stands for a list of which just some entries are stored.
_SOME = "(some entries)"
_MOST_TRIES = 200


def baseline_of(recorded: Any, live: Any) -> Any:
    """The recorded value, without the keys of a map or a block that did not change."""
    if isinstance(recorded, dict) and isinstance(live, dict):
        keys = [key for key in sorted(recorded.keys() | live.keys()) if recorded.get(key) != live.get(key)]
        return {key: baseline_of(recorded.get(key), live.get(key)) for key in keys}
    return [baseline_of(recorded[0], live[0])] if _one_block(recorded) and _one_block(live) else recorded


def least(baseline: Any, live: Any, suffices: Callable[[Any], bool]) -> Any:
    """The baseline without the entries of its lists that did not change, nor the unchanged fields of those that did.

    What says which entry is meant, such as a rule's port, is part of the difference, and `suffices` fails without it.
    """
    best = baseline
    for path, recorded, now in _lists(baseline, live, ()):
        gone = [one for one in recorded if one not in now]
        came = [one for one in now if isinstance(one, dict) and one not in recorded]
        if not suffices(shorter := _with(best, path, {_SOME: gone})):
            continue
        best = shorter
        for place, key, less in list(_unchanged_fields(gone, came))[:_MOST_TRIES]:
            fewer = _with(gone, (place, key), less)
            if suffices(shorter := _with(best, path, {_SOME: fewer})):
                best, gone = shorter, fewer
    return best


def _lists(baseline: Any, live: Any, path: tuple[Any, ...]) -> Iterator[tuple[tuple[Any, ...], list[Any], list[Any]]]:
    if isinstance(baseline, dict) and isinstance(live, dict):
        for key, value in baseline.items():
            yield from _lists(value, live.get(key), (*path, key))
    elif _one_block(baseline) and _one_block(live):
        yield from _lists(baseline[0], live[0], (*path, 0))
    elif baseline and live and isinstance(baseline, list) and isinstance(live, list):
        yield path, baseline, live


def _unchanged_fields(gone: list[Any], came: list[dict[str, Any]]) -> Iterator[tuple[int, str, Any]]:
    """Each field that a new entry shares in whole or in part, with what is left of it without that."""
    for place, entry in enumerate(gone):
        for key, value in entry.items() if isinstance(entry, dict) else ():
            others = [one.get(key) for one in came]
            if isinstance(value, list):
                shared = [item for other in others if isinstance(other, list) for item in other]
                less: Any = [item for item in value if item not in shared]
            else:
                less = None if value in others else value
            if value and less != value:
                yield place, key, less


def _with(value: Any, path: tuple[Any, ...], new: Any) -> Any:
    if not path:
        return new
    changed = value.copy()
    changed[path[0]] = _with(value[path[0]], path[1:], new)
    return changed


def overlaid(live: Any, baseline: Any) -> Any:
    if isinstance(baseline, dict) and _SOME in baseline:
        # The other entries then look new, but only the differences that were remembered count.
        # Two lone blocks would be taken for one that changed, and not for entries of a list.
        return [*baseline[_SOME], {}] if _one_block(baseline[_SOME]) and _one_block(live) else baseline[_SOME]
    if isinstance(live, dict) and isinstance(baseline, dict):
        then = live | {key: overlaid(live.get(key), value) for key, value in baseline.items()}
        # A key that was not there is stored as null. Put back as null, it would pass for one that a provider filled in.
        return {key: value for key, value in then.items() if value is not None or key not in baseline}
    return [overlaid(live[0], baseline[0])] if _one_block(live) and _one_block(baseline) else baseline


def one_block_at_a_time(baseline: Any, live: Any, planned: Any) -> Iterator[tuple[Any, Any]]:
    """Live and planned, narrowed to each block in turn wherever the baseline has one block and they have more."""
    if isinstance(baseline, dict) and isinstance(live, dict) and isinstance(planned, dict):
        for key, value in baseline.items():
            for block, fate in one_block_at_a_time(value, live.get(key), planned.get(key)):
                yield live | {key: block}, planned | {key: fate}
    elif _one_block(baseline) and isinstance(live, list) and isinstance(planned, list) and planned:
        for place, block in enumerate(live):
            fate = block if block in planned else planned[min(place, len(planned) - 1)]
            if live[1:] or planned[1:]:
                yield [block], [fate]
            yield from (([one], [other]) for one, other in one_block_at_a_time(baseline[0], block, fate))


def _one_block(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict)
