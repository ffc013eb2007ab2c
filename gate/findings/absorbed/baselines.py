"""A baseline is as much of a recorded value as it takes to show kept drift again."""

from collections.abc import Callable, Iterator
from typing import Any

# A list of which only some entries are stored becomes a map with this single key.
_SOME = "(some entries)"
_MOST_TRIES = 200


def baseline_of(recorded: Any, live: Any) -> Any:
    """Return the recorded value, without the keys of a map or a block that did not change."""
    if isinstance(recorded, dict) and isinstance(live, dict):
        keys = [key for key in sorted(recorded.keys() | live.keys()) if recorded.get(key) != live.get(key)]
        return {key: baseline_of(recorded.get(key), live.get(key)) for key in keys}
    return [baseline_of(recorded[0], live[0])] if _is_single_block(recorded) and _is_single_block(live) else recorded


def least(baseline: Any, live: Any, suffices: Callable[[Any], bool]) -> Any:
    """Shrink a baseline for as long as `suffices` says that it still shows the drift.

    It drops the list entries that did not change, and then the unchanged fields of those that did. A field that says
    which entry is meant, such as a rule's port, is part of the difference, so `suffices` fails without it.
    """
    best = baseline
    for path, recorded, now in _lists(baseline, live, ()):
        gone = [entry for entry in recorded if entry not in now]
        came = [entry for entry in now if isinstance(entry, dict) and entry not in recorded]
        if not suffices(shorter := _with(best, path, {_SOME: gone})):
            continue
        best = shorter
        for index, key, remainder in list(_unchanged_fields(gone, came))[:_MOST_TRIES]:
            fewer = _with(gone, (index, key), remainder)
            if suffices(shorter := _with(best, path, {_SOME: fewer})):
                best, gone = shorter, fewer
    return best


def _lists(baseline: Any, live: Any, path: tuple[Any, ...]) -> Iterator[tuple[tuple[Any, ...], list[Any], list[Any]]]:
    """Yield each list in the baseline, with its path and the live list at that path."""
    if isinstance(baseline, dict) and isinstance(live, dict):
        for key, value in baseline.items():
            yield from _lists(value, live.get(key), (*path, key))
    elif _is_single_block(baseline) and _is_single_block(live):
        yield from _lists(baseline[0], live[0], (*path, 0))
    elif baseline and live and isinstance(baseline, list) and isinstance(live, list):
        yield path, baseline, live


def _unchanged_fields(gone: list[Any], came: list[dict[str, Any]]) -> Iterator[tuple[int, str, Any]]:
    """Yield each field of a lost entry that a new entry shares, with the part that is not shared."""
    for index, entry in enumerate(gone):
        for key, value in entry.items() if isinstance(entry, dict) else ():
            others = [new_entry.get(key) for new_entry in came]
            if isinstance(value, list):
                shared = [item for other in others if isinstance(other, list) for item in other]
                remainder: Any = [item for item in value if item not in shared]
            else:
                remainder = None if value in others else value
            if value and remainder != value:
                yield index, key, remainder


def _with(value: Any, path: tuple[Any, ...], new: Any) -> Any:
    """Return a copy of `value` that has `new` at this path."""
    if not path:
        return new
    changed = value.copy()
    changed[path[0]] = _with(value[path[0]], path[1:], new)
    return changed


def overlaid(live: Any, baseline: Any) -> Any:
    """Rebuild the recorded value by laying a baseline over the live one."""
    if isinstance(baseline, dict) and _SOME in baseline:
        # The other entries then look new, but only the differences that were remembered count.
        # Two lone blocks would be taken for one that changed, and not for entries of a list.
        return (
            [*baseline[_SOME], {}] if _is_single_block(baseline[_SOME]) and _is_single_block(live) else baseline[_SOME]
        )
    if isinstance(live, dict) and isinstance(baseline, dict):
        then = live | {key: overlaid(live.get(key), value) for key, value in baseline.items()}
        # A key that was not there is stored as null. Put back as null, it would pass for one that a provider filled in.
        return {key: value for key, value in then.items() if value is not None or key not in baseline}
    return [overlaid(live[0], baseline[0])] if _is_single_block(live) and _is_single_block(baseline) else baseline


def one_block_at_a_time(baseline: Any, live: Any, planned: Any) -> Iterator[tuple[Any, Any]]:
    """Yield the live and planned values, narrowed to each of their blocks in turn.

    This is done wherever the baseline has a single block and they have several.
    """
    if isinstance(baseline, dict) and isinstance(live, dict) and isinstance(planned, dict):
        for key, value in baseline.items():
            for block, planned_block in one_block_at_a_time(value, live.get(key), planned.get(key)):
                yield live | {key: block}, planned | {key: planned_block}
    elif _is_single_block(baseline) and isinstance(live, list) and isinstance(planned, list) and planned:
        for index, block in enumerate(live):
            planned_block = block if block in planned else planned[min(index, len(planned) - 1)]
            if live[1:] or planned[1:]:
                yield [block], [planned_block]
            yield from (
                ([inner_live], [inner_planned])
                for inner_live, inner_planned in one_block_at_a_time(baseline[0], block, planned_block)
            )


def _is_single_block(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict)
