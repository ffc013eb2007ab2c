from tests.support.set_ups import set_up  # noqa: F401
