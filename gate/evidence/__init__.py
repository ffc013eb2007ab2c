"""What a cloud can add to a plan: who made a change, and what is live now."""
