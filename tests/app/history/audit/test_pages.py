"""The pages, in headless Chromium."""

from types import SimpleNamespace

import pytest

from tests.support.quarter import Quarter, audit

pytestmark = pytest.mark.tools


@pytest.mark.parametrize("width", [1280, 360])
def test_the_pages_load_nothing_fit_the_screen_and_put_the_exceptions_first(team, visit, width):
    quarter = Quarter(team)
    quarter.clean_change()
    quarter.bypass()
    found = audit(team)
    for name in (found.row(quarter.clean)["story"], "index.html"):
        page = visit(SimpleNamespace(file=found.path / name), viewport={"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("h2").all_inner_texts()[:2] == ["Exceptions", "Population"]
    assert (
        page.locator("#population .tag.bad").first.evaluate("tag => getComputedStyle(tag).color") == "rgb(168, 22, 31)"
    )
