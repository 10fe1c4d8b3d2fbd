"""The Compose file and the Kubernetes manifests: checked by their own tools, and then their
containers' commands run as plain processes on loopback."""

import json
import os

import pytest

from tests.slow.deploy.programs import (
    assert_a_round_runs,
    output,
    running,
    succeeds,
    wait_for_server,
)
from tests.support.stack import BINARY, ROOT, free_port, wait_for


def localized(words, replacements):
    for old, new in replacements.items():
        words = [word.replace(old, str(new)) for word in words]
    return words


def test_compose_runs_a_round(tmp_path):
    config = output(
        "docker-compose", "-f", ROOT / "deploy/docker/compose.yaml", "config", "--format=json"
    )
    services = json.loads(config)["services"]
    here = {"/run/cartal": tmp_path, "0.0.0.0:8080": "127.0.0.1:0"}
    env = {"CARTAL_HOME": str(tmp_path / "home"), "XDG_CACHE_HOME": str(tmp_path)}
    with (
        running(BINARY, *localized(services["server"]["command"], here), env=env),
        running(BINARY, *localized(services["worker"]["command"], here), env=env),
    ):
        wait_for_server(tmp_path / "home")
        assert_a_round_runs(tmp_path / "home")


@pytest.fixture
def kubectl(tmp_path):
    """The command that reaches a real API server, which has no nodes."""
    store, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    port, key, tokens = free_port(), tmp_path / "accounts.key", tmp_path / "tokens.csv"
    output("openssl", "genrsa", "-out", key)
    tokens.write_text("secret,admin,1,system:masters\n")
    command = [
        "kubectl",
        f"--kubeconfig={os.devnull}",
        f"--cache-dir={tmp_path}/cache",
        "--token=secret",
        f"--server=https://127.0.0.1:{port}",
        f"--certificate-authority={tmp_path}/apiserver.crt",
    ]
    with (
        running(
            "etcd",
            f"--data-dir={tmp_path}/etcd",
            f"--listen-client-urls={store}",
            f"--advertise-client-urls={store}",
            f"--listen-peer-urls={peer}",
        ),
        running(
            "kube-apiserver",
            f"--etcd-servers={store}",
            f"--cert-dir={tmp_path}",
            "--bind-address=127.0.0.1",
            f"--secure-port={port}",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            f"--token-auth-file={tokens}",
            f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}",
            "--service-account-issuer=test",
            "--service-cluster-ip-range=10.0.0.0/24",
        ),
    ):
        wait_for(lambda: succeeds(*command, "get", "--raw=/readyz"), 300)
        yield command


def test_kubernetes_accepts_the_manifests_and_their_commands_run_a_round(kubectl, tmp_path):
    # A pod that breaks the namespace's security standard is a warning.
    output(
        *kubectl,
        "apply",
        "--validate=strict",
        "--warnings-as-errors",
        "-k",
        ROOT / "deploy/kubernetes",
    )
    stored = json.loads(output(*kubectl, "-n", "cartal", "get", "deploy,sts", "-o", "json"))[
        "items"
    ]
    pods = {i["metadata"]["name"]: i["spec"]["template"]["spec"]["containers"][0] for i in stored}

    home, zeromq = tmp_path / "home", f"127.0.0.1:{free_port()}"
    here = {
        "/etc/cartal": tmp_path,
        "/data": tmp_path,
        "/usr/share/cartal": ROOT / "deploy",
        "$(PASSWORD)": "secret",
        "@redis": "@127.0.0.1",
        "6379": free_port(),
        "0.0.0.0:8080": "127.0.0.1:0",
        "0.0.0.0:7733": zeromq,
        "server:7733": zeromq,
    }
    for name in ("server.key", "worker.key"):
        output(BINARY, "keygen", tmp_path / name)
    (url,) = localized([e["value"] for e in pods["server"]["env"] if "value" in e], here)
    env = {"CARTAL_HOME": str(home), "CARTAL_REDIS": url, "XDG_CACHE_HOME": str(tmp_path)}
    redis = localized(pods["redis"]["command"] + pods["redis"]["args"], here)
    with (
        running(*redis, "--bind", "127.0.0.1"),
        running(BINARY, *localized(pods["server"]["args"], here), env=env),
    ):
        wait_for_server(home)
        token = output(BINARY, "token", "create", "--role=worker", "--home", home).strip()
        with running(
            BINARY, *localized(pods["worker"]["args"], here), env={**env, "CARTAL_TOKEN": token}
        ):
            assert_a_round_runs(home)
