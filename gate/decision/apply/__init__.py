"""Whether an apply may go ahead, and what came of it."""
