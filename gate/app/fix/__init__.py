"""gate fix."""
