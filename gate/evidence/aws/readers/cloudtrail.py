"""Reads the live controls of CloudTrail trails."""

from gate.evidence.aws.readers.interface import Client, Reader, unless, within
from gate.model.plan import Values


def _trail(client: Client, values: Values) -> Values | None:
    # Only the ARN finds an organization's trail from a delegated account.
    cloudtrail, arn = client("cloudtrail"), values["arn"]
    if (answer := unless({"TrailNotFoundException"}, cloudtrail.get_trail, Name=arn)) is None:
        return None
    trail = answer["Trail"]
    live = {
        "enable_logging": cloudtrail.get_trail_status(Name=arn)["IsLogging"],
        "enable_log_file_validation": trail.get("LogFileValidationEnabled", False),
        "is_multi_region_trail": trail.get("IsMultiRegionTrail", False),
        "include_global_service_events": trail.get("IncludeGlobalServiceEvents", False),
        "kms_key_id": trail.get("KmsKeyId", ""),
    }
    return within(values, live)


TRAIL = Reader(_trail, ("cloudtrail:GetTrail", "cloudtrail:GetTrailStatus"))
