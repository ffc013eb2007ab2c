"""Google's resource names, in one form. Each service spells them in its own way, and Terraform in yet another."""

import re
from typing import NamedTuple

from gate.evidence.rest.writes import Segments
from gate.model.plan import Values

IAM_TYPE = re.compile(r"(.*)_iam_(member|binding|policy|audit_config)")

_HOST = re.compile(r"(?:https:)?//[^/]+/(?:(?:\w+/)?(?:v\d\w*|beta|alpha)/)?")
_PROJECTS = ("projects", "namespaces")
_LOCATIONS = ("locations", "zones", "regions")
# No two projects have one of these by the same name.
_WORLDWIDE = ("buckets", "serviceaccounts", "folders", "organizations")
# Many services have a collection of such a name.
_COMMON = (
    *("instances", "clusters", "services", "jobs", "policies", "repositories", "datasets", "databases", "topics"),
    *("snapshots", "backups", "triggers", "subscriptions", "reservations"),
)
_SERVICE_TYPES = {"file": "filestore", "serviceusage": "projectservice"}


class Name(NamedTuple):
    """A resource's name. `projects` has its project's id and number, as far as they are known."""

    projects: frozenset[str]
    location: str
    path: Segments

    def is_beside(self, other: "Name") -> bool:
        """Return whether two names are in the same project and location."""
        if "".join(self.path[:1]) in _WORLDWIDE:
            return True
        same_place = self.location == other.location or not (self.location and other.location)
        return same_place and not self.projects.isdisjoint(other.projects)


def parse(text: str, project: object = None, location: object = None) -> Name:
    """Read a name or a link. The project and the location that are given count where it has none of its own."""
    steps = [step for step in _HOST.sub("", text, count=1).lower().split("/") if step]
    own, place = "", ""
    while steps[1:] and steps[0] in (*_PROJECTS, *_LOCATIONS, "global"):
        kind = steps.pop(0)
        if kind in _PROJECTS:
            own = steps.pop(0)
        else:
            place = kind if kind == "global" else steps.pop(0)
    given = [str(project).lower().removeprefix("projects/")] if project else []
    projects = given if own in ("", "_", "-") else [own, *given] if own.isdecimal() else [own]
    if steps[:1] in (["b"], ["buckets"]):
        # Logging has buckets too, whose names hold only in their project and location.
        steps[0] = "logbuckets" if place else "buckets"
    return Name(frozenset(projects), place or str(location or "").lower(), tuple(steps))


def names_of(type: str, values: Values) -> list[Name]:
    """Return the names by which the log may know a resource or, for a grant, the resource that it is on."""
    text, project = str(values.get("id") or ""), values.get("project")
    if iam := IAM_TYPE.fullmatch(type):
        type, text = iam[1], re.split(rf"/(?:{re.escape(str(values.get('role')))}|audit_config)(?:/|$)", text)[0]
    kind = type.rpartition("_")[2]
    if type in ("google_project", "google_compute_project_metadata", "google_compute_project_metadata_item"):
        own = str(values.get("project_id") or project or text).lower().removeprefix("projects/")
        return [Name(frozenset({own, str(values.get("number") or own)}), "", ())]
    if type == "google_project_service":
        return [parse(f"services/{values.get('service')}", project)]
    if type == "google_sql_user":
        return [parse(f"instances/{values.get('instance')}/users/{values.get('name')}", project)]
    if "/" not in text and not values.get("self_link"):
        text = f"{kind}s/{text}" if text else ""
    found = [parse(each, project) for each in (text, str(values.get("self_link") or "")) if "/" in each]
    if values.get("unique_id") and kind == "account":
        found.append(parse(f"serviceAccounts/{values['unique_id']}", project))
    is_full = text.startswith((*_PROJECTS, *_LOCATIONS, *_WORLDWIDE, "b/", f"{kind}s/"))
    return list(dict.fromkeys(name for name in found if name.path)) if is_full or values.get("self_link") else []


def is_of_service(type: str, name: Name, service: str) -> bool:
    """Return whether an event of this service can be about the type. Cloud SQL and Spanner both have `instances/db`."""
    if not name.path:
        return service == ("compute" if type.startswith("google_compute_") else "cloudresourcemanager")
    start = _SERVICE_TYPES.get(service) or service.removeprefix("cloud").removesuffix("admin")
    return name.path[0] not in _COMMON or type.replace("_", "").removeprefix("google").removeprefix("cloud").startswith(
        start
    )
