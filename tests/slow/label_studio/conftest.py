"""The real Label Studio, on loopback."""

import http.client
import json
import os
import subprocess

import pytest

from tests.support.stack import free_port, wait_for

KEY = "0123456789abcdef0123456789abcdef01234567"
SETTINGS = {
    # It must call nobody but us.
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    # As docs/label-studio.md says, for a backend on the same machine.
    "ML_BLOCK_LOCAL_IP": "false",
    "SSRF_PROTECTION_ENABLED": "false",
}


class LabelStudio:
    def __init__(self, port):
        self.port = port
        self.url = f"http://127.0.0.1:{port}"
        self.key = KEY

    def __call__(self, method, path, body=None):
        """The result of a call to its API that must succeed."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=900)
        headers = {"Authorization": f"Token {KEY}", "Content-Type": "application/json"}
        connection.request(method, path, None if body is None else json.dumps(body), headers)
        response = connection.getresponse()
        text = response.read()
        connection.close()
        assert response.status < 300, text
        return json.loads(text or "null")

    def is_up(self):
        try:
            return self("GET", "/health/")
        except ConnectionError:
            return False

    def tasks(self, project):
        tasks = self("GET", f"/api/tasks/?project={project}&fields=all&page_size=1000")["tasks"]
        return sorted(tasks, key=lambda task: task["id"])


@pytest.fixture(scope="session")
def studio(tmp_path_factory):
    folder = tmp_path_factory.mktemp("label-studio")
    server = LabelStudio(free_port())
    command = [
        os.environ["LABEL_STUDIO_BIN"],
        *f"start --no-browser --internal-host 127.0.0.1 --port {server.port}".split(),
        *f"--username test@example.com --password for-a-test --user-token {KEY}".split(),
        *["--enable-legacy-api-token", "--data-dir", folder],
    ]
    env = {"HOME": str(folder), "PATH": os.environ["PATH"], **SETTINGS}
    with (
        open(folder / "log", "wb") as log,
        subprocess.Popen(command, env=env, cwd=folder, stdout=log, stderr=log) as process,
    ):
        try:
            wait_for(lambda: process.poll() is not None or server.is_up(), seconds=600)
            assert process.poll() is None, (folder / "log").read_text()
            yield server
        finally:
            process.terminate()
