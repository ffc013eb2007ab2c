"""Names a file that is not a plan. It may hold secrets, so none of it is quoted."""

import re

import msgspec

HOW_TO_PLAN = (
    "run `terraform plan -out=tfplan`, then `terraform show -json tfplan > plan.json` (or the same with tofu)."
)

_PLAN_AS_TEXT = re.compile(rb"(?:Terraform|OpenTofu) (?:will perform|used the selected)|Refreshing state|No changes")
_COMPRESSED = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")
_ERROR_KEY = re.compile(r"errors?(_?(code|message|description))?|message|detail|fault", re.IGNORECASE)
_STATUS_KEY = re.compile(r"(http_?)?status(_?code)?|code", re.IGNORECASE)
_MOST_KEYS_OF_AN_ERROR = 8
_SHOW = "Run `terraform show -json tfplan > plan.json` on the saved plan (or the same with tofu)."
_INSTEAD = f"Instead, {HOW_TO_PLAN}"
_STREAM = f"it is the log that `plan -json` streams, which holds no values. {_INSTEAD}"

# The first key that the file has names it.
_BY_KEY = {
    "@level": _STREAM,
    "plan_format_version": (
        "it is an HCP Terraform redacted plan, which lacks the state and the configuration. Download the plan's "
        "`json-output`, or run `terraform show -json tfplan > plan.json` with a token that may read it."
    ),
    "remote_plan_format": f"it is a bookmark for a plan saved in HCP Terraform, not the plan. {_SHOW}",
    "encrypted_data": "it is an encrypted plan or state. Run `tofu show -json tfplan > plan.json` with its key.",
    "lineage": f"it is a state file, not a plan. {_INSTEAD}",
    "values": f"it is the state, which `show -json` prints when given no plan file. {_INSTEAD}",
    "provider_schemas": f"it is a provider schema, not a plan. {_INSTEAD}",
    "root_module": f"it is a configuration, as from `show -json -config`, not a plan. {_INSTEAD}",
    "findings": f"it is a report, not a plan. {_INSTEAD}",
    "resource_changes": f"it is only part of a plan: `format_version` or `planned_values` is missing. {_SHOW}",
}


def is_saved_plan(start: bytes) -> bool:
    """Says whether a file starts like the archive that `plan -out` writes, whose first entry is named tfplan."""
    return start.startswith(b"PK\x03\x04") and b"tfplan" in start


def is_error_reply(document: object) -> bool:
    """Says whether a JSON document is what a server sends in place of a download: a short error, or its status."""
    if not isinstance(document, dict) or len(document) > _MOST_KEYS_OF_AN_ERROR:
        return False
    return any(
        (value and _ERROR_KEY.fullmatch(key)) or (_STATUS_KEY.fullmatch(key) and re.fullmatch(r"[45]\d\d", str(value)))
        for key, value in document.items()
    )


def describe_wrong_input(data: bytes, error: Exception) -> str:
    """Says what a file is, given that it did not decode as a plan, and how to get the plan."""
    start = data[:4096].lstrip()
    if not start:
        return f"it is empty, as when `show` fails behind a redirect. {_SHOW}"
    if start.startswith(b"PK\x03\x04"):
        return f"it is a binary plan (a zip archive). {_SHOW}"
    if start.startswith(_COMPRESSED):
        return "it is compressed. Unpack it first."
    if re.search(rb'^\{"@level"', start, re.MULTILINE):
        return _STREAM
    if _PLAN_AS_TEXT.search(start) and not start.startswith(b"{"):
        return f"it is a plan as text for people, not JSON. {_INSTEAD}"
    if isinstance(error, UnicodeError):
        return f"it is cut off, or is not UTF-8 or UTF-16 text. {_SHOW}"
    try:
        keys = msgspec.json.decode(data, type=dict[str, msgspec.Raw]).keys()
    except msgspec.ValidationError:
        return f"it is not a JSON object, so it is not a plan. {_INSTEAD}"
    except msgspec.DecodeError as malformed:
        if "truncated" in str(malformed):
            return f"it is cut off in the middle of the JSON. {_SHOW}"
        if "trailing characters" in str(malformed):
            return f"it holds more than one JSON document, or text after the plan. Give each plan its own file. {_SHOW}"
        return f"it is not valid JSON, so it is not a plan. {_INSTEAD}"
    if keys >= {"format_version", "planned_values"}:
        # msgspec's message holds types and a path in which map keys are elided.
        return f"it is not in the shape of a plan ({error}). {_SHOW}"
    if keys == {"format_version"}:
        return f"it is an empty state, which `show -json` prints when given no plan file. {_INSTEAD}"
    return next((said for key, said in _BY_KEY.items() if key in keys), f"it is JSON, but not a plan. {_INSTEAD}")
