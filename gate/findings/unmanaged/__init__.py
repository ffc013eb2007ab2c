"""Finds live resources that no plan manages, and says how to import them."""
