"""Holds requests and replies to GitHub's published descriptions, which .ci/install-tools installs."""

import json
import re
from functools import cache, cached_property
from pathlib import Path

import graphql
from jsonschema import Draft4Validator, FormatChecker
from jsonschema.exceptions import best_match

OCTOKIT = Path(__file__).parents[2] / ".tools/npm/node_modules/@octokit"
OPENAPI = OCTOKIT / "openapi/generated/api.github.com.json"
GRAPHQL = OCTOKIT / "graphql-schema/schema.graphql"

ANY_CALL = {401, 403, 404, 429, *range(500, 600)}
# GitHub refuses a long description or an unknown sha, though these operations do not list the status.
UNDOCUMENTED = {
    ("POST", "/repos/{owner}/{repo}/statuses/{sha}", 422): "validation_failed",
    ("GET", "/repos/{owner}/{repo}/commits/{commit_sha}/pulls", 422): "validation_failed",
}


@cache
def published_contract():
    return Contract() if OPENAPI.exists() and GRAPHQL.exists() else None


class Contract:
    """Each description is read on first use, so a test pays only for what it calls."""

    def __init__(self):
        self._validators, self._valid = {}, set()

    @cached_property
    def openapi(self):
        return json.loads(OPENAPI.read_bytes())

    @cached_property
    def graphql_schema(self):
        # Newer validators reject details of the schema itself; queries are still validated in full.
        return graphql.build_schema(GRAPHQL.read_text(encoding="utf-8"), assume_valid=True, no_location=True)

    def check_request(self, request):
        operation = self._operation(request)
        if operation is None:
            yield "no such operation"
            return
        declared = {(p["in"], p["name"]): p for p in map(self._resolve, operation.get("parameters", []))}
        for place, values in (("path", request.params), ("query", request.query)):
            for name, text in values.items():
                if (place, name) not in declared:
                    yield f"unknown {place} parameter {name}"
                    continue
                schema = self._resolve(declared[place, name]["schema"])
                typed = {"integer": r"-?\d+", "boolean": "true|false"}.get(schema.get("type"))
                value = json.loads(text) if typed and re.fullmatch(typed, text) else text
                yield from self._check(f"{place} parameter {name}", schema, value)
        for (place, name), parameter in declared.items():
            if place == "query" and parameter.get("required") and name not in request.query:
                yield f"missing query parameter {name}"
        body = self._resolve(operation.get("requestBody", {}))
        if request.body is not None or body.get("required"):
            yield from self._check_body("request body", body, request.body)

    def check_reply(self, request, reply):
        operation = self._operation(request)
        if operation is None:
            return
        response = operation["responses"].get(str(reply.status))
        if name := UNDOCUMENTED.get((request.method, request.template, reply.status)):
            response = self.openapi["components"]["responses"][name]
        if reply.status in ANY_CALL and "content" not in self._resolve(response or {}):
            yield from self._check("reply body", self.openapi["components"]["schemas"]["basic-error"], reply.body)
        elif response is None:
            yield f"undocumented status {reply.status}"
        else:
            yield from self._check_body("reply body", self._resolve(response), reply.body)

    def check_schema(self, name, value):
        return self._check(name, self.openapi["components"]["schemas"][name], value)

    def _operation(self, request):
        return self.openapi["paths"].get(request.template, {}).get(request.method.lower())

    def _check_body(self, what, described, body):
        if media := described.get("content", {}).get("application/json"):
            # The error schemas leave out fields that every real error has, such as status.
            is_error = what == "reply body" and isinstance(body, dict) and "documentation_url" in body
            yield from self._check(what, media["schema"], body, closed=not is_error)
        elif body is not None:
            yield f"{what}: none is documented"

    def _check(self, what, schema, value, closed=True):
        key = id(schema), closed  # the description lives as long as this object, so ids are not reused
        # The tests send the same few bodies many thousands of times.
        if (seen := (key, repr(value))) in self._valid:
            return
        if key not in self._validators:
            formats = FormatChecker(FormatChecker.checkers.keys() & {"date-time"})
            self._validators[key] = Draft4Validator(self._json_schema(schema, closed), format_checker=formats)
        if error := best_match(self._validators[key].iter_errors(value)):
            yield f"{what} at {error.json_path}: {error.message[:300]}"
        else:
            self._valid.add(seen)

    def _resolve(self, node):
        while "$ref" in node:
            _, section, kind, name = node["$ref"].split("/")
            node = self.openapi[section][kind][name]
        return node

    def _json_schema(self, node, closed):
        """OpenAPI 3.0 as JSON Schema. Closing objects catches a misspelt or invented field."""
        schema = dict(self._resolve(node))
        if "properties" in schema:
            schema["properties"] = {name: self._json_schema(sub, closed) for name, sub in schema["properties"].items()}
            if closed:
                schema.setdefault("additionalProperties", False)
        for keyword in ("items", "additionalProperties", "not"):
            if isinstance(schema.get(keyword), dict):
                schema[keyword] = self._json_schema(schema[keyword], closed)
        for keyword in ("oneOf", "anyOf", "allOf"):
            if keyword in schema:
                # Each part of an allOf knows only its own fields.
                schema[keyword] = [self._json_schema(sub, closed and keyword != "allOf") for sub in schema[keyword]]
        return {"anyOf": [{"type": "null"}, schema]} if schema.get("nullable") else schema
