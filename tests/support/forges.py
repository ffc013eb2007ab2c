"""Marks that choose the simulator behind the `hub` fixture."""

import pytest

from tests.simulators.gitlab import GitLab

both_forges = pytest.mark.parametrize("hub", ["github", "gitlab"], indirect=True)
gitlab_only = pytest.mark.parametrize("hub", ["gitlab"], indirect=True)


def on_gitlab(hub):
    return isinstance(hub, GitLab)
