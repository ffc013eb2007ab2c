"""Changes by hand on a real Kubernetes API server, planned by real Terraform. All traffic stays on loopback."""

import json
import socket
import subprocess
import time
from contextlib import ExitStack

import pytest
import requests
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.lab import NOWHERE, START_SECONDS, TOOLS, Stack
from tests.support.plans import CASES

pytestmark = pytest.mark.tools

TOKEN = "testing"
NAMESPACE = "/api/v1/namespaces/shop"
DEPLOYMENT = "/apis/apps/v1/namespaces/shop/deployments/web"
ROLE = "/apis/rbac.authorization.k8s.io/v1/namespaces/shop/roles/reader"


def free_ports(count):
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [one.getsockname()[1] for one in sockets]


class Cluster:
    """A control plane with no nodes and no controllers."""

    def __init__(self, folder, running):
        client, peer, port = free_ports(3)
        self.url, self.certificate = f"https://127.0.0.1:{port}", folder / "apiserver.crt"
        self._folder, self._running = folder, running
        key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
        form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        (folder / "accounts.key").write_bytes(key.private_bytes(*form))
        (folder / "tokens.csv").write_text(f"{TOKEN},admin,admin,system:masters\n")
        store, peers = f"http://127.0.0.1:{client}", f"http://127.0.0.1:{peer}"
        self._start(
            "etcd",
            data_dir=folder / "etcd",
            listen_client_urls=store,
            advertise_client_urls=store,
            listen_peer_urls=peers,
            initial_advertise_peer_urls=peers,
            initial_cluster=f"default={peers}",
        )
        self._start(
            "kube-apiserver",
            etcd_servers=store,
            bind_address="127.0.0.1",
            advertise_address="127.0.0.1",
            secure_port=port,
            cert_dir=folder,
            token_auth_file=folder / "tokens.csv",
            allow_privileged="true",
            authorization_mode="RBAC",
            endpoint_reconciler_type="none",
            service_cluster_ip_range="10.0.0.0/24",
            service_account_issuer=self.url,
            service_account_key_file=folder / "accounts.key",
            service_account_signing_key_file=folder / "accounts.key",
        )
        self._wait()

    def _start(self, program, **flags):
        arguments = [f"--{name.replace('_', '-')}={value}" for name, value in flags.items()]
        log = self._running.enter_context((self._folder / f"{program}.log").open("wb"))
        process = subprocess.Popen([TOOLS / "bin" / program, *arguments], env={}, stdout=log, stderr=log)
        self._running.enter_context(process)
        self._running.callback(process.kill)

    def _wait(self):
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline:
            try:
                return self.call("GET", "/readyz")
            except OSError:
                time.sleep(0.2)
        pytest.fail((self._folder / "kube-apiserver.log").read_text()[-2000:])

    def call(self, method, path, body=None):
        headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/strategic-merge-patch+json"}
        with requests.Session() as session:
            session.trust_env = False
            options = {"headers": headers, "verify": str(self.certificate), "timeout": 10}
            reply = session.request(method, self.url + path, data=body and json.dumps(body), **options)
        if not reply.ok:
            raise OSError(reply.text)


@pytest.fixture
def cluster(tmp_path):
    (tmp_path / "cluster").mkdir()
    with ExitStack() as running:
        yield Cluster(tmp_path / "cluster", running)


def test_drift_on_a_real_api_server(here, cluster):
    stack = Stack(here.root, "terraform", NOWHERE)
    settings = f'host = "{cluster.url}"\n token = "{TOKEN}"\n cluster_ca_certificate = file("{cluster.certificate}")'
    stack.write("providers.tf", f'provider "kubernetes" {{\n {settings}\n}}\n')
    stack.write("main.tf", (CASES / "k8s-untouched/main.tf").read_text().partition('resource "vault_')[0])
    stack.apply()

    def template(**parts):
        return {"spec": {"template": parts}}

    stamp = {"kubectl.kubernetes.io/restartedAt": "2026-01-05T10:00:00Z"}
    cluster.call("PATCH", DEPLOYMENT, template(metadata={"annotations": stamp}))
    restarted = here.check(None, str(stack.plan()))
    assert (restarted.findings, restarted.exit) == ([], 0)

    privileged = {"name": "web", "securityContext": {"privileged": True, "allowPrivilegeEscalation": True}}
    cluster.call("PATCH", DEPLOYMENT, template(spec={"containers": [privileged]}))
    cluster.call("PATCH", NAMESPACE, {"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "privileged"}}})
    cluster.call(
        "PATCH", ROLE, {"rules": [{"apiGroups": [""], "resources": ["pods", "secrets"], "verbs": ["get", "list"]}]}
    )
    cluster.call("PATCH", f"{NAMESPACE}/services/web", {"spec": {"type": "NodePort"}})
    cluster.call("DELETE", "/apis/networking.k8s.io/v1/namespaces/shop/networkpolicies/closed")
    result = here.check(None, str(stack.plan()))
    assert {one["address"]: (one["kind"], one["severity"], one["effect"]) for one in result.findings} == {
        "kubernetes_deployment_v1.web": ("drift", "critical", "reverts"),
        "kubernetes_namespace_v1.shop": ("drift", "high", "reverts"),
        "kubernetes_role_v1.reader": ("drift", "high", "reverts"),
        "kubernetes_service_v1.web": ("drift", "high", "reverts"),
        "kubernetes_network_policy_v1.closed": ("orphaned", "high", "recreates"),
    }
    assert result.exit == 3
