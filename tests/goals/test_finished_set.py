"""`export --complete`, its splits and its datasheet."""

from collections import Counter, defaultdict

from tests.support.study import make_truth


def test_without_a_model_it_says_what_is_missing(study):
    run = study(20)
    refused = run.stack.run("export", run.project, "--complete")
    assert refused.returncode == 1 and "two different labels" in refused.stderr
    assert "--complete" in run.stack.run("export", run.project, "--split", "80,10,10").stderr


def test_it_learns_from_the_latest_labels(study):
    run = study(300, settings={"retrain_every": 0})
    run.answer(list(run.truth)[:60])
    rows = run.export()
    assert [row["id"] for row in rows] == list(run.truth)
    assert sum(row["label"] == run.truth[row["id"]][1] for row in rows) > 290
    assert {row["confidence"] for row in rows[:60]} == {1}
    page = run.call("export_complete")
    assert [(r["label"], r["label_source"]) for r in page["items"]] == [
        (r["label"], r["label_source"]) for r in rows
    ]
    assert page["certificate"] == 0 and run.call("rounds")["rounds"] == []


def test_scores_come_with_an_error(study):
    truth = {i: (text, 1.5 * (topic == "fruit")) for i, (text, topic) in make_truth(300).items()}
    run = study(0, truth=truth, settings={"task": "regress"})
    run.answer(list(truth)[:120])
    rows = run.export()[120:]
    error = (sum((row["label"] - truth[row["id"]][1]) ** 2 for row in rows) / len(rows)) ** 0.5
    assert error / 2 < rows[0]["error"] < 2 * error < 1
    assert rows[0]["confidence"] is None


def test_splits_keep_copies_together_and_test_on_random_draws(study):
    truth = make_truth(600, weights=(1, 2, 6))
    truth |= {f"copy-{i}": (text.upper(), topic) for i, (text, topic) in list(truth.items())[:100]}
    run = study(0, truth=truth, settings={"retrain_every": 0})
    run.answer(list(truth)[200:260])
    done = run.call(
        "round_wait", round=run.call("round_start", strategy="random", count=150)["round"]
    )
    drawn = {pick["text"].lower() for pick in done["picks"]}
    run.answer([pick["id"] for pick in done["picks"]])
    rows = run.export("--split", "70,20,10")
    parts = defaultdict(set)
    for row in rows:
        parts[row["text"].lower()].add(row["split"])
    assert all(len(part) == 1 for part in parts.values())
    test = [row for row in rows if row["split"] == "test"]
    assert 55 <= len(test) <= 85
    assert all(row["label_source"] == "person" and row["text"].lower() in drawn for row in test)
    sizes, dev = (
        Counter(r["label"] for r in rows),
        Counter(r["label"] for r in rows if r["split"] == "dev"),
    )
    assert all(abs(dev[name] / sizes[name] - 0.2) < 0.07 for name in sizes)


def test_own_columns_and_markup_stay_as_given(study, tmp_path):
    hostile = "<script>alert(1)</script> | *x*"
    run = study(
        90,
        settings={"guidelines": hostile, "classes": [hostile], "descriptions": {hostile: hostile}},
    )
    run.call(
        "import", items=[{"id": "m", "text": "a pear", "metadata": {"confidence": "high", "n": 1}}]
    )
    run.answer(list(run.truth)[:30])
    for name in ("sheet.html", "sheet.md"):
        rows = run.export("--datasheet", tmp_path / name)
    assert (rows[-1]["given_confidence"], rows[-1]["n"]) == ("high", 1) and rows[-1][
        "confidence"
    ] <= 1
    page, markdown = (tmp_path / "sheet.html").read_text(), (tmp_path / "sheet.md").read_text()
    assert "<script>" not in page and "&lt;script&gt;" in page
    assert [line for line in markdown.splitlines() if "<script>" in line] == ["    " + hostile]
    assert "There is none" in markdown and "| all | 91 |" in " ".join(markdown.split())
