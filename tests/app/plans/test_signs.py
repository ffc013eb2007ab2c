"""`gate init`, the list of affected stacks and the search for missing plans read the same signs."""

import json

import pytest

from gate.app.plans.signs import has_backend, has_provider, is_sample

BACKEND = 'terraform {\n  backend "s3" {}\n}\n'


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (BACKEND, True),
        (BACKEND.replace("\n", "\r\n"), True),
        ('terraform { backend "s3" {} }', True),
        ("terraform {\n  required_providers {\n    a = {}\n  }\n  backend s3 {}\n}", True),
        ('terraform {\n  /* shared */ cloud {\n    organization = "}"\n  }\n}', True),
        ('locals {\n  a = "${join("", ["{"])}"\n}\n' + BACKEND, True),
        ('locals {\n  a = "unfinished\n}\n' + BACKEND, True),
        ("locals {\n" + BACKEND, True),
        ("}\n" + BACKEND, True),
        (f"/*\n{BACKEND}*/\n", False),
        ('terraform {\n  # backend "s3" {}\n}', False),
        (f'resource "local_file" "a" {{\n  content = <<-EOF\n{BACKEND}  EOF\n}}\n', False),
        ('resource "acme_site" "a" {\n  cloud {\n  }\n}\n', False),
        ('locals {\n  a = jsonencode({ "backend": { "port": 80 } })\n}\n', False),
        ("locals {\n  terraform = {\n    cloud = {}\n  }\n}\n", False),
    ],
)
def test_a_backend(text, expected):
    assert has_backend("main.tf", text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (json.dumps({"terraform": {"backend": {"s3": {}}}}), True),
        (json.dumps([{"terraform": [{"cloud": {}}]}]), True),
        ('{"terraform": {"backend": {', True),
        (json.dumps({"resource": {"google_compute_backend_service": {"a": {"backend": [{}]}}}}), False),
    ],
)
def test_a_backend_in_json(text, expected):
    assert has_backend("main.tf.json", text) == expected


@pytest.mark.parametrize(
    ("file", "text", "expected"),
    [
        ("a.tf", "provider aws {}", True),
        ("a.tf", 'locals {\nprovider "aws" {}', True),
        ("a.tf", '/*\nprovider "aws" {}\n*/', False),
        ("a.tf", 'resource "a" "b" {\n  provider = aws.eu\n}', False),
        ("a.tf.json", '{"provider": {"aws": {}}}', True),
        ("a.tf.json", '{"locals": {"provider": {}}}', False),
    ],
)
def test_a_provider(file, text, expected):
    assert has_provider(file, text) == expected


@pytest.mark.parametrize(
    ("path", "folder", "expected"),
    [
        ("app/prod.Example.tfvars", "app", True),
        ("app/examples/prod.tfvars", "app", True),
        ("sample.tfvars", ".", True),
        ("app/district.tfvars", "app", False),
        ("app/dist2.tfvars", "app", False),
        ("launch-template/prod.tfvars", "launch-template", False),
        ("launch-template/template.tfvars", "launch-template", True),
        ("config/launch-template/prod.tfvars", "stacks/launch-template", False),
        ("config/template.tfvars", "stacks/launch-template", True),
    ],
)
def test_a_sample(path, folder, expected):
    assert is_sample(path, folder) == expected
