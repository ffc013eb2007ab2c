"""Lists what CloudFormation's stacks hold. Tags cannot tell, because it tags only some of what it makes."""

from collections.abc import Callable, Sequence

from gate.evidence.aws.inventory.calls import Call, Caller, CallFailedError

_STACKS = Call("cloudformation", "ListStacks", "StackSummaries")
_RESOURCES = Call("cloudformation", "ListStackResources", "StackResourceSummaries")
_REGIONS = Call("ec2", "DescribeRegions", "Regions")
CALLS = (_STACKS, _RESOURCES, _REGIONS)

# CloudFormation's type without `AWS::`, and the physical id.
StackMembers = set[tuple[str, str]]
_STACK, _REGION = "CloudFormation::Stack", "region"
STACK_TAG = "aws:cloudformation:stack-id"


def is_deleted(stack: str, account: str, held: StackMembers) -> bool:
    """Return whether the stack with this id is known to be deleted.

    That is known only if the stacks of its account and region were listed.
    """
    region, owner = [*stack.split(":"), *[""] * 4][3:5]
    return owner == account and (_REGION, region) in held and (_STACK, stack) not in held


def held_in_region(caller: Caller) -> StackMembers:
    """Return what the stacks of the caller's region hold, apart from deleted stacks."""
    with caller.trying(_STACKS):
        stacks = [stack["StackId"] for stack in caller.every(_STACKS) if stack["StackStatus"] != "DELETE_COMPLETE"]
    with caller.trying(_RESOURCES):
        # A stack's own id is held too, and its region, so that a tag which names a deleted stack can be told.
        return {(_REGION, caller.region), *((_STACK, stack) for stack in stacks)} | {
            (resource["ResourceType"].removeprefix("AWS::"), resource["PhysicalResourceId"])
            for stack in stacks
            for resource in caller.every(_RESOURCES, StackName=stack)
            if "PhysicalResourceId" in resource
            and resource["ResourceStatus"] not in ("DELETE_COMPLETE", "DELETE_SKIPPED")
        }


def held_in_account(
    home: Caller, covered: Sequence[str], caller_in: Callable[[str], Caller]
) -> tuple[StackMembers, list[str]]:
    """Return what the stacks of all regions hold, and the regions that denied the listing.

    All regions are asked, because a stack in any of them can own a role. A denial in the home region or in one of
    `covered` raises.
    """
    held: StackMembers = set()
    denied = []
    with home.trying(_REGIONS):
        regions = sorted({*covered, home.region, *home.names(_REGIONS, "RegionName")})
    for region in regions:
        try:
            held |= held_in_region(caller_in(region))
        except CallFailedError as error:
            # Organizations often forbid the regions that they do not use.
            forbidden = error.permission == _STACKS.permission and error.refusal == "denied"
            if not forbidden or region in (*covered, home.region):
                raise
            denied.append(region)
    return held, denied
