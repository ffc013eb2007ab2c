"""Evidence from AWS: CloudTrail, live reads and the inventory."""
