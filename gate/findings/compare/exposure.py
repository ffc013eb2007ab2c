"""Whom one statement lets in, and whether it makes them an administrator.

A condition counts as a limit only if it is known to tie the caller to an owner. Any other, such as MFA, a region or a
header, is one that a stranger can meet.
"""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from gate.findings.compare.ip_ranges import is_world, span
from gate.findings.compare.statements import IamStatement
from gate.model.holes import HOLE
from gate.model.patterns import lazy_pattern

# Keys whose value is an account, or an ARN in one.
_ACCOUNT_KEYS = frozenset(
    {
        "aws:principalaccount",
        "aws:principalarn",
        "aws:sourceaccount",
        "aws:sourcearn",
        "aws:sourceowner",
        "aws:vpceaccount",
        "kms:calleraccount",
        "s3:dataaccesspointaccount",
        "s3:dataaccesspointarn",
    }
)
# Keys whose value starts with the id of an organization, a network, a principal or a service.
_OWNER_KEYS = frozenset(
    {
        "aws:principalorgid",
        "aws:principalorgpaths",
        "aws:principalservicename",
        "aws:principalservicenameslist",
        "aws:sourceorgid",
        "aws:sourceorgpaths",
        "aws:sourcevpc",
        "aws:sourcevpce",
        "aws:userid",
        "aws:vpceorgid",
        "aws:vpceorgpaths",
    }
)
_FLAG_KEYS = ("aws:principalisawsservice", "elasticfilesystem:accessedviamounttarget")
# The claims of a token, besides its subject, that name whose it is.
_OWNER_CLAIM = lazy_pattern(r"(repository|repository_owner|namespace|project|organization)(_id|_path|_slug)?|email")
_WILDCARD = lazy_pattern(r"[*?]")
# Whoever may do one of these to any user, role or policy can give themselves everything else.
_ESCALATIONS = (
    "iam:addusertogroup",
    "iam:attachgrouppolicy",
    "iam:attachrolepolicy",
    "iam:attachuserpolicy",
    "iam:createaccesskey",
    "iam:createloginprofile",
    "iam:createpolicyversion",
    "iam:putgrouppolicy",
    "iam:putrolepolicy",
    "iam:putuserpolicy",
    "iam:setdefaultpolicyversion",
    "iam:updateassumerolepolicy",
    "iam:updateloginprofile",
)
_CAPPING_KEYS = ("iam:permissionsboundary", "iam:policyarn")
_ANY_IDENTITY = lazy_pattern(r"(arn:([^:]*:((iam|\*):([^:]*:([^:]*:((role|user|group|policy)/?)?)?)?)?)?)?\*+(/\*+)?")
_IN_IAM = lazy_pattern(
    r"arn:[^:]*:iam::[^:]*:(role|user|group|policy)/.*|«(.*\.)?aws_iam_(role|user|group|policy)\..*»"
)
# These give anyone any permission in any account of the organization.
_ACROSS_ACCOUNTS = ("sso:createaccountassignment", "sso:putinlinepolicytopermissionset")
_ADMIN_ROLES = (
    "roles/owner",
    "roles/editor",
    "roles/iam.securityadmin",
    "roles/resourcemanager.*iamadmin",
    "roles/resourcemanager.organizationadmin",
)


def is_public(grant: IamStatement) -> bool:
    """Whether a stranger can use the grant."""
    names = grant.principals.patterns
    anyone = grant.principals.negated or any(_is_anyone(name) for name in names)
    if anyone and not any(_ties_caller(*condition) for condition in _binding(grant)):
        return True
    return any(_is_shared_issuer(name) and not _ties_token(name, grant) for name in names)


def is_administration(grant: IamStatement) -> bool:
    """Return whether the grant makes its holder an administrator, or lets them become one."""
    actions = [action.lower() for action in grant.actions.patterns]
    if grant.principals.patterns:
        return any(fnmatchcase(action, role) for action in actions for role in _ADMIN_ROLES)
    if any(key in _CAPPING_KEYS for _, key, _ in _binding(grant)):
        return False
    allowed = [any(fnmatchcase(escalation, action) for action in actions) for escalation in _ESCALATIONS]
    if (
        "*" in grant.resources.patterns
        and not grant.actions.negated
        and any(fnmatchcase(sso_action, action) for sso_action in _ACROSS_ACCOUNTS for action in actions)
    ):
        return True
    if grant.resources.negated or any(map(_ANY_IDENTITY.fullmatch, grant.resources.patterns)):
        return grant.actions.negated or any(allowed)
    in_iam = any(map(_IN_IAM.fullmatch, grant.resources.patterns))
    return in_iam and (not any(allowed) if grant.actions.negated else all(allowed))


def callers(grant: IamStatement) -> Iterator[str]:
    """The principals that a grant names, and the accounts and ARNs to which its conditions tie the caller."""
    yield from () if grant.principals.negated else grant.principals.patterns
    for _, key, values in _binding(grant) if grant.principals.patterns else ():
        yield from values if key in _ACCOUNT_KEYS or key.endswith(("orgid", "orgpaths")) else ()


def _binding(grant: IamStatement) -> Iterator[tuple[str, str, frozenset[str]]]:
    """The conditions that nobody meets by being someone else, or by lacking the key. Keys are in lower case."""
    present = {key.lower() for test, key, values in grant.conditions if test == "Null" and values == {"false"}}
    for test, key, values in grant.conditions:
        # A token always has a subject.
        may_lack = key.lower() not in present and not key.endswith(":sub")
        lenient = test.endswith("IfExists") or "ForAllValues" in test
        if values and "Not" not in test and test != "Null" and not (may_lack and lenient):
            yield test, key.lower(), values


def _is_anyone(principal: str) -> bool:
    return principal == "*" or re.fullmatch(r"arn:[^:]*:(iam|sts)::[^:]*[*?].*", principal) is not None


def _ties_caller(test: str, key: str, values: frozenset[str]) -> bool:
    """Return whether a condition limits the caller to a known owner, network or service."""
    if key == "aws:sourceip":
        return not any(is_world(span(value)) for value in values)
    if key in _FLAG_KEYS:
        return {value.lower() for value in values} == {"true"}
    if key in _ACCOUNT_KEYS:
        return all(_is_exact(test, _owner_in(value)) for value in values)
    return key in _OWNER_KEYS and all(_is_exact(test, re.split(r"[:/]", value)[0]) for value in values)


def _owner_in(value: str) -> str:
    """An ARN's account. A bucket's ARN has none, but its name belongs to one owner."""
    fields = value.split(":", 5)
    if len(fields) < 5:
        return found[0] if (found := HOLE.match(value)) else value
    return fields[4] or fields[-1].partition("/")[0]


def _is_exact(test: str, text: str) -> bool:
    # The ARN operators take wildcards even where they are called Equals.
    return bool(text) and not (("Like" in test or "Arn" in test) and _WILDCARD.search(text))


def _is_shared_issuer(principal: str) -> bool:
    """Whether it gives a token to anyone with an account. One with a path of its own is one cluster's or tenant's."""
    kind, _, name = principal.partition(" ")
    issuer = name.rpartition(":oidc-provider/")[2].rstrip("/")
    return kind == "Federated" and "/" not in issuer and "saml_provider" not in issuer


def _ties_token(principal: str, grant: IamStatement) -> bool:
    """Return whether the grant's conditions limit a federated token to a known owner."""
    claims = [(test, key.rpartition(":")[2], values) for test, key, values in _binding(grant) if "aws:" not in key[:4]]
    if "cognito-identity" in principal:
        signed_in = any(claim == "amr" and values == {"authenticated"} for _, claim, values in claims)
        return signed_in and any(claim == "aud" for _, claim, _ in claims)
    return any(
        all(_names_owner(test, claim, value) for value in values)
        for test, claim, values in claims
        if claim == "sub" or _OWNER_CLAIM.fullmatch(claim)
    )


def _names_owner(test: str, claim: str, value: str) -> bool:
    """Return whether a claim's value names one owner. `repo:acme/*` does, and `repo:acme*` does not."""
    fixed = _WILDCARD.split(value)[0]
    return _is_exact(test, value) or re.match(r"[^:]+:[^:/]+[:/]" if claim == "sub" else r"[^/]+/", fixed) is not None
