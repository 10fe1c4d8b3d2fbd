"""A real stack (Redis, server and workers), reached as users reach it."""

import http.client
import json
import os
import re
import socket
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("CARTAL_BIN", str(ROOT / "build" / "cartal"))


def wait_for(condition, seconds=60):
    """Polls until `condition()` is true, and returns its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s in vain"
        time.sleep(0.02)
    return value


def assert_no_sanitizer_report(output):
    report = re.search(r"^.*(Sanitizer|runtime error:)", output, re.MULTILINE)
    assert not report, output[report.start() :][:5000]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def message(self):
        return self.json["error"]["message"]


class Stack:
    def __init__(self, home, *args, workers=1, http="127.0.0.1:0", env=None):
        self.home = Path(home)
        self.endpoint = f"ipc://{self.home}/server.sock"
        inherited = {
            k: v for k, v in os.environ.items() if k not in ("CARTAL_SERVER", "CARTAL_TOKEN")
        }
        self.env = {**inherited, "CARTAL_HOME": str(home), "CARTAL_WORKER_NICE": "0", **(env or {})}
        command = [BINARY, "serve", "--workers", str(workers), "--http", http, *map(str, args)]
        with open(self.home / "test.log", "wb") as log:
            self.process = subprocess.Popen(command, env=self.env, stdout=log, stderr=log)
        try:
            self.url = wait_for(self._announced_url)
        except BaseException:
            self.stop()
            raise

    def _announced_url(self):
        assert self.process.poll() is None, self.log()
        return next((e["http"] for e in self.events() if e["event"] == "server_started"), None)

    def stop(self):
        """Returns the server's exit status."""
        self.process.terminate()
        status = self.process.wait(60)
        assert_no_sanitizer_report(self.log())
        return status

    def log(self):
        return (self.home / "test.log").read_text()

    def events(self):
        return [json.loads(line) for line in self.log().split("\n")[:-1] if line.startswith("{")]

    def run(self, *args, **options):
        """Runs a command against this stack, whatever its exit status."""
        command = [BINARY, *map(str, args)]
        options = {"env": self.env, "timeout": 120, **options}
        done = subprocess.run(command, capture_output=True, text=True, **options)
        assert_no_sanitizer_report(done.stderr)
        return done

    @contextmanager
    def background(self, *args):
        """A command that runs until the block ends."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen([BINARY, *map(str, args)], env=self.env, **pipes) as process:
            try:
                yield process
            finally:
                process.terminate()

    def cartal(self, *args, **options):
        """The stdout of a command that must succeed."""
        done = self.run(*args, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, *args, **options):
        output = self.cartal(*args, "--json", **options)
        return [json.loads(line) for line in output.split("\n")[:-1]]

    def request(self, method, path, body=None, token=None, headers=None):
        """One HTTP request. A dict is sent as JSON."""
        headers = {**({"Authorization": f"Bearer {token}"} if token else {}), **(headers or {})}
        connection = http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=120)
        try:
            connection.request(
                method, path, json.dumps(body) if isinstance(body, dict) else body, headers
            )
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def call(self, op, /, token=None, **params):
        """The result of an operation that must succeed."""
        reply = self.request("POST", f"/v1/{op}", params, token)
        assert reply.status == 200, reply.body
        return reply.json

    def metrics(self):
        lines = self.request("GET", "/metrics").body.decode().splitlines()
        return {k: float(v) for k, v in (s.rsplit(" ", 1) for s in lines if not s.startswith("#"))}

    def faults(self):
        """The causes that /healthz names."""
        return [fault["cause"] for fault in self.request("GET", "/healthz").json["faults"]]

    def children(self, word):
        """The ids of the server's own processes that have this word in their command line."""
        pid = self.process.pid
        ids = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return [int(i) for i in ids if word.encode() in Path(f"/proc/{i}/cmdline").read_bytes()]

    def token(self, role, **scope):
        return self.call("token_create", role=role, **scope)["token"]
