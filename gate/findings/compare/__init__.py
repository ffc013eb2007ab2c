"""Compares two values, and says what differs and how much that matters."""
