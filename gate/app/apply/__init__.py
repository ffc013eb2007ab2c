"""`gate verify` and `gate confirm`, before and after an apply."""
