"""`gate status`."""
