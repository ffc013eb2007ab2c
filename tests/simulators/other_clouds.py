"""Azure's and Google's sign-in and audit log APIs on loopback, with small pages, throttling and denial."""

import json
import re
import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from urllib.parse import parse_qsl, urlencode, urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.simulators.cloudtrail import SkippingClock
from tests.simulators.relay import Answer, Relay

TOKEN = "CANARY-access-token"
_PAGE = 2
_KEY = rsa.generate_private_key(65537, 2048)
_PEM = _KEY.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())


def reply(body, status=200, **headers):
    return Answer(status, {"Content-Type": "application/json", **headers}, json.dumps(body).encode())


class _Cloud(Relay):
    """`refusals` holds the answers to the next calls of the API, and `always` the answer to all the rest."""

    def __init__(self):
        self.records, self.refusals, self.always, self.signs_in = [], [], None, True
        self.clock, self.times = SkippingClock(), []
        super().__init__()

    def answer(self, call):
        url = urlsplit(call.path)
        if url.path.endswith("/token"):
            assert "assertion" in call.body.decode()
            token = {"access_token": TOKEN, "expires_in": 3600, "token_type": "Bearer"}
            return reply(token) if self.signs_in else reply({"error": "invalid_grant", "error_description": TOKEN}, 400)
        assert call.headers["Authorization"] == f"Bearer {TOKEN}"
        self.times.append(self.clock.monotonic())
        refusal = self.refusals.pop(0) if self.refusals else self.always
        return refusal or self.page(url.path, dict(parse_qsl(url.query)), json.loads(call.body or "{}"))


class Azure(_Cloud):
    """It speaks TLS, because azure-identity signs in over nothing else."""

    def __init__(self, folder):
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        (folder / "server.pem").write_bytes(_PEM + _certificate())
        (folder / "federated-token").write_text("dummy")
        self._tls.load_cert_chain(folder / "server.pem")
        super().__init__()
        self.url, self.changes = self.url.replace("http:", "https:"), []
        self.environment = {
            # This leaves out every other kind of credential, and with them the metadata service.
            "AZURE_TOKEN_CREDENTIALS": "WorkloadIdentityCredential",
            "AZURE_AUTHORITY_HOST": self.url,
            "AZURE_TENANT_ID": "tenant",
            "AZURE_CLIENT_ID": "client",
            "AZURE_FEDERATED_TOKEN_FILE": str(folder / "federated-token"),
            "REQUESTS_CA_BUNDLE": str(folder / "server.pem"),
            "GATE_AZURE_ENDPOINT": self.url,
        }

    def get_request(self):
        connection, address = super().get_request()
        return self._tls.wrap_socket(connection, server_side=True, do_handshake_on_connect=False), address

    def handle_error(self, request, client_address):
        """The connection that stops the server makes no handshake."""

    def page(self, path, query, body):
        if path == "/providers/Microsoft.ResourceGraph/resources":
            assert body["query"].startswith("resourcechanges |")
            start = int(body["options"].get("$skipToken", 0))
            more = {"$skipToken": str(start + _PAGE)} if self.changes[start + _PAGE :] else {}
            return reply({"data": self.changes[start : start + _PAGE], "resultTruncated": "false", **more})
        subscription = re.fullmatch(
            r"(/subscriptions/.+)/providers/Microsoft.Insights/eventtypes/management/values", path
        )[1]
        allowed = r"eventTimestamp ge '([^']+)' and eventTimestamp le '([^']+)'(?: and resourceGroupName eq '([^']+)')?"
        first, last, group = re.fullmatch(allowed, query["$filter"]).groups()
        if datetime.fromisoformat(last) - datetime.fromisoformat(first) > timedelta(days=90):
            return reply({"code": "BadRequest"}, 400)
        scope = f"{subscription}/resourcegroups/{group}/" if group else subscription
        found = [
            each
            for each in self.records
            if each["resourceId"].lower().startswith(scope) and first <= each["eventTimestamp"] <= last
        ]
        found.sort(key=lambda each: each["eventTimestamp"], reverse=True)
        start = int(query.get("$skipToken", 0))
        link = f"{self.url}{path}?{urlencode(query | {'$skipToken': start + _PAGE})}"
        return reply({"value": found[start : start + _PAGE]} | ({"nextLink": link} if found[start + _PAGE :] else {}))


class Google(_Cloud):
    def __init__(self, folder):
        super().__init__()
        account = {"type": "service_account", "project_id": "acme", "client_email": "gate@example.com"}
        (folder / "key.json").write_text(
            json.dumps(account | {"private_key": _PEM.decode(), "token_uri": f"{self.url}/token"})
        )
        self.environment = {
            "GOOGLE_APPLICATION_CREDENTIALS": str(folder / "key.json"),
            "NO_GCE_CHECK": "true",
            "GATE_GOOGLE_ENDPOINT": self.url,
        }

    def page(self, path, query, body):
        assert path == "/v2/entries:list"
        assert body["pageSize"] <= 1000
        assert len(body["filter"]) <= 20_000
        if "pageToken" not in body:
            # A search that has found nothing yet answers with only a token.
            return reply({"nextPageToken": "0"})
        log, first = re.match(r'logName="([^"]+)" AND timestamp>="([^"]+)"', body["filter"]).groups()
        assert [log.partition("/logs/")[0]] == body["resourceNames"]
        names = re.findall(r'resourceName:"([^"]+)"', body["filter"])
        found = [
            each
            for each in sorted(self.records, key=lambda each: each["timestamp"], reverse=True)
            if each["logName"] == log
            and each["timestamp"] >= first
            and any(name in each["protoPayload"]["resourceName"] for name in names)
        ]
        start = int(body["pageToken"])
        more = {"nextPageToken": str(start + _PAGE)} if found[start + _PAGE :] else {}
        return reply({"entries": found[start : start + _PAGE], **more} if found else {})


def _certificate():
    name, now = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "loopback")]), datetime.now(UTC)
    builder = x509.CertificateBuilder(
        name, name, _KEY.public_key(), 1, now - timedelta(days=1), now + timedelta(days=1)
    )
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False)
    return builder.sign(_KEY, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)
