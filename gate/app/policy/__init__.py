"""Finds the policy and the acceptances that are in force."""
