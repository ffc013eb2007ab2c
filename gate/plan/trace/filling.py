"""Lays what the code gives over the unknown parts of what the plan gives."""

from collections.abc import Mapping
from typing import Any

from gate.model.holes import has_gap
from gate.model.plan import UNKNOWN, has_unknown
from gate.plan.trace.values import Computed, Unresolved, is_certain, text


def filled(planned: Any, coded: Any, computed: Any) -> Any:
    """Return the planned value, with each unknown part taken from the code's value.

    `coded` is None where the code sets nothing, and `computed` is what the value then is.
    """
    if planned is UNKNOWN:
        return computed if coded is None else coded
    if not has_unknown(planned):
        return planned
    if isinstance(planned, dict):
        return {
            key: filled(item, _inside(coded, key), _inside(computed, key)) if has_unknown(item) else item
            for key, item in planned.items()
        }
    if isinstance(coded, Unresolved) or coded is None:
        return [filled(item, coded, _inside(computed, index)) for index, item in enumerate(planned)]
    return _filled_list(planned, coded if isinstance(coded, list) else [coded], computed)


def _filled_list(planned: list[Any], coded: list[Any], computed: Any) -> list[Any]:
    """Fill the unknown parts of a planned list from the code's list.

    The plan has a set in an order of its own, so each element is paired with one that agrees with it.
    """
    left = dict(enumerate(coded))
    paired: dict[int, Any] = {}
    # An element that is wholly unknown agrees with any other, so those choose last.
    for index in sorted(
        range(len(planned)), key=lambda position: (planned[position] is UNKNOWN, has_unknown(planned[position]))
    ):
        item = planned[index]
        fitting = [position for position, other in left.items() if _agrees(item, other)]
        if fitting:
            best = min(
                fitting, key=lambda position: (is_certain(left[position]) == has_unknown(item), position != index)
            )
            paired[index] = left.pop(best)
    result = [
        filled(item, paired.get(position, Unresolved()), _inside(computed, position))
        for position, item in enumerate(planned)
    ]
    # One unknown element of the plan can be several in the code.
    return result + [item for item in left.values() if not is_certain(item) or item not in result]


def _agrees(planned: Any, coded: Any) -> bool:
    if planned is UNKNOWN or coded is None or isinstance(coded, Unresolved):
        return True
    if isinstance(planned, dict):
        return isinstance(coded, Mapping) and all(_agrees(planned[key], coded[key]) for key in planned if key in coded)
    if isinstance(planned, list):
        others = coded if isinstance(coded, list) else [coded]
        return all(any(_agrees(item, other) for other in others) for item in planned)
    if isinstance(coded, Mapping | list):
        return planned is None and not coded
    return planned is None or text(planned) == text(coded) or has_gap(text(coded))


def _inside(value: Any, key: str | int) -> Any:
    if isinstance(value, Computed):
        return value.member(key)
    return value.get(str(key)) if isinstance(value, Mapping) else value
