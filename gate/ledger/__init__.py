"""The ledger: a chain of signed records, the stores that hold it, its audit and its local index."""
