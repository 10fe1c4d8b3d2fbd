"""Running other programs for the deployment tests."""

import json
import os
import subprocess
from contextlib import contextmanager

from tests.support.stack import BINARY, wait_for

ITEMS = "text,label\na ripe pear,fruit\na sharp saw,tool\none ripe pear,\na ripe saw,\n"


def output(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def succeeds(*command):
    return subprocess.run(list(map(str, command)), capture_output=True).returncode == 0


@contextmanager
def running(*command, env=None):
    process = subprocess.Popen(list(map(str, command)), env={**os.environ, **(env or {})})
    try:
        yield process
    finally:
        process.terminate()
        process.wait(120)


def wait_for_server(home):
    wait_for(lambda: succeeds(BINARY, "projects", "--home", home))


def assert_a_round_runs(home):
    output(BINARY, "import", "p", "-", "--format", "csv", "--home", home, input=ITEMS)
    batch = output(BINARY, "round", "p", "-n", 2, "--json", "--home", home, timeout=120)
    texts = {json.loads(line)["text"] for line in batch.splitlines()}
    assert texts == {"one ripe pear", "a ripe saw"}
