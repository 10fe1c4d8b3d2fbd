"""What the benchmarks of strategies share: protocols, calls of `compare`, and kept inputs."""

import json
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import CARTAL, DATA, INPUTS

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
FIVE_SETS = ["trec", "agnews", "disapere", "subj", "offensive"]

Row = dict[str, Any]
Standings = dict[str, Row]  # by strategy


@dataclass
class Protocol:
    name: str
    initial: int
    batch: int
    rounds: int
    seeds: int


def low_budget(data: str) -> Protocol:
    return Protocol(f"{data}-low", 25, 25, 19, 10)


def output_of(*command: object, env: dict[str, str] | None = None) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=env)
    if done.returncode != 0:
        sys.exit(f"failed: {' '.join(map(str, command))}\n{done.stderr}")
    return done.stdout


def split(data: str, name: str) -> Path:
    return DATA / "suite" / data / f"{name}.jsonl"


def read_rows(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def compare_files(
    train: Path, test: Path, protocol: Protocol, strategies: Sequence[str], *options: object
) -> Standings:
    lines = output_of(
        *(CARTAL, "compare", "--train", train, "--test", test),
        *("--initial", protocol.initial, "--batch", protocol.batch, "--rounds", protocol.rounds),
        *("--seeds", protocol.seeds, "--strategies", ",".join(strategies), "--json", *options),
    )
    return {row["strategy"]: row for row in map(json.loads, lines.splitlines())}


def compare(
    data: str, protocol: Protocol, strategies: Sequence[str], *options: object
) -> Standings:
    return compare_files(split(data, "train"), split(data, "test"), protocol, strategies, *options)


def kept(name: str, make: Callable[[Path], object]) -> Path:
    path = INPUTS / "strategies" / name.replace("/", "-")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        make(partial := path.with_name(f"partial-{path.name}"))
        partial.rename(path)
    return path


def kept_rows(name: str, rows: Iterable[Row]) -> Path:
    return kept(
        f"{name}.jsonl", lambda path: path.write_text("".join(json.dumps(r) + "\n" for r in rows))
    )


def vectors_of(texts: Path) -> Path:
    return kept(
        f"{texts.parent.name}-{texts.stem}.npy",
        lambda path: output_of(CARTAL, "embed", texts, "--encoder", ENCODER, "-o", path),
    )


def with_vectors(train: Path, test: Path) -> tuple[object, ...]:
    return "--vectors", vectors_of(train), "--test-vectors", vectors_of(test)


def vector_options(data: str) -> tuple[object, ...]:
    return with_vectors(split(data, "train"), split(data, "test"))


def paired_gain(results: dict[str, Standings], strategy: str, baseline: str) -> str:
    """In points, over all sets, with a 95% interval from the seeds' differences within each."""
    by_set = [
        [100 * (a - b) for a, b in zip(r[strategy]["areas"], r[baseline]["areas"], strict=True)]
        for r in results.values()
    ]
    error = sum(statistics.variance(gains) / len(gains) for gains in by_set) ** 0.5 / len(by_set)
    return f"{statistics.mean(map(statistics.mean, by_set)):+.2f} ± {2 * error:.2f}"
