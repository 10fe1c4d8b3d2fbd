"""The parts of strategies.py on pools as people have them: off-topic texts, rare classes,
screening, scores and several labels. Each runs on n-grams, and with the encoder beside them."""

import csv
import os
import random
import statistics
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness import DATA, print_header, print_row
from simulation import (
    ENCODER,
    Protocol,
    Standings,
    compare,
    compare_files,
    kept,
    kept_rows,
    low_budget,
    output_of,
    paired_gain,
    read_rows,
    split,
    vectors_of,
    with_vectors,
)

DIALOGUE = DATA / "pools/dialogue.jsonl"
OFF_TOPIC_SHARE, RARE_SHARE = 0.3, 0.035
OFF_TOPIC = {
    "trec": "disapere",
    "agnews": "dialogue",
    "disapere": "agnews",
    "subj": "dialogue",
    "offensive": "subj",
}
CUT_CLASS = {"agnews": "Sports", "trec": "LOC", "disapere": "arg_request", "subj": "subjective"}


def features(encoder: bool, train: Path, test: Path) -> tuple[object, ...]:
    return (*with_vectors(train, test), "--features", "both") if encoder else ()


def print_areas(title: str, results: dict[str, Standings], beside: str | None, rival: str) -> None:
    print(f"\n{title}\n")
    print_header("Strategy", *results, "Mean area", f"Over {rival}")
    for name in next(iter(results.values())):
        rows = [result[name] for result in results.values()]
        cells = [
            f"{100 * row['area']:.1f}"
            + (f" ({100 * row[beside]:.0f}%)" if beside and row[beside] is not None else "")
            for row in rows
        ]
        mean = f"{100 * statistics.mean(row['area'] for row in rows):.2f}"
        print_row(name, *cells, mean, paired_gain(results, name, rival) if name != rival else "")


def off_topic_texts(data: str) -> Path:
    source = OFF_TOPIC[data]
    n = round(len(read_rows(split(data, "train"))) * OFF_TOPIC_SHARE / (1 - OFF_TOPIC_SHARE))
    rows = read_rows(DIALOGUE if source == "dialogue" else split(source, "train"))
    return kept_rows(f"{data}-off-topic", rows[:n])


def bench_off_topic(encoder: bool) -> None:
    results: dict[str, dict[str, Standings]] = {"skip": {}, "guess": {}}
    for data in OFF_TOPIC:
        clean = features(encoder, split(data, "train"), split(data, "test"))
        ceiling = compare(data, low_budget(data), ["cal"], *clean)["cal"]
        texts = off_topic_texts(data)
        vectors = ("--off-topic-vectors", vectors_of(texts)) if encoder else ()
        for answer, by_set in results.items():
            mixed = (*clean, "--off-topic", texts, *vectors, "--off-topic-answer", answer)
            strategies = ["cal", "cal:g=none", "margin", "random"]
            by_set[data] = compare(data, low_budget(data), strategies, *mixed)
            by_set[data]["cal on the clean pool"] = ceiling
    for answer, by_set in results.items():
        print_areas(f"Off-topic texts, {answer}: area (picks wasted)", by_set, "wasted", "random")
        print(f"\ncal over cal:g=none: {paired_gain(by_set, 'cal', 'cal:g=none')}")


def cut_pool(data: str) -> Path:
    rows = read_rows(split(data, "train"))
    members = [row["id"] for row in rows if row["label"] == CUT_CLASS[data]]
    dropped = set(members[round((len(rows) - len(members)) * RARE_SHARE / (1 - RARE_SHARE)) :])
    return kept_rows(f"{data}-rare", (row for row in rows if row["id"] not in dropped))


def bench_rare(encoder: bool) -> None:
    results = {}
    for data, target in CUT_CLASS.items():
        train, test = cut_pool(data), split(data, "test")
        options = ("--metric", "macro-f1", "--target", target, *features(encoder, train, test))
        strategies = ["cal", "margin", "random"]
        results[data] = compare_files(train, test, low_budget(data), strategies, *options)
    print_areas("A rare class: macro-F1 area (share found)", results, "rare_found", "margin")
    for data, standings in results.items():
        print(f"cal over margin on {data}: {paired_gain({data: standings}, 'cal', 'margin')}")


def screening_records() -> Path:
    """Without repeated texts, which cartal would leave out and ASReview would not."""
    records = {}
    with (DATA / "as-published/Kitchenham_2010.csv").open(encoding="utf-8", newline="") as lines:
        for row in csv.DictReader(lines):
            text = f"{row['title']} {row['abstract']}"
            label = "relevant" if row["label_included"] == "1" else "irrelevant"
            record = {"id": row["record_id"], "text": text, "label": label}
            record |= {key: row[key] for key in ("title", "abstract")}
            records.setdefault(" ".join(text.casefold().split()), record)
    return kept_rows("kitchenham", records.values())


def bench_screening() -> None:
    records = screening_records()
    protocol = Protocol("screening", initial=2, batch=1, rounds=1, seeds=10)
    run = partial(compare_files, records, records, protocol)
    starts = kept(
        "kitchenham-starts.csv", lambda p: run(["random"], "--cover-classes", "--picks", p)
    )
    peer = Path(__file__).with_name("peer_screening.py")
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    replay = kept(
        "kitchenham-asreview.csv",
        lambda p: p.write_text(output_of(sys.executable, peer, records, starts, env=one_thread)),
    )
    protocol.batch = 10
    options = ("--cover-classes", "--metric", "reading-saved", "--target", "relevant")
    plain = run(["relevance"], *options, "--replay", replay)
    encoded = run(["relevance"], *options, "--encoder", f"{ENCODER}:int8")
    print("\nKitchenham 2010: records read to a recall of 95%\n")
    print_header("Tool", "Records read", "Standard error")
    rows = plain | {"relevance with the encoder": encoded["relevance"]}
    n = len(read_rows(records))
    for name, row in rows.items():
        error = n * statistics.stdev(row["areas"]) / protocol.seeds**0.5
        print_row(name, f"{row['read']:.0f}", f"{error:.0f}")


def joined_news(name: str, n: int) -> Path:
    """One or two news items as one text, with the classes of both."""
    rows, rng, joined = read_rows(split("agnews", name)), random.Random(0), []
    for i in range(n):
        parts = [rows.pop() for _ in range(rng.choice((1, 2)))]
        text, labels = " ".join(p["text"] for p in parts), sorted({p["label"] for p in parts})
        joined.append({"id": f"{name}-{i}", "text": text, "label": labels})
    return kept_rows(f"joined-news-{name}", joined)


def bench_tasks(encoder: bool) -> None:
    intimacy = DATA / "scaling/intimacy-train.jsonl", DATA / "scaling/intimacy-test.jsonl"
    for title, (train, test) in {
        "intimacy, correlation": intimacy,
        "joined news, micro-F1": (joined_news("train", 2500), joined_news("test", 800)),
    }.items():
        options = features(encoder, train, test)
        standings = compare_files(train, test, low_budget(title), ["cal", "random"], *options)
        print_areas("Other kinds of label: area", {title: standings}, None, "random")


PARTS: dict[str, Callable[[], None]] = {"screening": bench_screening}
for part, bench in {"off-topic": bench_off_topic, "rare": bench_rare, "tasks": bench_tasks}.items():
    PARTS[part] = partial(bench, encoder=False)
    PARTS[f"{part}-encoder"] = partial(bench, encoder=True)
