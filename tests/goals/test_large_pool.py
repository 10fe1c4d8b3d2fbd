"""Class names, skips, suggestions and a goal on a pool of which the encoder reads only a part."""

import random

from tests.support.study import FILLERS, OFF_TOPIC, TOPICS


def write_word_vectors(path):
    rng = random.Random(0)
    groups = [[name, *words] for name, words in TOPICS.items()] + [OFF_TOPIC, FILLERS]
    with path.open("w") as out:
        for axis, words in enumerate(groups):
            for word in words:
                values = [(j == axis) + rng.gauss(0, 0.1) for j in range(8)]
                print(word, *(f"{value:.3f}" for value in values), file=out)
    return str(path)


def share_right(run, rows):
    return sum(row["label"] == run.truth[row["id"]][1] for row in rows) / len(rows)


def test_from_names_to_a_certificate(study, tmp_path):
    run = study(17000, off_topic=0.1, settings={"classes": list(TOPICS)})
    run.stack.cartal(
        "project", "set", run.project, "--encoder", write_word_vectors(tmp_path / "w.txt")
    )
    named = [row for row in run.export() if run.truth[row["id"]][1]]
    assert share_right(run, named) > 0.95

    assert len(run.call("suggest_next", source="llm", n=5)["items"]) == 5

    hints = tmp_path / "hints.csv"
    rows = [f"{i},{label}\n" for i, (_, label) in list(run.truth.items())[::2] if label]
    hints.write_text("id,label\n" + "".join(rows))
    run.stack.cartal("suggest", run.project, hints, "--source", "other")
    run.stack.cartal("project", "set", run.project, "--goal", "accuracy=0.9")
    run.work(n=60)
    rows = run.export()
    assert len(rows) == 17000 and len(run.answered) < 400
    assert share_right(run, rows) >= 0.9
    assert sum(row["out_of_scope"] for row in rows) > 1000
    assert "--exact" in run.call("round_show", round=1)["note"]
    assert run.call("predict", texts=["a pear and a plum"])["predictions"][0]["label"] == "fruit"
