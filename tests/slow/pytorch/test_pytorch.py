"""The PyTorch worker, as a command's own child and as a worker of a service."""

import contextlib
import json
import os
import random
import shlex
import struct
import subprocess
from pathlib import Path

import pytest

from tests.support.stack import BINARY, wait_for

BERT = "google/bert_uncased_L-2_H-128_A-2"
TOPICS = {
    "animal": ["dog", "cat", "horse", "cow", "sheep", "wolf"],
    "city": ["paris", "london", "berlin", "rome", "madrid", "vienna"],
}
FILLERS = ["we", "saw", "the", "a", "there", "today", "again", "near", "it", "then"]
FLIPPED = ("3", "10")


def cartal(*args):
    done = subprocess.run([BINARY, *map(str, args), "--json"], capture_output=True, check=False)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def topic_rows(first, n):
    rows = []
    for i in range(first, first + n):
        rng, topic = random.Random(i), list(TOPICS)[i % 2]
        words = rng.sample(FILLERS, 3) + rng.sample(TOPICS[topic], 2)
        rows.append({"id": str(i), "text": " ".join(rng.sample(words, 5)), "label": topic})
    return rows


def confidences(points):
    return {point["id"]: point["confidence"] for point in points}


def least_confident(points, n):
    return {point["id"] for point in sorted(points, key=lambda point: point["confidence"])[:n]}


@pytest.fixture
def seed(tmp_path):
    """Two of the labels are wrong."""
    rows = topic_rows(0, 40)
    for row in rows:
        if row["id"] in FLIPPED:
            row["label"] = "city" if row["label"] == "animal" else "animal"
    return write_rows(tmp_path / "seed.jsonl", rows)


@pytest.fixture
def pool(tmp_path):
    rows = [{"id": row["id"], "text": row["text"]} for row in topic_rows(100, 30)]
    return write_rows(tmp_path / "pool.jsonl", rows)


@pytest.fixture
def bilstm(tmp_path):
    rng = random.Random(0)
    words = [*FILLERS, *TOPICS["animal"], *TOPICS["city"]]
    lines = [" ".join([word, *(f"{rng.gauss(0, 1):.3f}" for _ in range(32))]) for word in words]
    (tmp_path / "words.txt").write_text("\n".join(lines) + "\n")
    return f"bilstm:{tmp_path / 'words.txt'}"


@contextlib.contextmanager
def pytorch_worker(stack):
    command = shlex.split(os.environ["CARTAL_PYTORCH"])
    with subprocess.Popen(command, env=stack.env) as worker:
        try:
            wait_for(lambda: len(stack.call("workers")["workers"]) == 2, 120)
            yield
        finally:
            worker.terminate()
    assert worker.returncode == 0
    assert len(stack.call("workers")["workers"]) == 1


def test_a_saved_network_is_the_evaluated_one(tmp_path):
    rows = [row | {"label": 7.5 if row["label"] == "city" else 2.5} for row in topic_rows(0, 60)]
    train = write_rows(tmp_path / "train.jsonl", rows[:40])
    awkward = [{"id": "long", "text": "é paris 🙂 " * 9000, "label": 7.5}]
    test = write_rows(tmp_path / "test.jsonl", rows[40:] + awkward)
    options = ["--labeled", train, "--learner", BERT, "--task", "regress"]
    pearson = cartal("evaluate", *options, "--test", test, "--predictions", tmp_path / "tried")[0]
    assert pearson["mean"] > 0.9
    cartal("train", *options, "-o", tmp_path / "model")
    tried = [json.loads(line)["value"] for line in (tmp_path / "tried").open()]
    saved = [row["value"] for row in cartal("predict", tmp_path / "model", test)]
    assert saved == pytest.approx(tried, abs=1e-3)
    assert min(saved) >= 2.5 and max(saved) <= 7.5


def test_a_bilstm_learns_word_order_and_is_served(tmp_path, bilstm, start_stack):
    """Averaged vectors could not tell which word comes first."""
    rows = [
        {"text": text, "label": ["travel", first]}
        for animal in TOPICS["animal"]
        for city in TOPICS["city"]
        for text, first in [(f"{animal} {city}", "animal"), (f"{city} {animal}", "city")]
    ]
    train, model = write_rows(tmp_path / "train.jsonl", rows[2:]), tmp_path / "order.model"
    cartal("train", "--labeled", train, "--learner", bilstm, "--balanced", "-o", model)
    stack = start_stack("--model", model, workers=0)
    for row in rows[:2]:
        [served] = stack.call("model_predict", model="order", texts=[row["text"]])["predictions"]
        assert row["label"][1] in served["label"]
        assert {"animal", "city"} - set(served["label"])


def test_the_service_maps_and_picks_as_the_commands_do(stack, seed, pool):
    options = ["-n", 4, "--learner", BERT, "--epochs", 4]
    stack.cartal("import", "topics", seed, pool)
    assert "needs the PyTorch worker" in stack.run("round", "topics", *options).stderr
    with pytorch_worker(stack):
        failed = stack.run("round", "topics", "-n", 4, "--learner", seed.parent)
        assert failed.returncode == 1 and f"learner {seed.parent}" in failed.stderr
        picks = stack.json("round", "topics", *options, timeout=600)
    kept = stack.call("rounds", project="topics")["rounds"][-1]["round"]
    alone = cartal("sample", "--labeled", seed, "--pool", pool, *options)
    assert [(p["id"], p["score"]) for p in picks] == [(p["id"], p["score"]) for p in alone]
    points = stack.json("map", "topics", "--round", kept)
    assert set(FLIPPED) < least_confident(points, 8)
    built_in = cartal("map", "--labeled", seed, "--epochs", 4)
    assert confidences(points) != pytest.approx(confidences(built_in), abs=0.01)


def test_a_map_finds_wrong_labels(seed, bilstm):
    points = cartal("map", "--labeled", seed, "--learner", bilstm, "--epochs", 8)
    assert set(FLIPPED) < least_confident(points, 8)


def test_the_published_g_reads_representations(seed, pool, bilstm):
    options = ["--labeled", seed, "--pool", pool, "-n", 5]
    by_g = cartal("sample", *options, "--strategy", "cal-paper", "--learner", bilstm, "--epochs", 5)
    by_margin = cartal("sample", *options, "--strategy", "margin")
    assert len(by_g) == 5
    assert [pick["id"] for pick in by_g] != [pick["id"] for pick in by_margin]


def test_a_killed_command_leaves_nothing_behind(tmp_path, seed, bilstm):
    scratch = tmp_path / "tmp"
    scratch.mkdir()
    command = [BINARY, "evaluate", "--labeled", seed, "--learner", bilstm, "--epochs", "1000"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}) as process:
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        child = Path("/proc", wait_for(children.read_text).strip(), "cmdline")
        process.kill()
    wait_for(lambda: not list(scratch.glob("cartal-*")))
    wait_for(lambda: not child.exists() or not child.read_bytes())


def test_a_model_file_cannot_name_code_to_run():
    from cartal_pytorch import networks

    data = networks.serialize(networks.Transformer.pretrained(BERT, 2))
    end = 4 + struct.unpack_from("<I", data)[0]
    description = json.loads(data[4:end])
    description["config"] |= {
        "auto_map": {"AutoModel": "./absent--code.Model"},
        "attn_implementation": "absent/kernel",
    }
    changed = json.dumps(description).encode()
    network = networks.restore(struct.pack("<I", len(changed)) + changed + data[end:])
    assert type(network.body).__name__ == "BertModel"
    assert network.body.config._attn_implementation in ("sdpa", "eager")
