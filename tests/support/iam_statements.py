"""Statements of IAM policies, and the comparison of two lists of them."""

from gate.findings.compare.iam_policies import read_statements, statement_edits
from tests.support.plans import document

READ = {"Action": "s3:GetObject", "Resource": "arn:aws:s3:::data/*"}
ROOT = "arn:aws:iam::123456789012:root"


def compare(old, new):
    edits = statement_edits(*(read_statements(document(*side)) for side in (old, new)))
    return {edit.phrase: edit.severity for edit in edits}


def when(test, key, value):
    return READ | {"Condition": {test: {key: value}}}
