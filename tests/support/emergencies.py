"""A policy that says who may authorize a change by hand."""

POLICY = """
approvers: {oncall: {users: [reviewer]}, network: {users: [second-reviewer]}}
emergency: {from: oncall, max_window: 12h}
"""
