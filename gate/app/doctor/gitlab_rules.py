"""Works out whether GitLab's `rules`, `only` and `except` let a pipeline or a job start.

An answer is None where it depends on something that is not known, such as the files that a merge request changes.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from gate.app.doctor.jobs import as_list, as_mapping

# A variable that is not set is None. One that is missing here is not known if it is GitLab's own, and else not set.
Variables = Mapping[str, str | None]

_TOKEN = re.compile(r"""\$\{?\w+\}?|"[^"]*"|'[^']*'|/(?:\\.|[^/\\])+/[a-zA-Z]*|null|[=!][=~]|&&|\|\||\S""")
_PREDEFINED = ("CI_", "GITLAB_")
# For `only` and `except`, the words that fit each source of a pipeline.
_KEYWORDS = {
    "merge_request_event": {"merge_requests"},
    "push": {"branches", "pushes"},
    "web": {"branches", "web"},
    "schedule": {"branches", "schedules"},
}


class _UnknownError(Exception):
    pass


def outcomes(rules: Any, variables: Variables) -> list[dict[str, Any] | None]:
    """Return each rule that may be the first to match. None stands for no match, or for `when: never`."""
    found: list[dict[str, Any] | None] = []
    for rule in map(as_mapping, as_list(rules)):
        matches = holds(str(rule["if"]), variables) if "if" in rule else True
        if matches is not False:
            found.append(None if rule.get("when") == "never" else rule)
            if matches and not rule.keys() & {"changes", "exists"}:
                return found
    return [*found, None]


def starts(rules: Any, variables: Variables) -> bool | None:
    answers = {rule is not None for rule in outcomes(rules, variables)}
    return answers.pop() if len(answers) == 1 else None


def job_runs(job: Mapping[str, Any], variables: Variables, *, has_workflow_rules: bool) -> bool | None:
    """Return whether a job is in a pipeline that starts."""
    if "rules" in job:
        return starts(job["rules"], variables)
    # Without any rules, a job stays out of merge request pipelines.
    usual = None if has_workflow_rules else ["branches", "tags"]
    only, left_out = _policy(job.get("only"), usual), _policy(job.get("except"), None)
    wanted = _all(_conditions(only, variables))
    unwanted = _any(_conditions(left_out, variables))
    return _all([wanted, None if unwanted is None else not unwanted])


def holds(expression: str, variables: Variables) -> bool | None:
    tokens = _TOKEN.findall(expression)[::-1]
    try:
        answer = _either(tokens, variables)
    except (_UnknownError, IndexError, RecursionError):
        return None
    return None if tokens else answer


def _policy(given: Any, usual: list[str] | None) -> dict[str, Any]:
    policy = given if isinstance(given, dict) else {"refs": given} if given else {}
    return ({"refs": usual} if usual else {}) | policy


def _conditions(policy: Mapping[str, Any], variables: Variables) -> Iterable[bool | None]:
    for kind, listed in policy.items():
        entries = list(map(str, as_list(listed)))
        if kind == "refs":
            yield _any(_names_this(entry.partition("@")[0], variables) for entry in entries)
        else:
            yield _any(holds(entry, variables) for entry in entries) if kind == "variables" else None


def _names_this(ref: str, variables: Variables) -> bool | None:
    if ref in _KEYWORDS[variables["CI_PIPELINE_SOURCE"] or ""]:
        return True
    branch = variables["CI_COMMIT_BRANCH"]
    return bool(branch) and (holds(f"$CI_COMMIT_BRANCH =~ {ref}", variables) if ref[:1] == "/" else ref == branch)


def _all(answers: Iterable[bool | None]) -> bool | None:
    found = set(answers)
    return False if False in found else None if None in found else True


def _any(answers: Iterable[bool | None]) -> bool | None:
    found = set(answers)
    return True if True in found else None if None in found else False


def _either(tokens: list[str], variables: Variables) -> bool | None:
    """Read alternatives, in which && binds more tightly than ||. The next token is the list's last."""
    alternatives = [[_term(tokens, variables)]]
    while tokens and tokens[-1] in ("&&", "||"):
        if tokens.pop() == "||":
            alternatives.append([])
        alternatives[-1].append(_term(tokens, variables))
    return _any(map(_all, alternatives))


def _term(tokens: list[str], variables: Variables) -> bool | None:
    first = tokens.pop()
    if first == "!":
        inner = _term(tokens, variables)
        return None if inner is None else not inner
    if first == "(":
        inner = _either(tokens, variables)
        if tokens.pop() != ")":
            raise _UnknownError
        return inner
    operator, second = (tokens.pop(), tokens.pop()) if tokens and tokens[-1] in ("==", "!=", "=~", "!~") else ("", "")
    try:
        left = _value(first, variables)
        if not operator:
            return bool(left)
        right = _value(second, variables)
        return (left == right if operator[1] == "=" else _fits(left or "", right)) == (operator[0] == "=")
    except _UnknownError:
        return None


def _value(token: str, variables: Variables) -> str | None:
    if token.startswith("$"):
        name = token.strip("${}")
        if name not in variables and name.startswith(_PREDEFINED):
            raise _UnknownError
        return variables.get(name)
    if token != "null" and (len(token) < 2 or token[0] not in "\"'/"):
        raise _UnknownError
    return None if token == "null" else token if token[0] == "/" else token[1:-1]


def _fits(text: str, pattern: str | None) -> bool:
    if not (found := re.fullmatch(r"/(.*)/([a-z]*)", pattern or "")):
        raise _UnknownError
    try:
        return re.search(found[1], text, re.IGNORECASE if "i" in found[2] else 0) is not None
    except re.error:
        raise _UnknownError from None
