"""What a scan writes, with one module for each document."""
