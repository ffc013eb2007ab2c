"""A secret to plant in a plan, and the part of a report in which to look for it."""

from tests.support.plans import plan

SECRET = "CANARY-7f3a"


def with_variable(*resources, value=SECRET):
    made = plan(*resources, variables={"key": {"value": value}})
    made["configuration"]["root_module"]["variables"] = {"key": {"sensitive": True}}
    return made


def published(result):
    """All that the report says, but for the run's own id and time."""
    report = result.report
    return {**report, "record": {**report["record"], "id": None, "time": None}}
