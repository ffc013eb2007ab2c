"""Azure's audit log: the Activity Log, with the changes that Resource Graph records."""
