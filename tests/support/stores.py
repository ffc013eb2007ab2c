import os
from contextlib import ExitStack
from functools import cache

import pytest
from botocore.loaders import create_loader

from tests.ledger.places import Branch, Bucket, Folder
from tests.simulators.relay import GitServer, S3Proxy

_one_loader = cache(create_loader)


@pytest.fixture(autouse=True)
def _descriptions_are_parsed_once(monkeypatch):
    monkeypatch.setattr("botocore.session.create_loader", _one_loader)


@pytest.fixture
def place(request, tmp_path, monkeypatch, shared_lab):
    """An empty place for a ledger in the store that the test is marked with: folder, git or s3."""
    with ExitStack() as stack:
        if request.param == "git":
            place = Branch(tmp_path, stack.enter_context(GitServer(tmp_path)))
        elif request.param == "s3":
            place = Bucket(tmp_path, stack.enter_context(S3Proxy(shared_lab().port)), shared_lab())
        else:
            place = Folder(tmp_path)
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            monkeypatch.delenv(name)
        for name, value in place.environment.items():
            monkeypatch.setenv(name, value)
        yield place
