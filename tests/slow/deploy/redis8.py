"""For `make test-redis8`, which puts Redis 8 first on the PATH."""

import os
import subprocess

from tests.support.stack_home import Home


def test_the_stack_starts_where_the_locale_is_not_installed(tmp_path):
    env = {"PATH": os.environ["PATH"], "LANG": "xx_XX.UTF-8", "LC_ALL": "xx_XX.UTF-8"}
    alone = ["redis-server", "--port", "0", "--unixsocket", "redis.sock"]
    assert subprocess.run(alone, env=env, cwd=tmp_path, timeout=60).returncode == 1
    home = Home(tmp_path / "home")
    try:
        assert home.run("up", "--workers", 0, env=env).stderr == ""
        assert home.json("projects") == []
    finally:
        home.run("down")
