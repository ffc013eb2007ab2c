types:
  time_sleep: {holds_nothing: true}
  time_offset: {holds_nothing: true}
  time_static: {holds_nothing: true}
  # The provider takes it out of the state when its time has come.
  time_rotating: {holds_nothing: true, transient: true}
