"""Redis servers that a test starts itself, in a folder of their own and on loopback."""

import subprocess
from contextlib import contextmanager

from tests.support.stack import ROOT, wait_for


def redis_cli(folder, *words):
    command = ["redis-cli", "-s", folder / "redis.sock", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


@contextmanager
def running_redis(folder, *options, settings=None):
    """With deploy/redis.conf, or `settings` in its place. It listens on redis.sock at least."""
    folder.mkdir(exist_ok=True)
    (folder / "redis.conf").write_text(settings or (ROOT / "deploy/redis.conf").read_text())
    command = ["redis-server", "redis.conf", "--port", "0", "--bind", "127.0.0.1"]
    command += ["--unixsocket", "redis.sock", *map(str, options)]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        try:
            wait_for(lambda: redis_cli(folder, "PING"))
            yield process
        finally:
            process.kill()
