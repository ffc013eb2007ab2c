"""Data sources whose result follows from their arguments or from the stack, although they are read at apply time."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from gate.model.paths import as_list
from gate.model.patterns import lazy_pattern
from gate.plan.trace.values import Unresolved, plain, text

STATEMENT_FIELDS = {
    "actions": "Action",
    "not_actions": "NotAction",
    "resources": "Resource",
    "not_resources": "NotResource",
}
_ARN = lazy_pattern(r"arn:(?P<partition>[\w-]+):[\w-]+:(?P<region>[\w-]*):(?P<account>\d*):")
_PARTS_OF_ARNS = {
    "aws_caller_identity": {"account_id": "account", "id": "account"},
    "aws_partition": {"partition": "partition", "id": "partition", "dns_suffix": "partition"},
    "aws_region": {"name": "region", "region": "region", "id": "region"},
}
_DNS_SUFFIXES = {"aws": "amazonaws.com", "aws-us-gov": "amazonaws.com", "aws-cn": "amazonaws.com.cn"}

DOCUMENTS = ("data.aws_iam_policy_document", "data.google_iam_policy")

# These describe the provider's own account or the cloud's own services, and so name no stranger.
ABOUT_THE_STACK = frozenset(
    {
        *_PARTS_OF_ARNS,
        "aws_canonical_user_id",
        "aws_elb_service_account",
        "aws_service_principal",
        "azurerm_client_config",
        "google_client_config",
    }
)


def document(type: str, attribute: str, arguments: Mapping[str, Any]) -> str | None:
    """The policy that a document data source will give as this attribute, with a gap for each unknown part."""
    if type == "aws_iam_policy_document" and attribute in ("json", "minified_json"):
        return json.dumps(_aws_document(arguments), ensure_ascii=False)
    if type == "google_iam_policy" and attribute == "policy_data":
        return json.dumps(_google_document(arguments), ensure_ascii=False)
    return None


def from_arns(type: str, attribute: str, arns: Iterable[str]) -> str | None:
    """The account, partition or region, where the ARNs of the resources around the data source agree on it."""
    part = _PARTS_OF_ARNS.get(type, {}).get(attribute)
    found = {match[part] for arn in arns if part and (match := _ARN.match(arn)) and match[part]}
    if len(found) != 1:
        return None
    return _DNS_SUFFIXES.get(found.pop()) if attribute == "dns_suffix" else found.pop()


def _aws_document(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Merge the source documents, the data source's own statements and the override documents, in that order.

    A statement takes the place of an earlier one with the same Sid.
    """

    def documents(*names: str) -> list[dict[str, Any]]:
        return [
            _decoded(document_text) for name in names for document_text in as_list(arguments.get(name)) if document_text
        ]

    own = {
        "Version": plain(arguments.get("version")) or "2012-10-17",
        "Statement": list(map(_aws_statement, as_list(arguments.get("statement")))),
    }
    sources = documents("source_json", "source_policy_documents")
    merged = [*sources, own, *documents("override_policy_documents", "override_json")]
    statements: dict[object, Any] = {}
    for statement in (entry for part in merged for entry in as_list(part.get("Statement"))):
        sid = statement.get("Sid") if isinstance(statement, dict) else None
        statements[sid or len(statements)] = statement
    return {"Version": max(str(part.get("Version", "")) for part in merged), "Statement": list(statements.values())}


def _aws_statement(block: Any) -> dict[str, Any]:
    if isinstance(block, Unresolved):
        return _any_statement(text(block))
    statement: dict[str, Any] = {"Sid": plain(block.get("sid")), "Effect": plain(block.get("effect")) or "Allow"}
    statement |= {field: _texts(block.get(name)) for name, field in STATEMENT_FIELDS.items()}
    for name, field in (("principals", "Principal"), ("not_principals", "NotPrincipal")):
        for principal in as_list(block.get(name)):
            if isinstance(principal, Unresolved):
                kind, names = "AWS", principal
            else:
                kind, names = text(principal["type"]), principal["identifiers"]
            statement.setdefault(field, {}).setdefault("AWS" if kind == "*" else kind, []).extend(_texts(names))
    for condition in as_list(block.get("condition")):
        if isinstance(condition, Unresolved):
            test = key = values = condition
        else:
            test, key, values = condition["test"], condition["variable"], condition["values"]
        tests = statement.setdefault("Condition", {}).setdefault(text(test), {})
        tests.setdefault(text(key), []).extend(_texts(values))
    return {field: value for field, value in statement.items() if value}


def _google_document(arguments: Mapping[str, Any]) -> dict[str, Any]:
    bindings = []
    for block in plain(as_list(arguments.get("binding"))):
        known = block if isinstance(block, dict) else {"role": block, "members": block}
        condition = next(iter(as_list(known.get("condition"))), None)
        tested = {"expression": condition} if isinstance(condition, str) else condition
        bindings.append({"role": known["role"], "members": as_list(known.get("members")), "condition": tested})
    audited = [
        {"service": block["service"], "auditLogConfigs": list(map(_log_config, as_list(block["audit_log_configs"])))}
        if isinstance(block, dict)
        else block
        for block in plain(as_list(arguments.get("audit_config")))
    ]
    return {"bindings": bindings, "auditConfigs": audited}


def _log_config(block: Any) -> Any:
    if not isinstance(block, dict):
        return block
    return {"logType": block["log_type"], "exemptedMembers": block.get("exempted_members")}


def _decoded(source: Any) -> dict[str, Any]:
    try:
        decoded = json.loads(text(source))
    except ValueError:
        decoded = None
    if isinstance(decoded, dict):
        return decoded
    return {"Statement": [_any_statement(text(source if isinstance(source, Unresolved) else Unresolved()))]}


def _any_statement(gap: str) -> dict[str, Any]:
    return {"Effect": "Allow", "Action": gap}


def _texts(value: Any) -> list[str]:
    # The data source's own spelling of a policy variable, which Terraform would take for an interpolation.
    return [text(item).replace("&{", "${") for item in as_list(value) if item is not None]
