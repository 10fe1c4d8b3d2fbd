"""ASReview's default model in simulated screening, for `cartal compare --replay` to judge.

peer_screening.py RECORDS STARTS: both are files of screening.py. It prints the order of reading
for each seed, from that seed's starting records until the recall is reached.
"""

import csv
import json
import math
import sys
import warnings
from pathlib import Path

import asreview
import pandas as pd
from asreview.models.models import get_ai_config

RECALL = 0.95


class AtRecall:
    def stop(self, results: pd.DataFrame, labels: list[int]) -> bool:
        return bool(results["label"].sum() >= math.ceil(RECALL * sum(labels)))


def read_starts(path: Path) -> dict[str, list[str]]:
    starts: dict[str, list[str]] = {}
    with path.open(newline="") as lines:
        for row in csv.DictReader(lines):
            if row["round"] == "0":
                starts.setdefault(row["seed"], []).append(row["id"])
    return starts


def main(records_path: Path, starts_path: Path) -> None:
    with records_path.open() as lines:
        records = pd.DataFrame(map(json.loads, lines))
    ids, labels = list(records["id"]), [int(label == "relevant") for label in records["label"]]
    cycle = asreview.ActiveLearningCycle.from_meta(get_ai_config()["value"])
    features = cycle.transform(records[["title", "abstract"]])
    print("strategy,seed,id")
    for seed, start in read_starts(starts_path).items():
        simulation = asreview.Simulate(
            features, labels, cycle, stopper=AtRecall(), skip_transform=True, print_progress=False
        )
        simulation.label([ids.index(name) for name in start])
        simulation.review()
        for record in simulation._results["record_id"]:
            print(f"asreview,{seed},{ids[record]}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(*map(Path, sys.argv[1:]))
