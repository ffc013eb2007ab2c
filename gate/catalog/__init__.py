"""What the gate knows about each provider's resource types, and the data files that hold it."""
