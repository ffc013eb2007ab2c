"""How a command opens the ledger, reads it and adds to it."""
