"""Table 2 of Verma, Roychowdhury and Ghosal (2022), on PolitePEER in place of their private data.

Tones 1-2, 3 and 4-5 are the classes, and the tone itself is the score. Five folds.
"""

import argparse
import json
import re
import tempfile
from collections import Counter
from pathlib import Path

from harness import CARTAL, DATA, print_header, print_row, require_data, timed

CLASSES = {1: "impolite", 2: "impolite", 3: "neutral", 4: "polite", 5: "polite"}


def normalize(text):
    """ICLR rows alone have spaced punctuation and no apostrophes, which would give them away."""
    return " ".join(re.findall(r"\w+|[^\w\s]", re.sub("['\u2019]", "", text)))


def read_items():
    rows = map(json.loads, (DATA / "reviews/politepeer.jsonl").open())
    return [row | {"text": normalize(row["text"]), "label": CLASSES[row["tone"]]} for row in rows]


def evaluate(path, *options):
    """Each (part, metric) as a table cell."""
    command = [CARTAL, "evaluate", "--labeled", path, "--folds", 5, "--by", "venue", "--json"]
    rows = map(json.loads, timed(*command, *options).output.splitlines())
    return {
        (row["part"], row["metric"]): f"{row['mean']:.3f} ± {(row['high'] - row['low']) / 2:.3f}"
        for row in rows
        if row["part"] in ("all", "ICLR")
    }


def commonest_share(items, key):
    """The accuracy of giving each item the commonest label of those with its key."""
    labels = {key(item): Counter() for item in items}
    for item in items:
        labels[key(item)][item["label"]] += 1
    return f"{sum(max(counts.values()) for counts in labels.values()) / len(items):.3f}"


def models(options):
    yield "n-grams", []
    if options.vectors:
        yield "averaged word vectors", ["--encoder", options.vectors, "--features", "vectors"]
        yield "BiLSTM", ["--learner", f"bilstm:{options.vectors}"]
    frozen = ["--encoder", options.encoder]
    yield f"{options.encoder}, frozen", [*frozen, "--features", "vectors"]
    yield f"{options.encoder}, frozen, with n-grams", frozen
    for name in options.fine_tune:
        yield f"{name}, fine-tuned", ["--learner", name]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vectors", help="a file of word vectors")
    parser.add_argument("--encoder", default="all-MiniLM-L6-v2")
    parser.add_argument("--fine-tune", nargs="*", default=[], metavar="NAME")
    parser.add_argument("--only", default="", metavar="REGEX", help="the rows to measure")
    options = parser.parse_args()
    require_data()
    items = read_items()
    iclr = [item for item in items if item["venue"] == "ICLR"]
    print_header("Model", "Accuracy", "Pearson", "L1", "ICLR accuracy", "ICLR Pearson")
    for name, key in ("majority class", lambda _: 0), ("venue alone", lambda item: item["venue"]):
        print_row(name, commonest_share(items, key), "", "", commonest_share(iclr, key), "")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "politepeer.jsonl")
        path.write_text("".join(json.dumps(item) + "\n" for item in items))
        for name, flags in models(options):
            if re.search(options.only, name):
                cells = evaluate(path, *flags)
                cells |= evaluate(path, "--label", "tone", "--task", "regress", *flags)
                overall = [cells["all", metric] for metric in ("accuracy", "pearson", "mae")]
                print_row(name, *overall, cells["ICLR", "accuracy"], cells["ICLR", "pearson"])


if __name__ == "__main__":
    main()
