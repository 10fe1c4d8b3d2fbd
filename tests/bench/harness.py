"""What the speed benchmarks share: their inputs, a stopwatch for whole commands, and tables."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

CARTAL = os.environ["CARTAL_BIN"]
DATA = Path(os.environ["CARTAL_DATA"])
INPUTS = Path(os.environ.get("BENCH_INPUTS", Path(CARTAL).parent / "bench"))
N_LABELS = 2000
SOURCE_OF_CLASSES = {2: "subj", 4: "agnews", 77: "banking77"}


@dataclass
class Workload:
    name: str
    labeled: Path
    pool: Path


@dataclass
class Timing:
    seconds: float
    megabytes: float
    output: str


def require_data():
    if not DATA.is_dir():
        print(f"skipped: this benchmark needs the data sets in {DATA}")
        sys.exit(0)


def _generate(name, *arguments):
    path = INPUTS / name
    if not path.exists():
        INPUTS.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}")
        with partial.open("w") as out:
            tool = Path(__file__).with_name("make_pool.py")
            subprocess.run([sys.executable, tool, *map(str, arguments)], stdout=out, check=True)
        partial.rename(path)
    return path


def generated(rows, classes):
    source = ["--source", DATA / "suite" / SOURCE_OF_CLASSES[classes]]
    return Workload(
        f"{rows:,} generated texts, {classes} classes",
        _generate(f"labeled-{classes}.jsonl", N_LABELS, "--seed", 1, *source),
        _generate(f"pool-{classes}-{rows}.jsonl", rows, "--unlabeled", *source),
    )


def generated_labels(rows):
    return _generate(f"labeled-4-{rows}.jsonl", rows, "--source", DATA / "suite/agnews")


def from_wordnet(rows):
    """Needs none of the data sets."""
    return Workload(
        f"{rows:,} texts from WordNet, 4 classes",
        _generate("labeled-wordnet.jsonl", N_LABELS, "--seed", 1),
        _generate(f"pool-wordnet-{rows}.jsonl", rows, "--unlabeled"),
    )


def dialogue():
    """Real utterances. Evenly spaced ones keep their labels, and the rest are the pool."""
    rows = [json.loads(line) for line in (DATA / "pools/dialogue.jsonl").open()]
    chosen = set(range(0, len(rows), len(rows) // N_LABELS)[:N_LABELS])
    INPUTS.mkdir(parents=True, exist_ok=True)
    labeled, pool = INPUTS / "dialogue-labeled.jsonl", INPUTS / "dialogue-pool.jsonl"
    with labeled.open("w") as labeled_out, pool.open("w") as pool_out:
        for i, row in enumerate(rows):
            keys = ("id", "text", "label") if i in chosen else ("id", "text")
            out = labeled_out if i in chosen else pool_out
            out.write(json.dumps({key: row[key] for key in keys}) + "\n")
    return Workload(f"{len(rows) - N_LABELS:,} real utterances, 20 classes", labeled, pool)


def timed(*command):
    """The wall time, and the peak memory of the largest of the command's processes."""
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return Timing(time.perf_counter() - start, usage.ru_maxrss / 1024, output)


def median_of(runs, *command):
    return sorted((timed(*command) for _ in range(runs)), key=lambda t: t.seconds)[runs // 2]


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*names):
    print_row(*names)
    print("|" + "---|" * len(names), flush=True)
