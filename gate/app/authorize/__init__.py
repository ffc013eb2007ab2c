"""`gate authorize`."""
