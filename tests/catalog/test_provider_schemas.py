"""Holds the shipped catalog against the schemas of the real providers.

A misspelt path fails silently at run time: the control is never matched, and its weakening is ranked as unknown.
"""

import dataclasses
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import pytest
import yaml

from gate.catalog.schemas import INDEX
from gate.model.catalog import CatalogFile, Control, Echo, ResourceType, RuleFields
from gate.model.paths import matches
from scripts.index_providers import index_files
from tests.support.catalog import DATA, Shape, StrictLoader, unknown_keys

FILES = sorted(DATA.glob("*/*.yml"))
PROVIDERS = sorted({path.parent.name for path in FILES})
# The others have no current version to install.
WITH_SCHEMA = sorted({"aws", "azuread", "azurerm", "google", "helm", "kubernetes", "vault"}.intersection(PROVIDERS))
PATH_LISTS = ("computed", "autoscaled", "state_only", "secret", "cosmetic", "plain", "traces", "content", "manifests")

# What each judge can read. Providers keep some numbers and booleans in strings, so that they can be unset.
KINDS = {
    "on": {"bool"},
    "off": {"bool"},
    "higher": {"number", "string"},
    "lower": {"number", "string"},
    "allow_list": {"blocks"},
    "rbac": {"blocks"},
    "network_policy": {"blocks"},
    "vault_policy": {"string"},
    "ranked": {"string"},
    "policy": {"string"},
    "addresses": {"string", "strings"},
    "network": {"blocks"},
    "grants": {"string", "strings", "blocks", "map"},
    "guards": {"string", "strings", "blocks", "map"},
    "present": {"string", "strings", "blocks", "map"},
    "pinned": {"string", "strings", "blocks", "map", "number"},
}
KEPT_IN_STRINGS = {
    "aws_launch_template.block_device_mappings.ebs.encrypted": "bool",
    "aws_launch_template.network_interfaces.associate_public_ip_address": "bool",
    "aws_elasticache_replication_group.at_rest_encryption_enabled": "bool",
    "aws_redshift_cluster.encrypted": "bool",
}
OPTIONS = {
    "default": {"pinned", "grants", "on", "off", "higher", "lower", "ranked"},
    "or_else": {"on"},
    "unlimited": {"higher", "lower"},
    "ranks": {"ranked"},
    "widens": {"grants"},
    "critical": {"grants", "ranked"},
    "unless": {"grants"},
    "service_writes": {"grants"},
    "open_when_empty": {"addresses", "allow_list", "grants"},
    "fields": {"allow_list"},
    "direction": {"network"},
}


def read(text: str) -> tuple[Any, CatalogFile]:
    data = yaml.load(text, StrictLoader)
    return data, msgspec.convert(data, CatalogFile, strict=False)


def files_of(provider: str) -> list[CatalogFile]:
    return [read(path.read_text())[1] for path in FILES if path.parent.name == provider]


def types_of(provider: str) -> dict[str, ResourceType]:
    return {name: entry for file in files_of(provider) for name, entry in file.types.items()}


def rule_fields_of(provider: str) -> RuleFields:
    [fields] = [file.rule_fields for file in files_of(provider) if file.rule_fields] or [RuleFields()]
    return fields


def option_problems(control: Control) -> Iterator[str]:
    for option, judges in OPTIONS.items():
        if getattr(control, option) and control.judge not in judges:
            yield f"{control.judge} does not read {option}"
    if control.judge == "ranked" and len(control.ranks) < 2:
        yield "ranked needs two ranks"
    defaults = {"on": "true|false", "off": "true|false", "higher": r"-?\d+", "lower": r"-?\d+"}
    if control.default and not re.fullmatch(defaults.get(control.judge, ".*"), control.default):
        yield f"{control.judge} cannot default to {control.default}"


def rule_problems(shape: Shape, prefix: str, fields: RuleFields) -> Iterator[str]:
    ends = (*fields.peers, *fields.sources, *fields.destinations, *fields.address_bounds)
    if not any(prefix + name in shape for name in ends):
        yield f"{prefix}* has no field that names the other end of a rule"


def echo_problems(shape: Shape, path: str, echo: Echo, shapes: dict[str, Shape]) -> Iterator[str]:
    if echo.of not in shapes:
        yield f"no type {echo.of}"
        return
    if not echo.link:
        yield f"{echo.of} has no link"
    theirs = [*echo.link, *echo.match.values(), *filter(None, [echo.value])]
    ours = [*(name for names in echo.link.values() for name in names), *(f"{path}.{name}" for name in echo.match)]
    yield from (f"no attribute {echo.of}.{name}" for name in theirs if name not in shapes[echo.of])
    yield from (f"no attribute {name}" for name in ours if name not in shape)
    if echo.value and shape.get(path) == "blocks":
        yield f"{path} holds blocks, which need match and not value"


def is_in(path: str, shape: Shape) -> bool:
    """A path may be a pattern, may go on into a map, and may end in the name of a {name, value} block."""
    steps = path.split(".")
    starts = [".".join(steps[:length]) for length in range(1, len(steps))]
    open_ended = (one for one, kind in shape.items() if kind == "map" or one.endswith(("value", "values")))
    return any(matches(one, [path]) for one in shape) or any(matches(one, starts) for one in open_ended)


def problems(name: str, entry: ResourceType, fields: RuleFields, shapes: dict[str, Shape]) -> Iterator[str]:
    """Everything in one type's entry that the schemas contradict."""
    fitting = [shape for type, shape in shapes.items() if matches(type, [name])]
    if not fitting:
        yield f"no type {name}"
        return
    # A pattern's paths must be on some type that it fits.
    shape = {path: kind for one in fitting for path, kind in one.items()}
    paths = [
        *entry.controls,
        *entry.echoes,
        *entry.attaches_to,
        *(f"{path}.{key}" for path, key in entry.keys.items()),
        *(path for group in PATH_LISTS for path in getattr(entry, group)),
        *filter(None, [entry.revision]),
    ]
    yield from (f"no attribute {path}" for path in paths if not is_in(path, shape))
    yield from (f"no type {parent}" for parent in entry.attaches_to.values() if parent not in shapes)
    for path, control in entry.controls.items():
        kind = shape.get(path)
        if kind == "string":
            kind = KEPT_IN_STRINGS.get(f"{name}.{path}", kind)
        if kind and kind not in KINDS[control.judge]:
            yield f"{control.judge} cannot judge {path}, which is {kind}"
        if control.judge == "network":
            yield from rule_problems(shape, f"{path}.", fields)
    if entry.rule:
        yield from rule_problems(shape, "", fields)
    for path, echoes in entry.echoes.items():
        if "." in path:
            yield f"the echo {path} is not at the top level"
        for echo in echoes:
            yield from echo_problems(shape, path, echo, shapes)


@pytest.mark.tools
def test_the_shipped_index_is_what_the_providers_say(schemas) -> None:
    stale = [name for name, text in index_files(schemas).items() if (INDEX / name).read_bytes() != text]
    assert stale == [], "Run make provider-index."


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_no_key_is_unknown_or_repeated(path: Path) -> None:
    assert list(unknown_keys(*read(path.read_text()))) == []


def test_a_misspelt_or_repeated_key_is_caught() -> None:
    assert list(unknown_keys(*read("types: {aws_vpc: {controls: {a: {judge: on, defualt: true}}}}"))) == ["defualt"]
    with pytest.raises(AssertionError, match="repeated keys"):
        read("types: {aws_vpc: {}, aws_vpc: {}}")


@pytest.mark.parametrize("provider", PROVIDERS)
class TestProvider:
    def test_has_each_type_defined_once(self, provider: str) -> None:
        counts = Counter(name for file in files_of(provider) for name in file.types)
        assert [name for name, count in counts.items() if count > 1 or not name.startswith(f"{provider}_")] == []

    def test_options_suit_their_judges(self, provider: str) -> None:
        assert [
            f"{name}.{path}: {problem}"
            for name, entry in types_of(provider).items()
            for path, control in [*entry.controls.items(), ("rule", entry.rule)]
            if control
            for problem in option_problems(control)
        ] == []

    def test_no_control_is_also_noise(self, provider: str) -> None:
        assert [
            f"{name}.{path}"
            for name, entry in types_of(provider).items()
            for path in entry.controls
            for quiet in (*entry.computed, *entry.autoscaled, *entry.cosmetic, *entry.plain)
            if f"{path}.".startswith(f"{quiet}.")
        ] == []

    def test_no_control_lies_beneath_another(self, provider: str) -> None:
        # The outer one is judged as a whole, so the inner one would never be reached.
        assert [
            f"{name}.{path}"
            for name, entry in types_of(provider).items()
            for path in entry.controls
            if any(path.startswith(f"{outer}.") for outer in entry.controls)
        ] == []

    def test_no_two_types_excuse_each_other(self, provider: str) -> None:
        # A change by hand shows in both, and each would be dismissed as the other's echo.
        pairs = {
            (name, echo.of)
            for name, entry in types_of(provider).items()
            for echoes in entry.echoes.values()
            for echo in echoes
        }
        assert [pair for pair in pairs if pair[::-1] in pairs] == []


@pytest.mark.tools
@pytest.mark.parametrize("provider", WITH_SCHEMA)
class TestAgainstTheSchema:
    def test_every_entry_fits_the_schema(self, provider: str, shapes: dict[str, Shape]) -> None:
        fields = rule_fields_of(provider)
        found = [
            f"{name}: {problem}"
            for name, entry in types_of(provider).items()
            for problem in problems(name, entry, fields, shapes)
            # These two also describe what manifests hold, of which no schema tells.
            if name != "kubernetes_object" and not (name == "kubernetes_*" and "no attribute metadata." in problem)
        ]
        assert not found, "\n".join(found)

    def test_every_rule_field_belongs_to_some_rule(self, provider: str, shapes: dict[str, Shape]) -> None:
        seen: set[str] = set()
        for name, entry in types_of(provider).items():
            prefixes = [f"{path}." for path, control in entry.controls.items() if control.judge == "network"]
            for prefix in [*prefixes, ""] if entry.rule else prefixes:
                seen |= {path.rpartition(".")[2] for path in shapes[name] if path.startswith(prefix)}
        listed = {name for names in dataclasses.astuple(rule_fields_of(provider)) for name in names}
        assert listed - seen == set()


def role_echo(echo: str) -> str:
    return f"aws_iam_role: {{echoes: {{inline_policy: [{{{echo}}}]}}}}"


@pytest.mark.tools
@pytest.mark.parametrize(
    ("entry", "problem"),
    [
        ("aws_s3_buckets: {}", "no type aws_s3_buckets"),
        ("aws_s3_bucket: {controls: {versioning.status: {judge: on}}}", "no attribute versioning.status"),
        ("aws_s3_bucket: {controls: {policy: {judge: on}}}", "on cannot judge policy, which is string"),
        ("aws_s3_bucket: {controls: {grant: {judge: higher}}}", "higher cannot judge grant, which is blocks"),
        ("aws_s3_bucket: {state_only: [force_delete]}", "no attribute force_delete"),
        ("aws_s3_bucket: {keys: {grant: name}}", "no attribute grant.name"),
        ("aws_s3_bucket: {revision: version}", "no attribute version"),
        ("aws_s3_bucket: {rule: {judge: network}}", "* has no field that names the other end of a rule"),
        ("aws_s3_bucket_policy: {attaches_to: {bucket: aws_bucket}}", "no type aws_bucket"),
        (role_echo("of: aws_role_policy, link: {role: [name]}"), "no type aws_role_policy"),
        (role_echo("of: aws_iam_role_policy, link: {user: [name]}"), "no attribute aws_iam_role_policy.user"),
        (role_echo("of: aws_iam_role_policy, link: {role: [title]}"), "no attribute title"),
        (role_echo("of: aws_iam_role_policy, link: {role: [name]}, match: {id: id}"), "no attribute inline_policy.id"),
    ],
)
def test_a_wrong_entry_is_caught(entry: str, problem: str, shapes: dict[str, Shape]) -> None:
    [(name, wrong)] = read(f"types: {{{entry}}}")[1].types.items()
    assert list(problems(name, wrong, rule_fields_of("aws"), shapes)) == [problem]
