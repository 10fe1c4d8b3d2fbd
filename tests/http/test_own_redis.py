"""The ways to an operator's own Redis that docs/durability.md describes."""

import re
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from tests.support.stack import BINARY, ROOT, free_port, wait_for
from tests.support.stack_redis import redis_cli, running_redis

ITEMS = [
    {"id": str(i), "text": f"text {i}", "label": "ab"[i % 2] if i < 8 else None} for i in range(30)
]


def refusal(tmp_path, url):
    command = [BINARY, "serve", "--home", tmp_path / "home", "--redis", url]
    return subprocess.run(command, capture_output=True, text=True, timeout=60).stderr


def test_the_documented_user_may_do_all_that_a_project_needs(start_stack, tmp_path):
    (rule,) = re.findall("ACL SETUSER (.*)", (ROOT / "docs/durability.md").read_text())
    port = free_port()
    with running_redis(tmp_path, "--port", port):
        assert redis_cli(tmp_path, "ACL", "SETUSER", *rule.split()) == "OK"
        stack = start_stack("--redis", f"redis://cartal:PASSWORD@127.0.0.1:{port}")
        stack.call("import", project="p", items=ITEMS)
        stack.cartal("round", "p", "-n", 3)
        token = stack.token("annotator", project="p", annotator="ana")
        (item,) = stack.call("next", token)["items"]
        stack.call("label", token, labels=[{"id": item["id"], "label": "a"}])
        stack.cartal("backup", "p", "-o", tmp_path / "p.cartal")
        stack.call("project_delete", project="p")
        assert stack.json("restore", tmp_path / "p.cartal")[0]["labeled"] == 9
        assert redis_cli(tmp_path, "ACL", "LOG") == ""


def test_a_sentinel_may_have_a_password_of_its_own(start_stack, tmp_path):
    master, sentinel = free_port(), free_port()
    settings = f"requirepass s@cret\nsentinel monitor main 127.0.0.1 {master} 1\n"
    settings += "sentinel auth-pass main masters\n"
    url = f"redis+sentinel://:masters@127.0.0.1:{sentinel}/main"
    with (
        running_redis(tmp_path / "master", "--port", master, "--requirepass", "masters"),
        running_redis(tmp_path / "sentinel", "--port", sentinel, "--sentinel", settings=settings),
    ):
        assert "?sentinel_auth=" in refusal(tmp_path, url)
        stack = start_stack("--redis", f"{url}?sentinel_auth=s%40cret", workers=0)
        assert stack.call("import", project="p", items=ITEMS)["added"] == 30
        assert "cret" not in stack.log()


@contextmanager
def tunnel(folder, redis_port, host):
    """deploy/stunnel.conf, filled in as its comments say. Gives its port and log."""
    port, settings = free_port(), (ROOT / "deploy/stunnel.conf").read_text()
    for old, new in {
        "127.0.0.1:6380": f"127.0.0.1:{port}",
        "redis.example.com:6379": f"127.0.0.1:{redis_port}",
        "redis.example.com": host,
        "/etc/ssl/certs/ca-certificates.crt": folder / "redis-client.pem",
        "/etc/cartal": folder,
        "#cert": "cert",
        "#key": "key",
    }.items():
        settings = settings.replace(old, str(new))
    (folder / "stunnel.conf").write_text(settings)
    log = folder / f"{host}.log"
    with (
        open(log, "w") as out,
        subprocess.Popen(["stunnel", folder / "stunnel.conf"], stderr=out) as run,
    ):
        try:
            wait_for(lambda: "Configuration successful" in log.read_text())
            yield port, log
        finally:
            run.kill()


@pytest.mark.skipif(not shutil.which("stunnel"), reason="needs stunnel")
def test_a_redis_that_demands_tls_is_reached_through_the_tunnel(start_stack, tmp_path):
    pem, key, port = tmp_path / "redis-client.pem", tmp_path / "redis-client.key", free_port()
    request = "openssl req -x509 -newkey ed25519 -nodes -days 1 -subj /CN=redis.test"
    subprocess.run([*request.split(), "-out", pem, "-keyout", key], check=True, capture_output=True)
    tls = ["--tls-cert-file", pem, "--tls-key-file", key, "--tls-ca-cert-file", pem]
    assert "stunnel" in refusal(tmp_path, f"rediss://127.0.0.1:{port}")
    with running_redis(tmp_path, "--tls-port", port, *tls):
        with tunnel(tmp_path, port, "redis.test") as (entrance, _):
            stack = start_stack("--redis", f"redis://127.0.0.1:{entrance}", workers=0)
            assert stack.call("import", project="p", items=ITEMS)["added"] == 30
        with tunnel(tmp_path, port, "other.test") as (entrance, log):
            ping = ["redis-cli", "-h", "127.0.0.1", "-p", str(entrance), "PING"]
            wait_for(
                lambda: (
                    "PONG" in subprocess.run(ping, capture_output=True, text=True).stdout
                    or "Rejected by CERT" in log.read_text()
                )
            )
            assert "Rejected by CERT" in log.read_text()
