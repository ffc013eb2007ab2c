types:
  # A fresh runner has none of the files that the last one wrote.
  local_file: &file {holds_nothing: true, transient: true}
  local_sensitive_file: *file
