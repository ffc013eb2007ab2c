"""One statement of an AWS or Google Cloud IAM policy, whatever its spelling."""

from typing import NamedTuple


class Patterns(NamedTuple):
    """The names in a statement's Action, Resource or Principal, or in their Not- forms."""

    patterns: frozenset[str]
    negated: bool = False

    def atoms(self) -> list["Patterns"]:
        """Split into single patterns. A negated or empty list stays whole."""
        if self.negated or not self.patterns:
            return [self]
        return [Patterns(frozenset([pattern])) for pattern in self.patterns]

    def __str__(self) -> str:
        return ("all but " if self.negated else "") + ", ".join(sorted(self.patterns))


class IamStatement(NamedTuple):
    allow: bool
    actions: Patterns
    resources: Patterns
    principals: Patterns
    # Operator, key and values.
    conditions: frozenset[tuple[str, str, frozenset[str]]]

    def __str__(self) -> str:
        words = ["Allow" if self.allow else "Deny", str(self.actions)]
        if self.resources.patterns:
            words += ["on", str(self.resources)]
        if self.principals.patterns:
            words += ["for", "anyone" if str(self.principals) == "*" else str(self.principals)]
        if tests := sorted(f"{key} {test} {', '.join(sorted(values))}" for test, key, values in self.conditions):
            words += ["if", " and ".join(tests)]
        return " ".join(words)
