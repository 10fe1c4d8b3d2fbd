"""An encoder on large pools, against sentence-transformers embedding them whole.

The peer is timed on a random sample, without loading its model, and scaled to the pool. cartal is
timed as a whole command, with an empty cache of vectors.
"""

import argparse
import json
import os
import random
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from harness import CARTAL, DATA, INPUTS, generated, print_header, print_row, require_data, timed
from sklearn.linear_model import RidgeClassifier

MODEL = "all-MiniLM-L6-v2"
ENCODER = ("--encoder", f"{MODEL}:int8")
DIALOGUE = DATA / "pools/dialogue.jsonl"
PEER_TEXTS, PEER_BATCHES = 1500, (32, 64)
BATCH, MOST_LABELS, N_TEST = 50, 500, 5000
RARE_CLASS, N_RARE, RARE_ROUNDS = "Banks", 60, 4


def read_rows(path):
    return [json.loads(line) for line in path.open()]


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def time_the_peer(path):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(MODEL, device="cpu")
    lines = path.read_text().splitlines()
    texts = [json.loads(line)["text"] for line in random.Random(0).sample(lines, PEER_TEXTS)]
    model.encode(texts[:64])
    seconds = []
    for batch in PEER_BATCHES:
        start = time.perf_counter()
        model.encode(texts, batch_size=batch)
        seconds.append(time.perf_counter() - start)
    return min(seconds) * len(lines) / PEER_TEXTS


def peer_seconds(path):
    """In a process of its own, since the peak memory of a command includes its parent's."""
    with ProcessPoolExecutor(1) as process:
        return process.submit(time_the_peer, path).result()


def empty_the_cache(folder):
    os.environ["CARTAL_VECTOR_CACHE"] = tempfile.mkdtemp(dir=folder)


def print_speed(work, timing, peer):
    ratio = peer / timing.seconds
    print_row(
        work, f"{timing.seconds:.1f}", f"{timing.megabytes:.0f}", f"{peer:.0f}", f"{ratio:.0f}"
    )


def sample(labeled, pool, *options):
    return timed(
        CARTAL, "sample", "--labeled", labeled, "--pool", pool, "-n", BATCH, "--json", *options
    )


def predict(folder, labeled, pool, training, predicting):
    model = folder / "model"
    timed(CARTAL, "train", "--labeled", labeled, "-o", model, *training)
    return timed(CARTAL, "predict", model, pool, "--json", *predicting)


class Dialogue:
    """The pool with all of its vectors, which are kept in BENCH_INPUTS. The last rows test."""

    def __init__(self, folder):
        self.folder = folder
        self.rows = read_rows(DIALOGUE)
        self.labels = np.array([row["label"] for row in self.rows])
        self.places = {row["id"]: i for i, row in enumerate(self.rows)}
        self.all_vectors = INPUTS / "dialogue-int8.npy"
        if not self.all_vectors.exists():
            INPUTS.mkdir(parents=True, exist_ok=True)
            timed(CARTAL, "embed", DIALOGUE, *ENCODER, "-o", self.all_vectors)
        self.vectors = np.load(self.all_vectors)
        self.n_pool = len(self.rows) - N_TEST
        self.pool = write_rows(folder / "pool.jsonl", self.rows[: self.n_pool])
        np.save(folder / "pool.npy", self.vectors[: self.n_pool])

    def write_labeled(self, chosen):
        """The file, and the options that give its vectors as the encoder would."""
        np.save(self.folder / "labeled.npy", self.vectors[chosen])
        path = write_rows(self.folder / "labeled.jsonl", [self.rows[i] for i in chosen])
        return path, ("--features", "both", "--vectors", self.folder / "labeled.npy")

    def judge(self, chosen):
        model = RidgeClassifier(alpha=0.5).fit(self.vectors[chosen], self.labels[chosen])
        return 100 * model.score(self.vectors[self.n_pool :], self.labels[self.n_pool :])

    def label_in_rounds(self, seed, is_exact):
        """The mean accuracy after each batch, and each round's seconds."""
        chosen = random.Random(seed).sample(range(self.n_pool), BATCH)
        accuracies, seconds = [], []
        while len(chosen) < MOST_LABELS:
            labeled, given = self.write_labeled(chosen)
            options = (*given, "--vectors", self.folder / "pool.npy") if is_exact else ENCODER
            timing = sample(labeled, self.pool, "--seed", seed, *options)
            chosen += self.picks(timing)
            accuracies.append(self.judge(chosen))
            seconds.append(timing.seconds)
        return statistics.mean(accuracies), seconds

    def picks(self, timing):
        return [self.places[json.loads(line)["id"]] for line in timing.output.splitlines()]

    def accuracy(self, timing):
        predicted = [json.loads(line)["label"] for line in timing.output.splitlines()]
        return 100 * np.mean(self.labels == predicted)


def measure_million(folder):
    million = generated(1_000_000, 4)
    peer = peer_seconds(million.pool)
    empty_the_cache(folder)
    print_speed("A million texts to a batch", sample(million.labeled, million.pool, *ENCODER), peer)
    empty_the_cache(folder)
    timing = predict(folder, million.labeled, million.pool, ENCODER, ["--fast"])
    print_speed("Labeling the million", timing, peer)


def measure_labeling(dialogue):
    folder = dialogue.folder
    chosen = random.Random(0).sample(range(len(dialogue.rows)), MOST_LABELS)
    labeled, given = dialogue.write_labeled(chosen)
    peer = peer_seconds(DIALOGUE)
    empty_the_cache(folder)
    fast = predict(folder, labeled, DIALOGUE, ENCODER, ["--fast"])
    print_speed("Labeling the dialogue pool", fast, peer)
    exact = predict(folder, labeled, DIALOGUE, given, ["--vectors", dialogue.all_vectors])
    ngrams = predict(folder, labeled, DIALOGUE, [], [])
    print()
    print_header("Accuracy on the dialogue pool", "n-grams", "Encoder", "--fast")
    accuracies = (f"{dialogue.accuracy(timing):.1f}" for timing in (ngrams, exact, fast))
    print_row(f"{MOST_LABELS} labels", *accuracies)


def measure_rounds(dialogue, n_seeds):
    partial = [dialogue.label_in_rounds(seed, is_exact=False) for seed in range(n_seeds)]
    exact = [dialogue.label_in_rounds(seed, is_exact=True) for seed in range(n_seeds)]
    print()
    print_header("Rounds on the dialogue pool", "Area", "Standard error")
    for name, runs in ("Embedding everything", exact), ("Embedding a part", partial):
        areas = [area for area, _ in runs]
        error = statistics.stdev(areas) / n_seeds**0.5
        print_row(name, f"{statistics.mean(areas):.2f}", f"{error:.2f}")
    first, *later = partial[0][1]
    print(
        f"\nThe first round took {first:.1f} s, and later ones {min(later):.2f} to "
        f"{max(later):.2f} s: at most {max(later) / first:.3f} of it."
    )


def measure_rare_class(dialogue, n_seeds):
    rng = random.Random(0)
    members = rng.sample(list(np.flatnonzero(dialogue.labels == RARE_CLASS)), N_RARE)
    others = list(np.flatnonzero(dialogue.labels != RARE_CLASS))
    pool = write_rows(dialogue.folder / "rare.jsonl", [dialogue.rows[i] for i in others + members])
    np.save(dialogue.folder / "rare.npy", dialogue.vectors[others + members])

    def count_found(seed, is_exact):
        rng = random.Random(seed)
        known = max(rng.sample(members, 5), key=lambda i: len(dialogue.rows[i]["text"]))
        chosen = [known, *rng.sample(others, 100)]
        for _ in range(RARE_ROUNDS):
            labeled, given = dialogue.write_labeled(chosen)
            rows = [dialogue.rows[i] | {"label": str(i in members)} for i in chosen]
            options = (*given, "--vectors", dialogue.folder / "rare.npy") if is_exact else ENCODER
            chosen += dialogue.picks(sample(write_rows(labeled, rows), pool, *options))
        return sum(i in members for i in chosen) - 1

    print()
    print_header(f"Of {N_RARE} rare texts", f"Found in {RARE_ROUNDS} batches")
    for name, is_exact in ("Embedding everything", True), ("Embedding a part", False):
        print_row(name, f"{statistics.mean(count_found(s, is_exact) for s in range(n_seeds)):.1f}")


def measure_project(dialogue):
    folder = dialogue.folder
    chosen = set(random.Random(0).sample(range(len(dialogue.rows)), MOST_LABELS))
    rows = [row if i in chosen else row | {"label": None} for i, row in enumerate(dialogue.rows)]
    os.environ["CARTAL_HOME"] = str(folder / "home")
    timed(CARTAL, "up")
    try:
        timed(CARTAL, "import", "p", write_rows(folder / "project.jsonl", rows))
        timed(CARTAL, "project", "set", "p", "--retrain-every", 0, *ENCODER)
        first = timed(CARTAL, "round", "p", "-n", BATCH, "--json")
        export = timed(CARTAL, "export", "p", "--complete", "--json")
        batch = write_rows(
            folder / "batch.jsonl", [dialogue.rows[i] for i in dialogue.picks(first)]
        )
        timed(CARTAL, "import", "p", batch)
        later = timed(CARTAL, "round", "p", "-n", BATCH, "--json")
    finally:
        timed(CARTAL, "down")
    print()
    print_header("A project", "First round", "Next round", "export --complete", "Its accuracy")
    seconds = (f"{timing.seconds:.1f} s" for timing in (first, later, export))
    print_row(f"{MOST_LABELS} labels", *seconds, f"{dialogue.accuracy(export):.1f}")


def main():
    parts = ["million", "labeling", "rounds", "rare", "project"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    parts = [args.only] if args.only else parts
    require_data()
    with tempfile.TemporaryDirectory() as name:
        if {"million", "labeling"} & set(parts):
            print_header("Work", "Seconds", "Peak MB", "The peer's seconds", "Times as fast")
        if "million" in parts:
            measure_million(Path(name))
        dialogue = Dialogue(Path(name)) if parts != ["million"] else None
        if "labeling" in parts:
            measure_labeling(dialogue)
        empty_the_cache(name)
        if "rounds" in parts:
            measure_rounds(dialogue, args.seeds)
        if "rare" in parts:
            measure_rare_class(dialogue, args.seeds)
        if "project" in parts:
            measure_project(dialogue)


if __name__ == "__main__":
    main()
