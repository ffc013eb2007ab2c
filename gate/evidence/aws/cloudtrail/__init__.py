"""Reads CloudTrail, AWS's audit log, and finds the events that can have made a difference."""
