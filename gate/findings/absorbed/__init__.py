"""Finds drift that an apply has already written into the state."""
