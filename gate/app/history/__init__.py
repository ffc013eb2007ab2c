"""`gate audit`, `gate report`, `gate log` and `gate ledger`."""
