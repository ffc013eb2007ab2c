"""Reads and writes the forge, which is the service that hosts the pull requests: GitHub or GitLab."""
