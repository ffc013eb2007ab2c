"""`gate audit`: a period's evidence in one folder."""
