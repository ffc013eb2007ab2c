"""What judging one resource needs to know about the rest of its plan."""
