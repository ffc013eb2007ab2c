"""`gate doctor`: checks of a set-up, which only read."""
