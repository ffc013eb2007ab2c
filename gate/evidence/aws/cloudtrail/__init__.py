"""AWS's audit log."""
