"""The share of a pool that people answer before the real service certifies it.

Arguments name the runs, such as `subj`, `subj:random` or `screening`.
"""

import csv
import json
import os
import struct
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from tests.bench.harness import CARTAL, DATA, INPUTS, print_header, print_row, require_data
from tests.rounds.test_wire import unpack_strings, worker
from tests.support.stack import Stack
from tests.support.study import Study

ENCODER = "all-MiniLM-L6-v2"
DIMENSION = 384
VECTORS = Path(os.environ.get("BENCH_VECTORS", INPUTS))
SETS = ("banking77", "agnews", "subj")
Truth = dict[str, tuple[str, str]]


def embed(source: Path, target: Path) -> np.ndarray:
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        command = [CARTAL, "embed", source, "--encoder", ENCODER, "-o", target]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return np.load(target)


@contextmanager
def service(known: dict[str, np.ndarray]):
    """A stack whose `embed` jobs take the pool's vectors from the cache."""
    with tempfile.TemporaryDirectory() as home:

        def look_up(params: dict, frames: list[bytes]) -> tuple[dict, list[bytes]]:
            texts = unpack_strings(frames[0])
            for unit in params.get("units", []):
                texts = texts[unit * params["piece"] :][: params["piece"]]
            texts = [" ".join(text.split()) for text in texts]
            if new := [text for text in texts if text not in known]:
                source = Path(tempfile.mkdtemp(dir=home)) / "new.jsonl"
                source.write_text("".join(json.dumps({"text": text}) + "\n" for text in new))
                known.update(zip(new, embed(source, source.with_suffix(".npy")), strict=True))
            values = np.array([known[text] for text in texts]).reshape(-1, DIMENSION)
            scales = (abs(values).max(axis=1) / 32767).astype("<f4")
            rounded = np.rint(values / scales[:, None]).astype("<i2")
            frame = struct.pack("<II", *values.shape) + scales.tobytes() + rounded.tobytes()
            return {"identity": ENCODER, "dimension": DIMENSION}, [frame]

        stack = Stack(home, workers=0)
        options = ["--connect", stack.endpoint, "--without", "embed"]
        with open(Path(home) / "worker.log", "w") as log:
            rounds = subprocess.Popen([CARTAL, "worker", *options], env=stack.env, stderr=log)
        try:
            with worker(stack, "embed", look_up):
                yield stack
        finally:
            rounds.terminate()
            rounds.wait()
            stack.stop()


def pursue(study: Study, batch: int) -> dict:
    """Answers `batch` items between two rounds, and 20 between two looks at an audit."""
    while True:
        study.work(until=lambda goal: goal["phase"] != "learning", n=batch)
        goal = study.work(until=lambda goal: goal["phase"] != "auditing", n=20)
        if goal["met"]:
            return goal


def report(name: str, study: Study, goal: dict, true: float) -> None:
    answers = len(study.answered)
    share = f"{answers / len(study.truth):.1%}"
    audits = f"{goal['audits']} ({goal['audited']})"
    print_row(name, answers, share, audits, goal["low"], goal["estimate"], f"{true:.4f}")


def certify(run: str) -> None:
    name, _, strategy = run.partition(":")
    source = DATA / "suite" / name / "train.jsonl"
    rows = [json.loads(line) for line in source.open()]
    truth: Truth = {row["id"]: (row["text"], row["label"]) for row in rows}
    vectors = embed(source, VECTORS / f"{name}-train.npy")
    known = dict(zip((" ".join(row["text"].split()) for row in rows), vectors, strict=True))
    settings = {"classes": sorted({row["label"] for row in rows}), "encoder": ENCODER}
    with service(known) as stack:
        study = Study(stack, truth, goal="accuracy=0.95", **settings)
        if strategy:
            study.call("project_set", strategy=strategy)
        goal = pursue(study, 250 if strategy == "random" else 50)
        right = [row["label"] == truth[row["id"]][1] for row in study.export()]
        report(run, study, goal, sum(right) / len(right))


def screen() -> None:
    with (DATA / "as-published/Kitchenham_2010.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    truth: Truth = {
        str(i): (f"{row['title']} {row['abstract']}", row["label_included"])
        for i, row in enumerate(rows)
    }
    with service({}) as stack:
        study = Study(stack, truth, classes=["0", "1"], goal="recall=0.95", target="1")
        goal = pursue(study, 20)
        wanted = {i for i, (_, label) in truth.items() if label == "1"}
        report("screening", study, goal, len(wanted & set(study.answered)) / len(wanted))


if __name__ == "__main__":
    require_data()
    print_header("Run", "Answers", "Share", "Audits (last draws)", "Bound", "Estimate", "Truth")
    for run in sys.argv[1:] or [*SETS, *(f"{name}:random" for name in SETS), "screening"]:
        if run == "screening":
            screen()
        else:
            certify(run)
