"""Skipped texts and corrected labels, from files and in the service."""

import json

import pytest

from tests.support.study import make_truth


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture
def files(tmp_path):
    """A pool that is 30% off topic, and a first batch in which those were left blank."""
    truth = make_truth(900, off_topic=0.3, noise=0.2)
    rows = [{"id": i, "text": text, "label": label} for i, (text, label) in truth.items()]
    pool = write_rows(tmp_path / "pool.jsonl", [{"id": r["id"], "text": r["text"]} for r in rows])
    return truth, pool, write_rows(tmp_path / "batch.jsonl", rows[:90])


def test_skips_keep_their_like_out_of_the_batch(shared_stack, files):
    truth, pool, batch = files
    options = ["--labeled", batch, "--pool", pool, "-n", 40]
    done = shared_stack.run("sample", *options, "--skipped", batch, "--json")
    picks = [json.loads(line)["id"] for line in done.stdout.splitlines()]
    by_margin = [
        pick["id"] for pick in shared_stack.json("sample", *options, "--strategy", "margin")
    ]
    assert (
        sum(truth[i][1] is None for i in picks) <= 8 < sum(truth[i][1] is None for i in by_margin)
    )
    assert not set(picks) & set(list(truth)[:90])
    assert "people skip" in done.stderr and "typical words" in done.stderr
    assert "people skip" in shared_stack.run("map", "--labeled", batch, "--skipped", batch).stderr

    shared_stack.cartal("import", "p", batch, pool)
    blank = [i for i in list(truth)[:90] if truth[i][1] is None]
    shared_stack.call("skip", project="p", annotator="ana", ids=blank)
    assert [pick["id"] for pick in shared_stack.json("round", "p", "-n", 40)] == picks
    region = shared_stack.call("round_show", project="p")["barren"][0]
    assert region["cause"] == "skipped" and truth[region["examples"][0]["id"]][1] is None
    assert "people skip" in shared_stack.run("map", "p").stderr


def test_the_later_label_of_an_id_wins(shared_stack, files, tmp_path):
    _, pool, batch = files
    rows = [row for row in map(json.loads, batch.open()) if row["label"]]
    fixes = [row | {"label": "tools" if row["label"] == "birds" else "birds"} for row in rows[:9]]
    twice = [
        "--labeled",
        write_rows(tmp_path / "seed.jsonl", rows),
        "--labeled",
        write_rows(tmp_path / "fix.jsonl", fixes),
    ]
    once = ["--labeled", write_rows(tmp_path / "fixed.jsonl", rows[9:] + fixes)]
    assert shared_stack.json("sample", *twice, "--pool", pool) == shared_stack.json(
        "sample", *once, "--pool", pool
    )
    for name, options in [("twice", twice), ("once", once)]:
        shared_stack.cartal("train", *options, "-o", tmp_path / name)
    assert (tmp_path / "twice").read_bytes() == (tmp_path / "once").read_bytes()


def test_an_option_without_effect_is_noted(shared_stack, files):
    _, pool, batch = files
    shared_stack.cartal("import", "noted", batch, pool)
    options = ["--strategy", "margin", "--g", "rbf"]
    for command in (["sample", "--labeled", batch, "--pool", pool], ["round", "noted"]):
        assert "--g has no effect" in shared_stack.run(*command, *options).stderr
