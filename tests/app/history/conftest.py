import re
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
