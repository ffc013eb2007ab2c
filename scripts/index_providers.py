"""Writes gate/catalog/index from the providers that .ci/install-tools installs. Run it with `make provider-index`."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import msgspec

from gate.catalog.indexing import ResourceSchema, indexed
from gate.catalog.schemas import index_text

ROOT = Path(__file__).resolve().parent.parent
MIRROR = ROOT / ".tools" / "plugins"


def installed_versions() -> dict[str, str]:
    return {folder.parent.name: folder.name for folder in sorted(MIRROR.glob("registry.terraform.io/hashicorp/*/*"))}


def resource_schemas() -> dict[str, dict]:
    """Each installed provider's resource types, as Terraform prints them. Nothing is downloaded."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "main.tf.json").write_text(json.dumps({"provider": {name: {} for name in installed_versions()}}))
        settings = Path(folder, "terraformrc")
        settings.write_text(
            f"provider_installation {{\n filesystem_mirror {{ path = {json.dumps(str(MIRROR))} }}\n}}\n"
        )
        environment = {
            "PATH": os.defpath,
            "HOME": folder,
            "TF_CLI_CONFIG_FILE": str(settings),
            "CHECKPOINT_DISABLE": "1",
        }
        for arguments in (["init", "-input=false"], ["providers", "schema", "-json"]):
            command = [ROOT / ".tools" / "bin" / "terraform", *arguments]
            printed = subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE, check=True).stdout
    providers = json.loads(printed)["provider_schemas"]
    return {source.rpartition("/")[2]: one.get("resource_schemas", {}) for source, one in providers.items()}


def index_files(providers: dict[str, dict]) -> dict[str, bytes]:
    versions = installed_versions()
    return {
        f"{name}.tsv": index_text(
            versions[name], ((type, indexed(msgspec.convert(schema, ResourceSchema))) for type, schema in types.items())
        )
        for name, types in providers.items()
        if types
    }


if __name__ == "__main__":
    for name, text in index_files(resource_schemas()).items():
        (ROOT / "gate" / "catalog" / "index" / name).write_bytes(text)
