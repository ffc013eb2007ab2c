import re
import shutil
from html import unescape

import pytest

from tests.support.histories import TODAY
from tests.support.records import OURS


class Written:
    def __init__(self, result, file):
        self.exit, self.stdout, self.file, self.html = result.exit, result.stdout, file, file.read_text()

    def text(self, section=None):
        pattern = f'<section id="{section}">(.*?)</section>' if section else "<main>(.*)</main>"
        return " ".join(unescape(re.sub("<[^>]*>", "", re.search(pattern, self.html, re.S)[1])).split())


@pytest.fixture
def report(here, at):
    """Runs the command on the ledger in the folder `ledger`."""

    def report(*arguments, trust=OURS, day=TODAY):
        at(day)
        if trust:
            here.write("key.pem", trust.pem)
        result = here.gate("report", "--ledger=ledger", *(["--key=key.pem"] if trust else []), *arguments)
        assert result.exit != 2, result.stderr
        return Written(result, here.root / "drift-gate-report.html")

    return report


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    # Even with those, Chromium looks up its maker's hosts when it starts.
    flags.append("--host-resolver-rules=MAP * ~NOTFOUND")
    program = shutil.which("chromium")
    assert program, "chromium is not on PATH: run .ci/install-tools"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def visit(browser):
    """Every page must ask for nothing but itself, and leave the console empty."""
    visits = []

    def visit(written, **options):
        page, requests, messages = browser.new_page(offline=True, **options), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: messages.append(message.text))
        page.on("pageerror", lambda error: messages.append(str(error)))
        page.goto(written.file.as_uri())
        visits.append((page, requests, messages, written.file.as_uri()))
        return page

    yield visit
    for page, requests, messages, address in visits:
        page.close()
        assert (requests, messages) == ([address], [])
