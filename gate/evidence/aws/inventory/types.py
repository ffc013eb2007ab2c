"""The listing of every type that the inventory knows, by its Terraform type."""

from gate.evidence.aws.inventory import compute, identity, network, storage

LISTINGS = {listing.type: listing for group in (network, compute, storage, identity) for listing in group.LISTINGS}
