types:
  archive_file: {holds_nothing: true, transient: true}
