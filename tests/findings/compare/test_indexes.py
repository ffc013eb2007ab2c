"""The indexes give the answers that trying every item gives."""

from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from gate.findings.compare.ip_ranges import Span
from gate.findings.compare.pattern_index import PatternIndex
from gate.findings.compare.range_index import RangeIndex
from gate.findings.compare.wildcards import Wildcards
from gate.model.paths import matches

texts = st.text("ab*\\", max_size=5)
spans = st.lists(st.integers(0, 9), min_size=2, max_size=2).map(lambda ends: Span(*sorted(ends)))


def bits(flags):
    return sum(flag << position for position, flag in enumerate(flags))


@given(st.frozensets(texts, max_size=6), texts)
def test_wildcards(patterns, name):
    assert Wildcards(patterns).match_all([name]) == (name in patterns or matches(name, patterns))


@given(st.lists(st.frozensets(texts, min_size=1, max_size=3), max_size=5), texts)
def test_no_item_that_matches_is_left_out(items, name):
    found = set(PatternIndex([{"field": patterns} for patterns in items]).candidates({"field": [name.upper()]}))
    assert found >= {place for place, patterns in enumerate(items) if name in patterns or matches(name, patterns)}


def test_patterns_that_differ_only_after_a_star_are_told_apart():
    index = PatternIndex([{"field": [f"arn:aws:logs:*:*:/team-{number}/*"]} for number in range(50)])
    assert list(index.candidates({"field": ["arn:aws:logs:eu-west-1:1:/team-7/a"]})) == [7]


@given(st.lists(spans, max_size=12), spans, st.sampled_from([3, 100]))
def test_ranges(ranges, asked, most_stored):
    with patch("gate.findings.compare.range_index._MOST_STORED", most_stored):
        index = RangeIndex([(span, position) for position, span in enumerate(ranges)])
    assert index.touching(asked) == bits(span.low <= asked.high and asked.low <= span.high for span in ranges)
    reaches = [min(span.high, asked.high) if span.low <= asked.low <= span.high else -1 for span in ranges]
    longest, reached = index.longest_from(asked.low, asked.high, index.all)
    assert longest == bits(reach == reached for reach in reaches)
    assert max(reaches, default=-1) == (reached if longest else -1)
