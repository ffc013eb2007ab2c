"""Fixtures that put moto, and the simulators in front of it, in the place of AWS."""

import functools
import os
from contextlib import ExitStack

import pytest

from tests.simulators.aws_faults import Faults
from tests.simulators.cloudtrail import CloudTrail
from tests.support.lab import ACCOUNT, OTHER_ACCOUNT, Lab, offline_environment


@pytest.fixture(scope="session")
def shared_lab():
    """A function that returns this process's one lab, which starts on the first call."""
    with ExitStack() as stack:
        yield functools.cache(lambda: stack.enter_context(Lab()))


@pytest.fixture(scope="module")
def lab(shared_lab):
    """A lab that is empty at the start of each test file."""
    shared_lab().reset()
    return shared_lab()


@pytest.fixture(scope="module")
def aws(lab):
    return functools.cache(lab.client)


@pytest.fixture
def faults(lab, monkeypatch, tmp_path):
    """The product reaches moto through this, and neither paces its calls nor waits to retry."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr("gate.evidence.aws.inventory.calls.INTERVAL", 0)
    monkeypatch.setattr("botocore.retries.standard.ExponentialBackoff.delay_amount", lambda self, context: 0)
    with Faults(lab.port) as simulator:
        for name, value in offline_environment(tmp_path, simulator.url).items():
            monkeypatch.setenv(name, value)
        # moto has over thirty regions, and the first call to each is slow.
        regions = "".join(f"<item><regionName>{name}</regionName></item>" for name in ("us-east-1", "eu-west-1"))
        simulator.replies["ec2:DescribeRegions"] = [
            (200, f"<DescribeRegionsResponse><regionInfo>{regions}</regionInfo></DescribeRegionsResponse>")
        ]
        yield simulator


@pytest.fixture
def cloudtrail(lab, monkeypatch, tmp_path):
    """An empty moto, and beside it a simulator of CloudTrail's event history. The product reaches both."""
    lab.reset()
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    with CloudTrail(lambda key: ACCOUNT if key == "testing" else OTHER_ACCOUNT) as simulator:
        monkeypatch.setattr("gate.evidence.budget.time", simulator.clock)
        environment = offline_environment(tmp_path, lab.endpoint) | {"AWS_ENDPOINT_URL_CLOUDTRAIL": simulator.url}
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        yield simulator


@pytest.fixture
def only(monkeypatch):
    """Lists only these types, which is quicker."""
    from gate.evidence.aws.inventory.types import LISTINGS

    def only(*types):
        monkeypatch.setattr("gate.evidence.aws.inventory.live.LISTINGS", {type: LISTINGS[type] for type in types})

    return only
