"""Rounds through the service: rounds.py warm|workers|fairness|memory|scale."""

import json
import statistics
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

from harness import CARTAL, dialogue, generated, print_header, print_row, require_data, timed
from stack import Stack, wait_for

MILLION = 1_000_000
SCAN_TURNS = 21
WARM_ROUNDS = 9
PEER_ROUNDS = 5


@dataclass
class Run:
    importing: float
    first_round: float
    warm_round: float
    steps: dict
    megabytes: dict


@contextmanager
def running(*args, **options):
    with tempfile.TemporaryDirectory() as home:
        stack = Stack(home, *args, **options)
        try:
            yield stack
        finally:
            stack.stop()


def command(stack, *args):
    return timed(CARTAL, *args, "--home", stack.home, "--json")


def peak_megabytes(stack):
    """Each process's own peak since the last call, so the sum errs on the high side."""
    server = stack.process.pid
    redis, *workers = Path(f"/proc/{server}/task/{server}/children").read_text().split()

    def peak(process):
        status = Path(f"/proc/{process}/status").read_text()
        Path(f"/proc/{process}/clear_refs").write_text("5")
        return int(status.split("VmHWM:")[1].split()[0]) / 1024

    return {"Redis": peak(redis), "server": peak(server), "workers": sum(map(peak, workers))}


def warm_rounds(stack, first):
    """Times rounds that each follow 50 new labels, which are made up."""
    classes = cycle(stack.call("status", project="p")["classes"])
    timings = [first]
    for _ in range(WARM_ROUNDS):
        picks = map(json.loads, timings[-1].output.splitlines())
        labels = [{"id": pick["id"], "label": next(classes)} for pick in picks]
        stack.call("label", project="p", annotator="simulated", labels=labels)
        timings.append(command(stack, "round", "p", "-n", 50))
    seconds = [r["seconds"] for r in stack.call("rounds", project="p", limit=WARM_ROUNDS)["rounds"]]
    steps = {step: statistics.median(s[step] for s in seconds) for step in seconds[0]}
    return statistics.median(timing.seconds for timing in timings[1:]), steps


def measure(workload, *args, **options):
    with running(*args, **options) as stack:
        importing = command(stack, "import", "p", workload.labeled, workload.pool)
        phases = [peak_megabytes(stack) | {"command": importing.megabytes}]
        first = command(stack, "round", "p", "-n", 50)
        warm_round, steps = warm_rounds(stack, first)
        phases.append(peak_megabytes(stack) | {"command": first.megabytes})
        megabytes = max(phases, key=lambda phase: sum(phase.values()))
        return Run(importing.seconds, first.seconds, warm_round, steps, megabytes)


def describe(run):
    steps = " + ".join(f"{run.steps[s] * 1000:.0f}" for s in ("prepare", "fit", "scan", "select"))
    parts = ", ".join(f"{name} {size:.0f}" for name, size in run.megabytes.items())
    return (
        f"{run.importing:.2f} s",
        f"{run.first_round:.2f} s",
        f"{run.warm_round * 1000:.0f} ms ({steps})",
        f"{sum(run.megabytes.values()):.0f} MB ({parts})",
    )


RUN_COLUMNS = ("Import", "First round", "Warm round (prepare + fit + scan + select)", "Peak memory")


def warm(*wanted):
    print_header("Pool", *RUN_COLUMNS, "scikit-learn in memory", "Speed", "Memory")
    for name in wanted or ("4", "2", "77", "dialogue"):
        workload = dialogue() if name == "dialogue" else generated(MILLION, int(name))
        script = Path(__file__).with_name("peers.py")
        files = (workload.labeled, workload.pool)
        peer = timed(sys.executable, script, "scikit-learn", *files, "--repeats", PEER_ROUNDS)
        peer_warm = json.loads(peer.output)["warm"]
        run = measure(workload)
        print_row(
            workload.name,
            *describe(run),
            f"{peer_warm * 1000:.0f} ms, {peer.megabytes:.0f} MB",
            f"{peer_warm / run.warm_round:.1f} times",
            f"{sum(run.megabytes.values()) / peer.megabytes:.0%}",
        )


def scans_in_turns(workload, stacks):
    """Each stack's warm scans. They take turns, so that a slow spell of the machine hits all."""
    for stack in stacks:
        command(stack, "import", "p", workload.labeled, workload.pool)
    for seed in range(1 + SCAN_TURNS):
        for stack in stacks:
            command(stack, "round", "p", "-n", 50, "--seed", seed)
    rounds = (stack.call("rounds", project="p", limit=SCAN_TURNS)["rounds"] for stack in stacks)
    return [[record["seconds"]["scan"] for record in records] for records in rounds]


def workers():
    print_header("Texts", "Of the scans", "One worker", "Two workers", "Speed")
    for rows in (MILLION, 10 * MILLION):
        with (
            running(workers=1, env={"CARTAL_THREADS": "1"}) as alone,
            running(workers=2, env={"CARTAL_THREADS": "2"}) as pair,
        ):
            scans = scans_in_turns(generated(rows, 4), [alone, pair])
        for name, summary in (("median", statistics.median), ("best", min)):
            one, two = (1000 * summary(times) for times in scans)
            print_row(f"{rows:,}", name, f"{one:,.0f} ms", f"{two:,.0f} ms", f"{one / two:.2f}")


def fairness():
    large, small = generated(MILLION, 4), generated(10_000, 4)
    with running() as stack:
        command(stack, "import", "large", large.labeled, large.pool)
        command(stack, "import", "small", small.labeled, small.pool)
        alone = [command(stack, "round", "small").seconds for _ in range(5)]
        started = time.perf_counter()
        stack.call("round_start", project="large")
        wait_for(lambda: stack.call("workers")["workers"][0]["project"] == "large")
        beside = []
        while stack.call("status", project="large")["round"] == 0:
            beside.append(command(stack, "round", "small").seconds)
        print_header("Small round alone", "Slowest beside the large", "The large one's first round")
        print_row(
            f"{statistics.median(alone):.2f} s",
            f"{max(beside):.2f} s, of {len(beside)}",
            f"{time.perf_counter() - started:.2f} s",
        )


def memory():
    print_header("Pool", "Workers' budget", *RUN_COLUMNS)
    for classes, budget in ((4, 200), (77, 400)):
        workload = generated(MILLION, classes)
        run = measure(workload, "--worker-memory", budget)
        print_row(workload.name, f"{budget} MB", *describe(run))


def scale():
    print_header("Texts", *RUN_COLUMNS)
    runs = []
    for rows in (MILLION, 10 * MILLION):
        runs.append(measure(generated(rows, 4)))
        print_row(f"{rows:,}", *describe(runs[-1]))
    ratios = (
        f"{getattr(runs[1], step) / getattr(runs[0], step):.1f} times"
        for step in ("importing", "first_round", "warm_round")
    )
    print_row("Ten million against one", *ratios, "")


if __name__ == "__main__":
    require_data()
    benchmarks = {run.__name__: run for run in (warm, workers, fairness, memory, scale)}
    benchmarks[sys.argv[1]](*sys.argv[2:])
