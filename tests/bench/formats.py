"""How the time and memory of reading grow with the rows, in each format."""

import os
import subprocess
import sys
import tempfile

from harness import CARTAL, generated, print_header, print_row, require_data
from stack import Stack

SMALL, LARGE = 100_000, 1_000_000
PYTHON_READER = "import json, sys\nfor line in open(sys.argv[1], 'rb'): json.loads(line)"


def cost(env, *command):
    """CPU seconds and peak megabytes. A child of Python inherits its peak, hence GNU time."""
    with tempfile.NamedTemporaryFile("r") as report:
        timed = ["time", "-o", report.name, "-f", "%U %S %M", *map(str, command)]
        subprocess.run(timed, env=env, stdout=subprocess.DEVNULL, check=True)
        user, system, kilobytes = map(float, report.read().split())
    return user + system, kilobytes / 1024


def compare(name, small, large):
    growth = f"{large[0] / small[0]:.1f}"
    print_row(name, f"{large[0]:.2f}", growth, f"{small[1]:.0f}", f"{large[1]:.0f}")


def reading(stack, path):
    command = [CARTAL, "import", "unused", path, "--dry-run"]
    return sorted(cost(stack.env, *command) for _ in range(3))[1]


def measure(stack):
    pools = {rows: generated(rows, 4).pool for rows in (SMALL, LARGE)}
    print_header("Input", "CPU-s, 1M rows", "Times that of 100k", "MB, 100k", "MB, 1M")
    for rows, pool in pools.items():
        stack.cartal("import", f"p{rows}", pool, timeout=None)
    for name in ("jsonl", "json", "csv", "lines"):
        paths = [stack.home / f"{rows}.export" for rows in pools]
        for rows, path in zip(pools, paths, strict=True):
            stack.cartal("export", f"p{rows}", "--format", name, "-o", path, timeout=None)
        compare(f"`{name}`", *(reading(stack, path) for path in paths))
    peer = [cost(os.environ, sys.executable, "-c", PYTHON_READER, pool) for pool in pools.values()]
    compare("Python's json.loads alone", *peer)


if __name__ == "__main__":
    require_data()
    with tempfile.TemporaryDirectory() as home:
        running = Stack(home, workers=0)
        try:
            measure(running)
        finally:
            running.stop()
