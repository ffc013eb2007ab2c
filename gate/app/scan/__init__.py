"""`gate scan`."""
