"""Every type that is listed."""

from gate.evidence.aws.inventory import compute, identity, network, storage

LISTINGS = {one.type: one for group in (network, compute, storage, identity) for one in group.LISTINGS}
