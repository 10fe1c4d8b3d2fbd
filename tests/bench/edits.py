"""Searches and edits on a large pool, and another project's `next` meanwhile: edits.py [ROWS]."""

import json
import statistics
import subprocess
import sys
import time

from harness import CARTAL, from_wordnet, print_header, print_row
from rounds import running
from store_limits import NO_BACKUPS, Bench, annotator_of, p99

RUNS = 5


def seconds(bench, *args):
    start = time.perf_counter()
    bench.cartal(*args)
    return time.perf_counter() - start


def searches(bench):
    print_header("Command", "Median", "In warm rounds")
    first_page = ("items", "large", "-n", 50)
    commands = {
        "A warm `round`": ("round", "large", "-n", 50),
        "`--search` for a common word": (*first_page, "--search", "small"),
        "`--search` that finds nothing": (*first_page, "--search", "zebra quartz"),
        "`--where` that finds nothing": (*first_page, "--where", "year=1999"),
        "`--label`": (*first_page, "--label", "plant"),
        "`--predicted`": (*first_page, "--predicted", "plant", "--state", "unlabeled"),
        "`--like`": (*first_page, "--like", "0-7"),
    }
    seconds(bench, "round", "large")
    unit = None
    for title, command in commands.items():
        median = statistics.median(seconds(bench, *command) for _ in range(RUNS))
        unit = unit or median
        print_row(title, f"{1000 * median:.0f} ms", f"{median / unit:.1f}")


def edits(bench):
    print_header(
        "Edit",
        "Changed",
        "Took",
        "p99 of another project's `next`",
        "Its longest",
        "Redis's longest call",
    )
    bench.redis("CONFIG", "SET", "slowlog-log-slower-than", 5000, "slowlog-max-len", 100_000)
    fix = bench.file("fix.jsonl", [{"id": "0-7", "text": "a corrected text"}])
    commands = {
        "`items label`": ("items", "label", "large", "--search", "small", "--as", "small"),
        "`classes merge`": ("classes", "merge", "large", "small", "plant", "--into", "both"),
        "`edits undo`": ("edits", "undo", "large"),
        "`items remove`": ("items", "remove", "large", "--search", "small"),
        "`items edit`": ("items", "edit", "large", fix),
        "`items erase`": ("items", "erase", "large", "0-7"),
    }
    with annotator_of(bench, "small") as probe:
        quiet = [probe() for _ in range(500)]
        print_row("none", "", "", f"{p99(quiet):.1f} ms", f"{max(quiet):.0f} ms", "")
        for title, command in commands.items():
            start, times = time.perf_counter(), [probe(), probe()]
            arguments = [CARTAL, *map(str, command), "--json"]
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            with subprocess.Popen(arguments, env=bench.stack.env, **pipes) as run:
                while run.poll() is None:
                    times.append(probe())
                changed = json.load(run.stdout)["changed"]
            took = f"{time.perf_counter() - start:.1f} s"
            slow = min(p99(times), max(times))
            microseconds, name = max(bench.slow_calls(), default=(0, None))
            held = f"`{name}`, {microseconds / 1000:.0f} ms" if name else "under 5 ms"
            print_row(title, f"{changed:,}", took, f"{slow:.1f} ms", f"{max(times):.0f} ms", held)


def main(rows):
    workload = from_wordnet(rows)
    with running(*NO_BACKUPS) as stack:
        bench = Bench(stack)
        bench.project("small", 1000)
        bench.call("project_create", project="large", retrain_every=0)
        bench.cartal("import", "large", workload.pool, workload.labeled)
        searches(bench)
        print()
        edits(bench)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
