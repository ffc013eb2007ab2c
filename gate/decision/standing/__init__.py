"""Where each change and each stack stands, from its review to its confirmed apply."""
