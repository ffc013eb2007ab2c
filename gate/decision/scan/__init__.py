"""What a scan concludes from its findings."""
