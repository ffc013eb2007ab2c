"""Tells a stack's own accounts from other people's.

Its own are those that it lives in, those that its state already trusts, and those that the policy lists. What is
only live, or is being imported, is not yet trusted.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import msgspec
from msgspec import Raw

from gate.catalog.load import name_hints
from gate.findings.compare.exposure import callers
from gate.findings.compare.iam_policies import read_statements
from gate.model.holes import HOLE
from gate.model.paths import matches
from gate.model.patterns import lazy_pattern
from gate.model.plan import Plan, Values

_ACCOUNT_IN_ARN = lazy_pattern(r"arn:[^:]*:[^:]*:[^:]*:(\d{12}):")
_AWS = lazy_pattern(rf"(?:Federated )?(?:arn:[^:]*:[^:]*:[^:]*:)?(\d{{12}}|{HOLE.pattern}(?=:))(?::.*)?")
_CANONICAL = lazy_pattern(r"CanonicalUser ([0-9a-f]+)")
# Each form of member that names a Google project, by its id or by its number.
_PROJECT = lazy_pattern(
    r"serviceAccount:[^@]+@(?!gcp-sa-)([a-z][a-z0-9-]+)\.iam\.gserviceaccount\.com"
    r"|serviceAccount:([a-z][a-z0-9-]+)(?:@appspot\.gserviceaccount\.com|\.svc\.id\.goog\[.*)"
    r"|project(?:Viewer|Editor|Owner):([a-z][a-z0-9-]+)"
)
_PROJECT_NUMBER = lazy_pattern(
    r"serviceAccount:(\d+)(?:-compute@developer|@cloudbuild|@cloudservices)\.gserviceaccount\.com"
    r"|(?:principal(?:Set)?://iam\.googleapis\.com/)?projects/(\d+)/.*"
)
_ORGANIZATION = lazy_pattern(r"(o-[a-z0-9]{10,32})(?:/.*)?")
# A plan need not show which of these is the stack's own. One counts as a stranger's only once an own one is known.
_SELDOM_SHOWN = (lazy_pattern(r"project \d+"), _ORGANIZATION, lazy_pattern(r"[^@«]+\.[^@»]+"))
_IN_A_BLOCK = lazy_pattern(r"\b(?:(user|group)_by_email|(domain))=(\S+)")
_GOOGLE_AGENT = lazy_pattern(r"serviceAccount:service-(org-|folder-|project-)?\d+@.*")
_PERSON = lazy_pattern(r"(?:(?:user|group):[^@]+@|domain:)([\w.-]+)")
# Anyone can have an address here, so each address is an account of its own.
_PERSONAL_DOMAINS = ("gmail.com", "googlemail.com", "googlegroups.com")
_OWN_ACCOUNT_ID = lazy_pattern(r"«(.*\.(account_id|owner_id|owner)|.*_account\..*\.id)»")
_NAMES_NO_CALLER = lazy_pattern(r"excluded|storage_account|service_account_name")
_NAMES_A_CALLER = lazy_pattern(
    r"principal|account|^members?$|^(source|destination)_arn$|^endpoint$|^(peer_owner|registry)_id$|^user_ids$"
    r"|^(consumer|grantee)_identifier$|^organization_id$|^trusted_resource_owners$"
)


class Accounts:
    """The accounts that are one stack's own. `listed` are those that the policy names."""

    def __init__(self, plan: Plan, listed: Iterable[str]) -> None:
        self._plan, self._listed = plan, listed

    def outsider(self, names: Iterable[str]) -> str | None:
        """The account of the first of these principals that is not the stack's own."""
        for name in sorted(names):
            account = _account(name)
            if account and account not in self._own and not self._cannot_tell(account):
                return account
        return None

    def _cannot_tell(self, account: str) -> bool:
        return any(kind.fullmatch(account) and not any(map(kind.fullmatch, self._own)) for kind in _SELDOM_SHOWN)

    @cached_property
    def _own(self) -> set[str]:
        plan = self._plan
        own = {*self._listed, *name_hints().cloud_accounts}
        imported = {row.address for row in plan.changes if row.imported}
        recorded = {row.address: row.before() or {} for row in plan.drift}
        for resource in plan.state:
            values = resource.live()
            if resource.mode == "managed" or matches(resource.type, name_hints().own_identity):
                own.update(_lives_in(values), filter(None, [account_of(resource.identity, values)]))
            if resource.mode == "managed" and resource.address not in imported:
                own.update(filter(None, map(_account, _trusted(recorded.get(resource.address, values), ""))))
        created = (row for row in plan.changes if row.action == "create" and row.type.startswith("google_"))
        return own.union(*(_lives_in(msgspec.json.decode(row.change.after) or {}) for row in created))


def account_of(raw: Raw, values: Values) -> Any:
    """Return a resource's AWS account, as its identity (`raw`) or its ARN gives it."""
    stated = msgspec.json.decode(raw)
    if isinstance(stated, dict) and (account := stated.get("account_id")):
        return account
    return in_arn[1] if (in_arn := _ACCOUNT_IN_ARN.match(str(values.get("arn")))) else None


def names_a_caller(attribute: str) -> bool:
    """Return whether an attribute's name suggests that its value is a principal or an account."""
    return _NAMES_A_CALLER.search(attribute) is not None and not _NAMES_NO_CALLER.search(attribute)


def members_in(entry: str) -> list[str]:
    """Whom the text of an access block names, as BigQuery writes them."""
    return [f"{kind or domain}:{name}" for kind, domain, name in _IN_A_BLOCK.findall(entry)]


def _account(principal: str) -> str | None:
    """An AWS account or organization, a Google project or domain, or one personal address. None for a service."""
    if found := _AWS.fullmatch(principal) or _CANONICAL.fullmatch(principal):
        return None if _OWN_ACCOUNT_ID.fullmatch(found[1]) else found[1]
    if found := _PERSON.fullmatch(principal.lower()):
        return principal.lower().partition(":")[2] if found[1] in _PERSONAL_DOMAINS else found[1]
    if found := _PROJECT_NUMBER.fullmatch(principal):
        return f"project {found[1] or found[2]}"
    found = (
        None
        if _GOOGLE_AGENT.fullmatch(principal)
        else _PROJECT.fullmatch(principal) or _ORGANIZATION.fullmatch(principal)
    )
    return found[found.lastindex or 0] if found else None


def _lives_in(values: Values) -> Iterator[str]:
    """Yield the values that may name the account or project that a resource is in."""
    names = ("owner_id", "project", "project_id", "s3_canonical_user_id", *(() if "arn" in values else ("id",)))
    yield from (value for name in names if isinstance(value := values.get(name), str))
    numbers = (values.get("project_number"), values.get("number") if "project_id" in values else None)
    yield from (f"project {number}" for number in numbers if number)
    if isinstance(name := values.get("name"), str) and (found := _PROJECT_NUMBER.fullmatch(name)):
        yield f"project {found[1] or found[2]}"


def _trusted(value: Any, attribute: str) -> Iterator[str]:
    """Yield the principals that a value lets in, at any depth."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _trusted(item, key) if item and key not in ("tags", "tags_all", "labels") else ()
    elif isinstance(value, list):
        for item in value:
            yield from _trusted(item, attribute)
    elif isinstance(value, str) and "polic" in attribute and ('"Principal"' in value or '"bindings"' in value):
        yield from (
            name for statement in read_statements(value) or () if statement.allow for name in callers(statement)
        )
    elif isinstance(value, str):
        yield from (
            [value] if names_a_caller(attribute) else members_in(f"{attribute}={value}") if "_by_" in attribute else ()
        )
