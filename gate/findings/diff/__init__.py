"""The plan as people read it: each planned change with its values before and after, masked."""
