"""Holds the audit events against botocore's service models, the catalog's controls and the provider's schemas.

A misspelt path fails silently at run time: the event never matches, and the change is called unattributable.
The models describe requests, not CloudTrail's records of them, so each known difference is listed here.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import msgspec
import pytest
import yaml
from botocore.loaders import Loader
from botocore.model import OperationModel, ServiceModel, Shape

from gate.catalog.cloudtrail import Audited, AuditFile, Write, audit_catalog
from gate.catalog.load import load_data, provider_catalog
from gate.model.catalog import CatalogFile, ResourceType
from tests.support.catalog import DATA, StrictLoader, unknown_keys

EVENTS = sorted((DATA.parent / "events/aws").iterdir())
CATALOGS = sorted((DATA / "aws").iterdir())
MODELS = Loader(extra_search_paths=[Loader.BUILTIN_DATA_PATH], include_default_search_paths=False)

# Services whose `eventSource` is a name that their model does not give.
SOURCES = {"application-autoscaling": "autoscaling", "mq": "amazonmq"}
# By service: the events that CloudTrail does not name after their operation.
EVENT_NAMES = {
    "s3": {
        "DeleteBucketPublicAccessBlock": "DeletePublicAccessBlock",
        "PutBucketLifecycle": "PutBucketLifecycleConfiguration",
        "PutBucketObjectLockConfiguration": "PutObjectLockConfiguration",
        "PutBucketPublicAccessBlock": "PutPublicAccessBlock",
    },
    "s3control": {
        "DeleteAccountPublicAccessBlock": "DeletePublicAccessBlock",
        "PutAccountPublicAccessBlock": "PutPublicAccessBlock",
    },
}
# By service: the API version that may follow an event's name.
EVENT_SUFFIXES = {"lambda": r"20\d{6}(v2)?", "cloudfront": r"20\d\d_\d\d_\d\d"}
# By service: steps of a path as CloudTrail spells them, and as the model does.
SPELLINGS = {
    "ec2": {
        "groupSet.groupId": "Groups",
        "instancesSet.instanceId": "InstanceIds",
        "resourcesSet.resourceId": "Resources",
        "securityGroupRuleIds.securityGroupRuleId": "SecurityGroupRuleIds",
        "tagSet": "Tags",
        "securityGroupRuleSet": "SecurityGroupRules",
    },
    "s3": {"bucketName": "Bucket", "bucketPolicy": "Policy"},
}
# Services whose newer operations are recorded inside OperationRequest and OperationResponse.
WRAPPED = {"ec2"}
LIST_TEXT = "[text]"
# An account or a region has only one of these, so a request has nothing to name.
SINGLETONS = {
    "aws_ebs_default_kms_key",
    "aws_ebs_encryption_by_default",
    "aws_ebs_snapshot_block_public_access",
    "aws_ec2_image_block_public_access",
    "aws_ec2_instance_metadata_defaults",
    "aws_iam_account_password_policy",
    "aws_s3_account_public_access_block",
    "aws_securityhub_account",
}


@cache
def model_of(service: str) -> ServiceModel | None:
    if not (Path(Loader.BUILTIN_DATA_PATH) / service).is_dir():
        return None
    return ServiceModel(MODELS.load_service_model(service, "service-2"), service)


def spelt(shape: Shape, step: str, name: str = "") -> bool:
    return step in (name.lower(), shape.serialization.get("name", "").lower())


def reaches(shape: Shape | None, steps: list[str]) -> bool:
    if shape is None or not steps:
        return shape is not None
    step, rest = steps[0], steps[1:]
    if shape.type_name == "list":
        if steps == [LIST_TEXT]:
            return shape.member.type_name == "string"
        # XML gives a list's elements a name of their own.
        return reaches(shape.member, steps) or (spelt(shape.member, step) and reaches(shape.member, rest))
    if shape.type_name == "map":
        keys = [key.lower() for key in shape.key.enum]
        return (not keys or step in keys) and reaches(shape.value, rest)
    members = shape.members if shape.type_name == "structure" else {}
    return any(spelt(member, step, name) and reaches(member, rest) for name, member in members.items())


def has_path(service: str, operation: OperationModel, path: str) -> bool:
    path, shape, wrapper = path.lower(), operation.input_shape, "request"
    if path.startswith("response."):
        path, shape, wrapper = path.removeprefix("response."), operation.output_shape, "response"
    if service in WRAPPED:
        path, wrapped = re.subn(rf"^{operation.name.lower()}{wrapper}(\.|$)", "", path)
        if wrapped and path.endswith(".content"):
            # There, each text in a list is recorded as {tag, content}.
            return reaches(shape, [*path.split(".")[:-1], LIST_TEXT])
    spellings = [path] + [
        f".{path}.".replace(f".{recorded.lower()}.", f".{modelled.lower()}.").strip(".")
        for recorded, modelled in SPELLINGS.get(service, {}).items()
    ]
    return not path or any(reaches(shape, one.split(".")) for one in spellings)


def paths_of(write: Write) -> list[str]:
    values = (
        path
        for effect in (write.sets, write.adds, write.removes, write.describes, write.changes)
        for path in effect.values()
    )
    return [*write.names, *write.also, *write.only_if, *values, *filter(None, [write.block])]


def api_problems(name: str, entry: Audited, sources: dict[str, str]) -> Iterator[str]:
    """Everything in one type's entry that botocore's models contradict."""
    if not model_of(entry.service):
        yield f"no service {entry.service}"
        return
    for write in entry.writes:
        service, called = write.service or entry.service, write.operation or write.event
        if not (model := model_of(service)):
            yield f"no service {service}"
            continue
        if called not in model.operation_names:
            yield f"no operation {called}"
            continue
        # The signing name is the endpoint prefix, but for the likes of `api.ecr` (ecr) and `s3-control` (s3).
        if sources.get(service, service) != (source := SOURCES.get(service, model.signing_name)):
            yield f"the source of {service} is {source}"
        renamed = EVENT_NAMES.get(service, {}).get(write.event) == called
        if not renamed and not re.fullmatch(f"{called}({EVENT_SUFFIXES.get(service, '')})?", write.event):
            yield f"{called} is not recorded as {write.event}"
        if re.match("Describe|Get|Head|List", called):
            yield f"{called} only reads"
        if not (write.deletes or write.attributes):
            yield f"{called} changes nothing"
        if not all(write.names.values()) or "" in write.names or not (write.names or name in SINGLETONS):
            yield f"{called} names no resource"
        operation = model.operation_model(called)
        yield from (f"{called} has no {path}" for path in paths_of(write) if not has_path(service, operation, path))


def covers(attribute: str, control: str) -> bool:
    return f"{control}.".startswith(f"{attribute}.")


def controls_of(known: ResourceType) -> list[str]:
    return [*known.controls, *(["rule"] if known.rule else [])]


def coverage_problems(known: ResourceType, entry: Audited | None) -> Iterator[str]:
    written = [attribute for write in entry.writes for attribute in write.attributes] if entry else []
    immutable = entry.immutable if entry else ()
    for control in controls_of(known):
        if not any(covers(attribute, control) for attribute in (*written, *immutable, *known.state_only)):
            yield f"nothing changes {control}"
    for attribute in immutable:
        if not any(covers(attribute, control) for control in controls_of(known)):
            yield f"{attribute} is no control"
        if any(covers(attribute, other) for other in written):
            yield f"{attribute} is written too"


def schema_problems(entry: Audited, known: ResourceType | None, shape: dict[str, str]) -> Iterator[str]:
    controls = controls_of(known) if known else []
    for write in entry.writes:
        yield from (f"no attribute {one}" for one in write.attributes if one not in shape and one not in controls)
        yield from (
            f"no field {one}" for fields in write.names.values() for one in fields if one.removesuffix("/") not in shape
        )


def read(text: str) -> tuple[object, AuditFile]:
    data = yaml.load(text, StrictLoader)
    return data, msgspec.convert(data, AuditFile, strict=False)


def entry_of(text: str) -> Audited:
    return read(f"types: {{it: {{{text}}}}}")[1].types["it"]


@pytest.mark.parametrize("path", EVENTS, ids=lambda path: path.name)
class TestEventFile:
    def test_no_key_is_unknown_or_repeated(self, path: Path) -> None:
        assert list(unknown_keys(*read(path.read_text()))) == []

    def test_fits_the_service_models(self, path: Path) -> None:
        file = load_data(path, AuditFile)
        found = [
            f"no service {service}" for service in (*file.sources, *file.services.values()) if not model_of(service)
        ] + [
            f"{name}: {problem}"
            for name, entry in file.types.items()
            for problem in api_problems(name, entry, audit_catalog().sources)
        ]
        assert not found, "\n".join(found)

    @pytest.mark.tools
    def test_fits_the_provider_schema(self, path: Path, shapes: dict[str, dict[str, str]]) -> None:
        known = provider_catalog("aws").types
        found = [
            f"{name}: {problem}"
            for name, entry in load_data(path, AuditFile).types.items()
            for problem in (schema_problems(entry, known.get(name), shapes[name]) if name in shapes else ["no type"])
        ]
        assert not found, "\n".join(found)


@pytest.mark.parametrize("path", CATALOGS, ids=lambda path: path.name)
def test_every_control_of_an_audited_type_is_covered(path: Path) -> None:
    found = [
        f"{name}: {problem}"
        for name, known in load_data(path, CatalogFile).types.items()
        if name in audit_catalog().types
        for problem in coverage_problems(known, audit_catalog().types[name])
        if "*" not in problem
    ]
    assert not found, "\n".join(found)


def test_no_file_overrides_another() -> None:
    files = [load_data(path, AuditFile) for path in EVENTS]
    assert [name for name, count in Counter(name for file in files for name in file.types).items() if count > 1] == []
    for file in files:
        assert file.sources.items() <= audit_catalog().sources.items()
        assert file.services.items() <= audit_catalog().services.items()


@pytest.mark.parametrize(
    ("service", "write", "problem"),
    [
        ("iam2", "event: DeleteRole", "no service iam2"),
        ("iam", "event: DeleteRole, service: iam2", "no service iam2"),
        ("iam", "event: RemoveRole", "no operation RemoveRole"),
        ("iam", "event: GetRole, names: {roleName: [name]}", "GetRole only reads"),
        ("iam", "event: DeleteRole, names: {role: [name]}", "DeleteRole has no role"),
        ("iam", "event: DeleteRole, names: {roleName.id: [name]}", "DeleteRole has no roleName.id"),
        ("iam", "event: DeleteRole, names: {response.roleName: [name]}", "DeleteRole has no response.roleName"),
        ("iam", "event: DeleteRole, names: {roleName: []}", "DeleteRole names no resource"),
        ("iam", "event: DeleteRole", "DeleteRole names no resource"),
        ("iam", "event: TagRole, names: {roleName: [name]}, adds: {tags: tagSet}", "TagRole has no tagSet"),
        ("iam", "event: TagRole, names: {roleName: [name]}, only_if: {a: b}", "TagRole has no a"),
        ("iam", "event: TagRole, names: {TagRoleRequest.roleName: [name]}", "TagRole has no TagRoleRequest.roleName"),
        ("iam", "event: Tag, operation: TagRole, names: {roleName: [name]}", "TagRole is not recorded as Tag"),
        ("ec2", "event: DeleteVpc, names: {CreateVpcRequest.VpcId: [id]}", "DeleteVpc has no CreateVpcRequest.VpcId"),
        ("ec2", "event: DeleteVpc, names: {vpcId.content: [id]}", "DeleteVpc has no vpcId.content"),
        ("sqs", "event: SetQueueAttributes, names: {attributes.Url: [id]}", "SetQueueAttributes has no attributes.Url"),
        ("efs", "event: DeleteFileSystem, names: {fileSystemId: [id]}", "the source of efs is elasticfilesystem"),
    ],
)
def test_an_entry_that_the_models_contradict_is_caught(service: str, write: str, problem: str) -> None:
    names = "" if "names:" in write else ", names: {}"
    entry = entry_of(f"service: {service}, writes: [{{{write}{names}, deletes: true}}]")
    assert list(api_problems("it", entry, {})) == [problem]


@pytest.mark.parametrize(
    ("entry", "problems"),
    [
        ("writes: [{event: A, names: {}, deletes: true}]", ["nothing changes policy"]),
        ("writes: [{event: A, names: {}, sets: {pol: a}}]", ["nothing changes policy"]),
        ("immutable: [policy, bucket]", ["bucket is no control"]),
        ("immutable: [policy], writes: [{event: A, names: {}, sets: {policy: a}}]", ["policy is written too"]),
    ],
)
def test_a_gap_in_coverage_is_caught(entry: str, problems: list[str]) -> None:
    known = provider_catalog("aws").types["aws_s3_bucket_policy"]
    assert list(coverage_problems(known, entry_of(f"service: s3, {entry}"))) == problems


def test_an_attribute_or_field_that_the_schema_lacks_is_caught() -> None:
    entry = entry_of("service: iam, writes: [{event: A, names: {a: [name, title]}, sets: {name: a, rule: a}}]")
    assert list(schema_problems(entry, None, {"name": "string"})) == ["no attribute rule", "no field title"]
