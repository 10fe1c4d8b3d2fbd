"""How many of each strategy's picks are impolite, with the harshness paper's seed."""

import json
import statistics
import subprocess
import tempfile
from pathlib import Path

from harness import CARTAL, DATA, print_header, print_row, require_data

SEEDS, PICKS = 10, 100
STRATEGIES = {
    "cal": [],
    "margin": [],
    "relevance": ["--target", "harsh"],
    "cal-paper": [],
    "random": [],
}


def read(name):
    return [json.loads(line) for line in (DATA / "reviews" / name).open()]


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def cartal(*arguments):
    command = [CARTAL, *map(str, arguments), "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return [json.loads(line) for line in done.stdout.split("\n")[:-1]]


def letters(row):
    """The data sets space their punctuation differently."""
    return "".join(filter(str.isalnum, row["text"].casefold()))


def report(name, batches):
    shares = [statistics.mean(row["tone"] <= 2 for row in batch) for batch in batches]
    error = f" ± {100 * statistics.stdev(shares) / len(shares) ** 0.5:.1f}" if shares[1:] else ""
    words = statistics.mean(len(row["text"].split()) for batch in batches for row in batch)
    print_row(name, f"{100 * statistics.mean(shares):.1f}{error}", f"{words:.0f}")


def main(folder):
    pool = {row["id"]: row for row in read("politepeer.jsonl") if row["venue"] == "ICLR"}
    pool_file = write(folder / "pool.jsonl", ({"id": i, "text": pool[i]["text"]} for i in pool))
    in_pool = set(map(letters, pool.values()))
    quotes, sentences = (
        write(folder / name, (row for row in read(name) if letters(row) not in in_pool))
        for name in ("harsh-quotes.jsonl", "peer-review-analyze.jsonl")
    )
    batches = {name: [] for name in STRATEGIES}
    for seed in range(SEEDS):
        rows = cartal("draw", quotes, "-n", 250, "--seed", seed)
        by_sentiment = ["--by", "sentiment", "--label", "", "--set-label", "academic"]
        rows += cartal("draw", sentences, "-n", 750, *by_sentiment, "--seed", seed)
        files = ["--labeled", write(folder / "seed.jsonl", rows), "--pool", pool_file]
        for name, options in STRATEGIES.items():
            picks = cartal(
                "sample", *files, "-n", PICKS, "--seed", seed, "--strategy", name, *options
            )
            batches[name].append([pool[pick["id"]] for pick in picks])

    print_header(f"{PICKS} picks", "Tone 1 or 2, % ± standard error", "Mean words")
    for name in STRATEGIES:
        report(f"`{name}`", batches[name])
    report("the shortest rows", [sorted(pool.values(), key=lambda row: len(row["text"]))[:PICKS]])
    report(f"the whole pool, {len(pool)} rows", [pool.values()])


if __name__ == "__main__":
    require_data()
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
