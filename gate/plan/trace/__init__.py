"""Answers "where does this value come from?" for the parts of a plan that are not known yet.

1. What the plan knows is never worked out again: the code only fills the parts that the plan leaves unknown.
2. Whatever is not certain is `Unresolved`, and carries the expression at which the trail ended.
3. This is not a second Terraform. It follows references and a short list of functions that wrap or assemble values.
   Any other function, and any arithmetic, ends the trail.
"""
