"""Keeps secrets out of the report."""
