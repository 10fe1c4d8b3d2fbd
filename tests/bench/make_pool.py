"""Writes any number of short labeled texts as JSON Lines, for benchmarks of speed and memory.

A text is two runs of words from sources of one class. It says nothing about accuracy.
"""

import argparse
import json
import random
from pathlib import Path

WORDNET = Path("/usr/share/wordnet/data.noun")
CATEGORIES = {"05": "animal", "06": "artifact", "18": "person", "20": "plant"}
WORDS_IN_A_RUN = 10


def wordnet_rows():
    for line in WORDNET.open(encoding="utf-8"):
        head, _, gloss = line.partition(" | ")
        if gloss and (label := CATEGORIES.get(head.split()[1])):
            yield label, gloss


def folder_rows(folder):
    for path in sorted(folder.glob("*.jsonl")):
        for row in map(json.loads, path.open(encoding="utf-8")):
            yield row["label"], row["text"]


def some_words(rng, sources):
    words = rng.choice(sources)
    first = rng.randint(0, max(0, len(words) - WORDS_IN_A_RUN))
    return " ".join(words[first : first + WORDS_IN_A_RUN])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int)
    parser.add_argument("--source", type=Path, help="a folder of JSON Lines; by default WordNet")
    parser.add_argument("--unlabeled", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    sources = {}
    for label, text in folder_rows(args.source) if args.source else wordnet_rows():
        sources.setdefault(label, []).append(text.split())
    rng = random.Random(args.seed)
    for number, label in enumerate(rng.choices(sorted(sources), k=args.rows)):
        text = f"{some_words(rng, sources[label])} {some_words(rng, sources[label])}"
        row = {"id": f"{args.seed}-{number}", "text": text}
        print(json.dumps(row if args.unlabeled else row | {"label": label}))


if __name__ == "__main__":
    main()
