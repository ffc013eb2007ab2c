"""`gate init`, `gate accept` and `gate policy test`."""
