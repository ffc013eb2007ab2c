"""The stores in which a ledger can be kept: a folder, a git branch or an S3 bucket."""
