"""The figures of docs/results.md: strategies.py [PART...], or all parts without any.

Other tools' picks and the encoder's vectors do not depend on cartal's strategies, so they are
computed once and kept among the benchmark inputs.
"""

import os
import resource
import statistics
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import real_pools
from harness import print_header, print_row, require_data
from simulation import (
    FIVE_SETS,
    Protocol,
    compare,
    kept,
    low_budget,
    output_of,
    paired_gain,
    split,
    vector_options,
)

SMALL_TEXT = ["small-text/margin", "small-text/least-confidence"]
ACTIVE_ML = [f"scikit-activeml/{name}" for name in ("margin", "falcun", "badge", "clue")]
IN_BOTH = [["random", "margin", "least-confidence", "entropy"], ["dal", "contrastive"]]


def paper(data):
    initial, seeds = 1000 if data == "agnews" else 500, 3 if data == "banking77" else 5
    return Protocol(f"{data}-paper", initial, 50, 30, seeds)


def run_peer(peer, data, protocol, *options):
    one_round = Protocol("", protocol.initial, 1, 1, protocol.seeds)
    starts = kept(
        f"{protocol.name}-starts.csv",
        lambda path: compare(data, one_round, ["random"], "--picks", path),
    )
    return output_of(
        *(sys.executable, Path(__file__).with_name("peer_strategies.py"), peer),
        *(split(data, "train"), starts, "--batch", protocol.batch, "--rounds", protocol.rounds),
        *options,
        env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
    )


def peer_picks(peer, data, protocol):
    def make(path):
        path.write_text(run_peer(peer, data, protocol))

    return kept(f"{protocol.name}-{peer}.csv", make).read_text()


def compare_with_peers(data, protocol, strategies, peers):
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as picks:
        picks.write("strategy,seed,id\n")
        picks.writelines(peer_picks(peer, data, protocol) for peer in peers)
        picks.flush()
        return compare(data, protocol, strategies, "--replay", picks.name)


def print_results(title, results):
    print(f"\n{title}: area / final accuracy, in percent\n")
    print_header("Strategy", *results, "Mean area", "Over random", "cal over it")
    for name in next(iter(results.values())):
        rows = [result[name] for result in results.values()]
        print_row(
            name,
            *(f"{100 * row['area']:.1f} / {100 * row['final']:.1f}" for row in rows),
            f"{100 * statistics.mean(row['area'] for row in rows):.2f}",
            *(
                paired_gain(results, a, b) if a != b else ""
                for a, b in ((name, "random"), ("cal", name))
            ),
        )


def on_five_sets(strategies, options=lambda data: ()):
    return {d: compare(d, low_budget(d), strategies, *options(d)) for d in FIVE_SETS}


def bench_low():
    ours = ["cal", "cal:g=none", "margin", "random"]
    results = {
        d: compare_with_peers(d, low_budget(d), ours, SMALL_TEXT + ACTIVE_ML) for d in FIVE_SETS
    }
    print_results("Low budget", results)


def bench_paper():
    ours, peers = ["cal", "margin", "random"], ["small-text/margin", "scikit-activeml/falcun"]
    results = {d: compare_with_peers(d, paper(d), ours, peers) for d in [*FIVE_SETS, "banking77"]}
    print_results("Paper protocol", results)


def bench_trec():
    results = compare("trec", replace(paper("trec"), seeds=10), ["cal", "random"])
    print_results("Paper protocol, 10 seeds", {"trec": results})


def bench_noise():
    results = on_five_sets(["cal", "margin", "random"], lambda _: ("--noise", 0.2))
    print_results("Low budget, 20% of labels wrong", results)


def bench_vectors():
    strategies = ["cal", "margin", "random"]
    print_results("Low budget, the encoder's vectors", on_five_sets(strategies, vector_options))


def bench_cal_paper():
    strategies = ["cal", "cal-paper", "random"]
    results = {
        d: compare(d, replace(low_budget(d), seeds=2), strategies, *vector_options(d))
        for d in FIVE_SETS
    }
    print_results("Low budget, the encoder's vectors, 2 seeds", results)


def bench_both():
    strategies = ["cal", "cal:g=none", "random"]
    results = on_five_sets(strategies, lambda d: (*vector_options(d), "--features", "both"))
    print_results("Low budget, vectors and n-grams", results)


def cpu_seconds(function, *arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    function(*arguments)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def bench_speed():
    """In CPU time, because cartal uses all cores and small-text one."""
    print("\nThe paper protocol on trec, 5 seeds, in CPU-seconds\n")
    print_header("Strategies", "cartal", "small-text", "Ratio")
    protocol, times = paper("trec"), {}
    for names in IN_BOTH:
        peers = ",".join(f"small-text/{name}" for name in names)
        times[", ".join(names)] = (
            cpu_seconds(compare, "trec", protocol, names),
            cpu_seconds(run_peer, peers, "trec", protocol, "--test", split("trec", "test")),
        )
    times["all six"] = tuple(map(sum, zip(*times.values(), strict=True)))
    for name, (ours, theirs) in times.items():
        print_row(name, f"{ours:.1f}", f"{theirs:.1f}", f"{theirs / ours:.1f}")


PARTS = {
    "low": bench_low,
    "paper": bench_paper,
    "trec": bench_trec,
    "noise": bench_noise,
    "vectors": bench_vectors,
    "cal-paper": bench_cal_paper,
    "both": bench_both,
    "speed": bench_speed,
    **real_pools.PARTS,
}

if __name__ == "__main__":
    require_data()
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
