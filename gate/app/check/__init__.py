"""`gate check` and `gate decide`."""
