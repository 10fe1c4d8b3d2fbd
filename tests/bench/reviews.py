"""NLPeer's tasks on F1000RD and DISAPERE. Arguments, such as --encoder, go to the learned tasks."""

import json
import sys
from tempfile import TemporaryDirectory

from harness import CARTAL, DATA, print_header, print_row, require_data, timed

F1000RD = DATA / "reviews/f1000rd"
ANSWERS = ["--answers", F1000RD / "exp_links.csv"]


def reviews(*arguments):
    output = timed(CARTAL, "reviews", *arguments, "--json").output
    return [json.loads(line) for line in output.splitlines()]


def show(name, metrics, *arguments):
    for row in reviews(*arguments, *sys.argv[1:]):
        if row["metric"] in metrics:
            kinds = [kind for kind in ("baseline", "length", "random") if kind in row]
            print_row(
                name,
                row["metric"],
                f"{row['median']:.3f} ± {row['deviation']:.3f}",
                f"{row['low']:.3f} to {row['high']:.3f}",
                ", ".join(f"{kind} {row[kind]:.3f}" for kind in kinds),
            )


def main():
    require_data()
    with TemporaryDirectory() as folder:
        timed("tar", "-C", folder, "-xf", F1000RD / "itg.tar.xz")
        print_header("Links", "Precision", "Recall", "F1")
        for split in ("train", "dev", "test"):
            splits = ["--splits", F1000RD / "splits.csv", "--split", split]
            row = reviews("links", folder, *ANSWERS, *splits)[-1]
            print_row(split, *(f"{row[key]:.3f}" for key in ("precision", "recall", "f1")))
        print()
        print_header("Task", "Metric", "Median", "95% interval", "Baselines")
        train, dev, test = (F1000RD / f"pragmatics-{s}.jsonl" for s in ("train", "dev", "test"))
        show("pragmatics", ["macro_f1"], "pragmatics", train, dev, "--test", test)
        show("skimming", ["mrr", "auroc"], "skim", folder, *ANSWERS, "--folds", 5)
        ratings = DATA / "reviews/disapere-ratings.jsonl"
        for name, corpus in (("score, DISAPERE", ratings), ("score, F1000RD", folder)):
            show(name, ["rmse", "rmse_saved"], "score", corpus, "--folds", 5)


if __name__ == "__main__":
    main()
