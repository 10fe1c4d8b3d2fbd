"""What suggestions add to 200 answers, on 2,000 rows of sets of the suite.

The guesses are those of a model that `cartal train` made from other rows, so their mistakes are
systematic. With --vectors, a folder of SET-train.npy and SET-test.npy, that model reads other
features than the project's n-grams.
"""

import argparse
import json
import random
import statistics
import tempfile
from pathlib import Path

from tests.support.stack import Stack
from tests.support.study import Study

ROWS, ANSWERS, BATCH = 2000, 200, 20
SIZES = (30, 45, 70, 100, 150, 220, 330, 500, 750, 1100, 1600, 2400, 3400, 4000)
LEAST_RIGHT, MOST_RIGHT = 78, 85


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def percent_right(labels, truth, ids=None):
    return 100 * statistics.mean(labels[i] == truth[i][1] for i in ids or truth)


def make_guesses(stack, folder, rows, vectors, truth):
    """From the fewest other rows that make them right often enough."""

    def part(name, first, last):
        path = write(folder / f"{name}.jsonl", rows[first:last])
        if vectors is None:
            return [path]
        import numpy

        numpy.save(folder / f"{name}.npy", vectors[first:last])
        return [path, "--vectors", folder / f"{name}.npy"]

    pool = part("pool", 0, ROWS)
    for size in SIZES:
        stack.cartal(
            "train", "--labeled", *part("other", ROWS, ROWS + size), "-o", folder / "guess.model"
        )
        guesses = {
            r["id"]: r["label"] for r in stack.json("predict", folder / "guess.model", *pool)
        }
        if percent_right(guesses, truth) >= LEAST_RIGHT:
            break
    assert 75 <= percent_right(guesses, truth) <= MOST_RIGHT, percent_right(guesses, truth)
    return guesses


def finish(stack, project, truth, guesses):
    """The finished set's labels, and the ids that nobody answered."""
    study = Study(stack, truth, project, retrain_every=BATCH)
    if guesses:
        listed = [{"id": i, "label": label} for i, label in guesses.items()]
        for first in range(0, len(listed), 1000):
            study.call("suggest", source="guess", suggestions=listed[first : first + 1000])
    else:
        study.call("round_start")  # as suggestions do, so that all runs begin with the same draws
    study.work(until=lambda _: len(study.answered) >= ANSWERS, n=BATCH)
    labels = {row["id"]: row["label"] for row in study.export()}
    study.call("project_delete")
    return labels, set(truth) - set(study.answered)


def measure(stack, folder, args, name, seed):
    rows = read(args.data / "suite" / name / "train.jsonl")
    order = random.Random(seed).sample(range(len(rows)), len(rows))
    rows = [{"id": str(i), "text": rows[i]["text"], "label": str(rows[i]["label"])} for i in order]
    vectors = None
    if args.vectors:
        import numpy

        vectors = numpy.load(args.vectors / f"{name}-train.npy")[order]
    truth = {row["id"]: (row["text"], row["label"]) for row in rows[:ROWS]}
    guesses = make_guesses(stack, folder, rows, vectors, truth)
    rng, classes = random.Random(f"guesses {seed}"), sorted({label for _, label in truth.values()})
    both, rest = finish(stack, "both", truth, guesses)
    alone, _ = finish(stack, "alone", truth, None)
    noisy, _ = finish(stack, "noisy", truth, {i: rng.choice(classes) for i in truth})
    row = {
        "guesses": percent_right(guesses, truth),
        "answers": percent_right(alone, truth),
        "both": percent_right(both, truth),
        "guesses on the rest": percent_right(guesses, truth, rest),
        "both on the rest": percent_right(both, truth, rest),
        "with random guesses": percent_right(noisy, truth),
    }
    return {**row, "gain": row["both"] - max(row["guesses"], row["answers"])}


def means(rows):
    return {key: statistics.mean(row[key] for row in rows) for key in rows[0]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", default="agnews,subj,trec")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--vectors", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        stack = Stack(Path(scratch))
        try:
            rows = {
                name: means(
                    [measure(stack, Path(scratch), args, name, seed) for seed in range(args.seeds)]
                )
                for name in args.sets.split(",")
            }
        finally:
            stack.stop()
    rows["Mean"] = means(list(rows.values()))
    print("| Set |", " | ".join(rows["Mean"]), "|")
    for name, row in rows.items():
        print(f"| {name} |", " | ".join(f"{value:.1f}" for value in row.values()), "|")


if __name__ == "__main__":
    main()
