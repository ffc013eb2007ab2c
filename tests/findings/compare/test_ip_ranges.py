import pytest

from gate.findings.compare.ip_ranges import contains, is_world, span


@pytest.mark.parametrize("text", ["200.0.0.0-10.0.0.1", "fc00::1-c00::5", "1.1.0.14-::", "::-1.1.0.14"])
def test_a_range_that_runs_backwards_or_mixes_versions_is_no_address(text):
    assert span(text) is None


def test_a_range_is_the_network_with_the_same_ends():
    assert span("10.0.0.0-10.0.0.255") == span("10.0.0.0/24") != span("10.0.0.0-10.0.0.0") == span("10.0.0.0")


@pytest.mark.parametrize(
    ("text", "world"),
    [
        ("11.0.0.0/8", True),
        ("11.0.0.0/9", False),
        ("11.0.0.1-11.255.255.255", False),
        ("11.1.2.3/8", True),
        ("10.0.0.0/8", False),
        ("10.0.0.0/7", True),
        ("2001::/16", True),
        ("2001::/17", False),
        ("::/64", False),
        ("fd00::/8", False),
        ("Internet", True),
        ("sg-1", False),
    ],
)
def test_how_much_counts_as_the_world(text, world):
    assert is_world(span(text)) is world


def test_everywhere_holds_the_first_and_the_last_address():
    assert all(contains([span("*")], span(text)) for text in ("0.0.0.0/0", "::/0"))
