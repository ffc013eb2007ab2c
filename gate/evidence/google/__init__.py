"""Google Cloud's audit log: Cloud Audit Logs."""
