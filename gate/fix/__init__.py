"""From findings to edits of the code. fixer.py is the way in, and nothing here reads or writes a file.

1. A finding becomes goals: attributes whose value in the code has to move from one of the plan's values to another.
2. A goal becomes small steps, and each step is followed back through the code to the places where it could be written.
3. An edit counts only if tracing the edited code shows that step, and no change to anything else.
4. Whatever is not certain is refused, with the reason and the place to edit.
"""
