"""The listing of every type that the inventory knows, by its Terraform type."""

from gate.evidence.aws.inventory import children, compute, identity, network, storage

_GROUPS = (network, compute, storage, identity, children)
LISTINGS = {listing.type: listing for group in _GROUPS for listing in group.LISTINGS}
