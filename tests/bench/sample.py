"""`cartal sample`, from files to a batch, beside other tools in the same run."""

import argparse
import json
import sys
from pathlib import Path

import harness

PEERS = Path(__file__).with_name("peers.py")
BATCH = 50
RUNS = 5


def compare(workload, peers):
    files = ["--labeled", workload.labeled, "--pool", workload.pool]
    ours = harness.median_of(RUNS, harness.CARTAL, "sample", *files, "-n", BATCH, "--json")
    assert len(ours.output.splitlines()) == BATCH
    figures = f"{ours.seconds:.2f}", f"{ours.megabytes:,.0f}"
    harness.print_row(workload.name, "cartal", *figures, "", "")
    for name, *options in peers:
        peer = harness.timed(sys.executable, PEERS, name, workload.labeled, workload.pool, *options)
        report = json.loads(peer.output)
        assert len(report["ids"]) == BATCH
        harness.print_row(
            "",
            f"{name}, one process" if options else name,
            f"{peer.seconds:.1f}",
            f"{peer.megabytes:,.0f}",
            f"{peer.seconds / ours.seconds:.1f}",
            f"{report['featurizing'] / peer.seconds:.0%}",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    args = parser.parse_args()

    scikit_learn = ["scikit-learn"]
    others = [["scikit-learn", "--processes", 1], ["small-text"], ["modAL"]]
    harness.print_header("Pool", "Tool", "Seconds", "Peak MB", "Times cartal's time", "Featurizing")
    compare(harness.from_wordnet(args.rows), [scikit_learn])
    harness.require_data()
    compare(harness.generated(args.rows, 4), [scikit_learn, *others])
    compare(harness.generated(args.rows, 2), [scikit_learn])
    compare(harness.generated(args.rows, 77), [scikit_learn])
    compare(harness.dialogue(), [scikit_learn, *others[1:]])


if __name__ == "__main__":
    main()
