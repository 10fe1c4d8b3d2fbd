"""How the importing client's time and memory grow with the rows, in each format."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import CARTAL, generated, print_header, print_row, require_data
from stack import Stack

SMALL, LARGE = 100_000, 1_000_000
PYTHON_READER = "import json, sys\nfor line in open(sys.argv[1], 'rb'): json.loads(line)"


def cost(env, *command):
    """CPU seconds and peak megabytes. GNU time measures, since a child of ours inherits our peak."""
    with tempfile.NamedTemporaryFile("r") as report:
        timed = ["time", "-o", report.name, "-f", "%U %S %M", *map(str, command)]
        subprocess.run(timed, env=env, stdout=subprocess.DEVNULL, check=True)
        user, system, kilobytes = map(float, report.read().split())
    return user + system, kilobytes / 1024


def compare(name, small, large):
    growth = f"{large[0] / small[0]:.1f}"
    print_row(name, f"{large[0]:.2f}", growth, f"{small[1]:.0f}", f"{large[1]:.0f}")


def reading(stack, path, *flags):
    command = [CARTAL, "import", "unused", path, "--dry-run", *flags]
    runs = 5 if path.stem == str(SMALL) else 1
    return sorted(cost(stack.env, *command) for _ in range(runs))[runs // 2]


def measure(stack):
    pools = {rows: generated(rows, 4).pool for rows in (SMALL, LARGE)}
    print_header("Input", "CPU-s, 1M rows", "Times that of 100k", "MB, 100k", "MB, 1M")
    imports = [cost(stack.env, CARTAL, "import", f"p{n}", pool) for n, pool in pools.items()]
    compare("JSON Lines, a whole import", *imports)
    for name in ("jsonl", "json", "csv", "lines", "label-studio"):
        paths = [stack.home / f"{rows}.export" for rows in pools]
        for rows, path in zip(pools, paths, strict=True):
            stack.cartal("export", f"p{rows}", "--format", name, "-o", path, timeout=None)
        compare(f"{name}, a dry run", *(reading(stack, path) for path in paths))
    peer = [cost(os.environ, sys.executable, "-c", PYTHON_READER, pool) for pool in pools.values()]
    compare("Python's json.loads alone", *peer)


if __name__ == "__main__":
    require_data()
    with tempfile.TemporaryDirectory() as home:
        running = Stack(Path(home), workers=0)
        try:
            measure(running)
        finally:
            running.stop()
