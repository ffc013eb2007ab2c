"""The steps that all commands share, from plan files to a masked report."""
