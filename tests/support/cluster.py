"""A real Kubernetes API server on loopback, with no nodes or controllers, and the real provider."""

import json
import secrets
import socket
import subprocess
import time
from contextlib import ExitStack, suppress

import requests

from .tools import conda, go_build


def kubernetes_provider():
    """The folder that holds the provider's plugin, built from tests/tools/kubernetes."""
    version = "github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/version.Version=4.34.2"
    return go_build("kubernetes", "pulumi-resource-kubernetes", ".", version).parent


def free_ports(count):
    with ExitStack() as held:
        listeners = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in listeners]


class Cluster:
    def __init__(self, folder):
        self._folder = folder
        self.kubeconfig = folder / "kubeconfig"

    def __enter__(self):
        packages = ["kubernetes-server=1.34", "etcd=3.4"]
        programs = conda("kubernetes-1.34", packages, "https://conda-forge.org/download/")
        client, peer, port = free_ports(3)
        store, peers = f"http://127.0.0.1:{client}", f"http://127.0.0.1:{peer}"
        self._url = f"https://127.0.0.1:{port}"
        folder, token = self._folder, secrets.token_hex()
        key, authority = folder / "accounts.key", folder / "apiserver.crt"
        subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
        (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")

        with ExitStack() as running:
            etcd = {
                "data-dir": folder / "etcd",
                "listen-client-urls": store,
                "advertise-client-urls": store,
                "listen-peer-urls": peers,
                "initial-advertise-peer-urls": peers,
                "initial-cluster": f"default={peers}",
            }
            self._start(running, programs / "etcd", etcd)
            apiserver = {
                "etcd-servers": store,
                "bind-address": "127.0.0.1",
                "advertise-address": "127.0.0.1",
                "secure-port": port,
                "cert-dir": folder,
                "endpoint-reconciler-type": "none",
                "authorization-mode": "AlwaysAllow",
                # Without a controller manager, nothing would end a foreground deletion.
                "enable-garbage-collector": "false",
                "token-auth-file": folder / "tokens.csv",
                "service-account-issuer": self._url,
                "service-account-key-file": key,
                "service-account-signing-key-file": key,
                "service-cluster-ip-range": "10.0.0.0/24",
            }
            self._start(running, programs / "kube-apiserver", apiserver)

            self._session = running.enter_context(requests.Session())
            self._session.trust_env, self._session.verify = False, str(authority)
            self._session.headers["Authorization"] = f"Bearer {token}"
            self._write_kubeconfig(authority, token)
            self._wait_until_ready()
            self._running = running.pop_all()
        return self

    def __exit__(self, *_):
        self._running.close()

    def _start(self, running, program, flags):
        log = running.enter_context((self._folder / f"{program.name}.log").open("w"))
        argv = [program, *(f"--{name}={value}" for name, value in flags.items())]
        process = running.enter_context(subprocess.Popen(argv, stdout=log, stderr=log))
        running.callback(process.kill)

    def _write_kubeconfig(self, authority, token):
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [
                {"name": "test", "cluster": {"server": self._url, "certificate-authority": str(authority)}}
            ],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        self.kubeconfig.write_text(json.dumps(config))

    def _wait_until_ready(self):
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline:
            with suppress(OSError):
                if self._session.get(f"{self._url}/readyz", timeout=5).ok and self.get(
                    "api/v1/namespaces/default"
                ):
                    return
            time.sleep(0.25)
        raise RuntimeError(f"the API server did not become ready: see the logs in {self._folder}")

    def get(self, path):
        """The live object, or None."""
        response = self._session.get(f"{self._url}/{path}", timeout=30)
        if response.status_code == 404:
            return None
        response.raise_for_status()
        return response.json()

    def patch(self, path, change, manager):
        """Changes an object from outside, as the field manager `manager`."""
        self._session.patch(
            f"{self._url}/{path}",
            params={"fieldManager": manager},
            data=json.dumps(change),
            headers={"Content-Type": "application/merge-patch+json"},
            timeout=30,
        ).raise_for_status()
