"""The parts of the comment, in the order in which they are read. gate/render/markdown.py fits them together."""
