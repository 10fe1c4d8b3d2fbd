"""The store's speed: store.py annotation|latency|labels|import [ROWS...]. See docs/store.md."""

import json
import statistics
import sys
from pathlib import Path

from harness import (
    CARTAL,
    DATA,
    dialogue,
    generated,
    generated_labels,
    print_header,
    print_row,
    require_data,
    timed,
)
from rounds import MILLION, command, peak_megabytes, running
from stack import wait_for

LOAD = Path(CARTAL).parent / "tests/bench/annotation_load"
CLIENTS = 50
REPEATS = 3


def load(stack, seconds, pause_ms=0):
    return json.loads(timed(LOAD, stack.endpoint, "p", CLIENTS, seconds, pause_ms).output)


def redis_rate(stack):
    options = ("-s", stack.home / "redis.sock", "-c", CLIENTS, "-n", 100_000, "-t", "set", "--csv")
    return float(timed("redis-benchmark", *options).output.splitlines()[1].split('"')[3])


def redis_megabytes(stack):
    info = timed("redis-cli", "-s", stack.home / "redis.sock", "INFO", "memory").output
    return int(info.split("used_memory:")[1].split()[0]) / 2**20


def prepare(stack):
    workload = generated(MILLION, 4)
    command(stack, "import", "p", workload.labeled, workload.pool)
    command(stack, "round", "p")
    stack.call("project_set", project="p", retrain_every=0)


def annotation():
    print_header("redis-benchmark SET", "next and label", "Share", "p50", "p99")
    with running() as stack:
        prepare(stack)
        for _ in range(REPEATS):
            peer, own = redis_rate(stack), load(stack, 3)
            rates = (f"{peer:,.0f}/s", f"{own['rate']:,}/s", f"{own['rate'] / peer:.0%}")
            print_row(*rates, f"{own['p50']} ms", f"{own['p99']} ms")


def p99_with_retraining(stack, every, pause_ms):
    """Also the number of rounds that ran. Each label asks for one, so one is always running."""
    stack.call("project_set", project="p", retrain_every=every)
    before = stack.call("status", project="p")["round"]
    p99 = load(stack, 3, pause_ms)["p99"]
    wait_for(lambda: stack.call("status", project="p")["waiting_rounds"] == 0)
    return p99, stack.call("status", project="p")["round"] - before


def latency():
    print_header("Each of 50 clients", "p99 idle", "p99 during rounds", "Ratio", "Rounds")
    with running() as stack:
        prepare(stack)
        for pause_ms in (100, 0):
            runs = [
                (
                    p99_with_retraining(stack, 0, pause_ms)[0],
                    *p99_with_retraining(stack, 1, pause_ms),
                )
                for _ in range(REPEATS)
            ]
            idle, busy, rounds = (statistics.median(column) for column in zip(*runs, strict=True))
            pace = f"pauses {pause_ms} ms" if pause_ms else "never pauses"
            print_row(pace, f"{idle} ms", f"{busy} ms", f"{busy / idle:.1f} times", rounds)


def importing(*sizes):
    print_header("Rows", "File", "Import", "Client", "Server", "Redis holds", "Export", "Backup")
    files = [generated(int(rows), 4).pool for rows in sizes or (MILLION // 10, MILLION)]
    for file in (*files, DATA / "pools/dialogue.jsonl"):
        with running(workers=0) as stack:
            run = command(stack, "import", "p", file)
            summary = json.loads(run.output)
            server, held = peak_megabytes(stack)["server"], redis_megabytes(stack)
            writing = (
                f"{command(stack, name, 'p', '-o', '/dev/null').seconds:.1f} s"
                if summary["added"] <= MILLION
                else ""
                for name in ("export", "backup")
            )
            print_row(
                f"{summary['added']:,}, {summary['labels']:,} with labels",
                f"{file.stat().st_size / 2**20:,.0f} MB",
                f"{run.seconds:.2f} s",
                *(f"{size:,.0f} MB" for size in (run.megabytes, server, held)),
                *writing,
            )


def import_seconds(file):
    with running(workers=0) as stack:
        return command(stack, "import", "p", file).seconds


def redis_figure(stack, section, name):
    info = timed("redis-cli", "-s", stack.home / "redis.sock", "INFO", section).output
    return float(info.split(f"\n{name}:")[1].split()[0])


def store_cost(stack):
    seconds = sum(redis_figure(stack, "cpu", f"used_cpu_{kind}") for kind in ("user", "sys"))
    return redis_figure(stack, "persistence", "aof_current_size"), seconds


def cost_of_a_label(stack):
    before = store_cost(stack)
    item = stack.call("next", project="p", annotator="a")["items"][0]
    label = next(iter(stack.call("status", project="p")["classes"]))
    stack.call("label", project="p", annotator="a", labels=[{"id": item["id"], "label": label}])
    command(stack, "round", "p")
    return [now - then for now, then in zip(store_cost(stack), before, strict=True)]


def labels():
    print_header("Rows", "Unlabeled", "Labeled", "Ratio")
    for rows in (MILLION // 10, MILLION):
        files = generated(rows, 4).pool, generated_labels(rows)
        turns = [[import_seconds(file) for file in files] for _ in range(REPEATS)]
        plain, labeled = map(statistics.median, zip(*turns, strict=True))
        print_row(f"{rows:,}", f"{plain:.2f} s", f"{labeled:.2f} s", f"{labeled / plain:.1f}")
    print_header("Labels", "Written for a label and its round", "Redis's CPU time")
    with running() as stack:
        command(stack, "import", "p", generated_labels(20_000), dialogue().pool)
        stack.call("project_set", project="p", retrain_every=0)
        command(stack, "round", "p")
        costs = [cost_of_a_label(stack) for _ in range(10)]
        size, seconds = map(statistics.mean, zip(*costs, strict=True))
        print_row("20,000", f"{size / 1000:.0f} KB", f"{seconds * 1000:.0f} ms")


if __name__ == "__main__":
    require_data()
    benchmarks = {
        "annotation": annotation,
        "latency": latency,
        "labels": labels,
        "import": importing,
    }
    benchmarks[sys.argv[1]](*sys.argv[2:])
