"""Finds what was changed by hand, and tells it from noise."""
