"""Files of suggestions, as people and tools write them."""

import json

import pytest

TRUTH = {"1": ("apple pear", "fruit"), "2": ("saw drill", "tools"), "3": ("plum fig", "fruit")}
LABELS = {i: label for i, (_, label) in TRUTH.items()}


def prediction(label, model="v1", question="topic"):
    result = {"from_name": question, "type": "choices", "value": {"choices": [label]}}
    return {"model_version": model, "score": 0.8, "result": [result]}


def tasks(predictions):
    return json.dumps(
        [
            {"id": 90 + n, "data": {"text": text, "item_id": i}, "predictions": predictions(label)}
            for n, (i, (text, label)) in enumerate(TRUTH.items())
        ]
    )


def lines(row):
    return "".join(json.dumps(row(i, *TRUTH[i])) + "\n" for i in TRUTH)


FILES = {
    "labels.csv": "id,label\n1,fruit\n2,tools\n3,fruit\n",
    "beside_gold.csv": "\ufeffID;label;Prediction;score\r\n"
    "1;x;fruit;0,9\r\n2;x;tools;80%\r\n3;x;fruit;\r\n",
    "columns.csv": "id,fruit,tools\n1,0.9,0.1\n2,0.2,0.8\n3,1,0\n",
    "prefixed.tsv": "id\tyear\tp_fruit\tP(tools)\n"
    "1\t1999\t.9\t.1\n2\t1999\t.2\t.8\n3\t1999\t1\t0\n",
    "mapping.jsonl": lines(lambda i, _, label: {"id": int(i), "probabilities": {label: 0.7}}),
    "studio.json": tasks(lambda label: [prediction("birds"), prediction(label)]),
    "argilla.jsonl": lines(
        lambda i, text, label: {
            "id": i,
            "fields": {"text": text},
            "suggestions": {"topic": {"value": label, "score": 0.6, "agent": "r7"}},
            "responses": {"topic": [{"value": "birds", "user_id": "u"}]},
        }
    ),
    "flattened.jsonl": lines(
        lambda i, text, label: {"id": i, "_server_id": "s", "text": text, "topic.suggestion": label}
    ),
}


def send(run, folder, name, content, *options):
    (folder / name).write_text(content)
    return run.stack.run("suggest", run.project, folder / name, *options)


def sources(run):
    return {one["source"]: one["items"] for one in run.call("status").get("sources", [])}


def test_every_layout_gives_the_same_labels(study, tmp_path):
    run = study(0, TRUTH, {"retrain_every": 0})
    for name, content in FILES.items():
        done = send(run, tmp_path, name, content, "--source", "bot")
        assert done.returncode == 0, (name, done.stderr)
        assert sources(run) == {"bot": 3}
        assert {row["id"]: row["label"] for row in run.export()} == LABELS, name
        run.call("suggest", source="bot", drop=True)


def test_each_model_of_an_export_is_a_source(study, tmp_path):
    run = study(0, TRUTH, {"retrain_every": 0})
    content = tasks(lambda label: [prediction(label), prediction("fruit", "v2")])
    send(run, tmp_path, "studio.json", content, "--dry-run")
    assert sources(run) == {}
    send(run, tmp_path, "studio.json", content)
    send(run, tmp_path, "studio.json", content, "--source", "ls")
    assert sources(run) == {"v1": 3, "v2": 3, "ls/v1": 3, "ls/v2": 3}


def test_a_pool_without_ids_is_matched_by_its_texts(shared_stack, tmp_path):
    (tmp_path / "pool.csv").write_text("text,label\napple pear,fruit\nsaw,tools\nsaw,tools\n")
    (tmp_path / "pool.txt").write_text("apple pear\nsaw\nsaw\n")
    shared_stack.cartal("import", "texts", tmp_path / "pool.txt")
    assert shared_stack.json("suggest", "texts", tmp_path / "pool.csv") == [
        {"source": "pool.csv", "rows": 3, "changed": 2, "items": 2}
    ]


@pytest.fixture(scope="module")
def refusing(shared_stack):
    shared_stack.call("import", project="r", items=[{"id": i, "text": i} for i in TRUTH])
    return shared_stack


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,label\n" + "1,fruit\n" * 1500 + "9,fruit\n", "no item '9'"),
        ("id,label\n1,fruit\n1,tools\n", "line 3: the id '1' came before"),
        ("id,label,confidence\n1,fruit,0.5\n2,fruit,high\n", "line 3: 'confidence' is no prob"),
        ("id,text\n1,apple pear\n", "holds no suggestion"),
        ('{"id": 1, "probabilities": [0.1, 0.9]}\n', "must name each class"),
        (tasks(lambda label: [prediction(label), prediction("ok", question="tone")]), "--label"),
    ],
    ids=["late id", "two labels", "confidence", "none", "positions", "two questions"],
)
def test_a_bad_file_changes_nothing(refusing, content, cause):
    done = refusing.run("suggest", "r", "-", "--source", "bot", input=content)
    assert done.returncode == 1 and cause in done.stderr, done.stderr
    assert "sources" not in refusing.call("status", project="r")


def test_a_class_column_that_starts_with_no_number_is_not_lost(study, tmp_path):
    run = study(20, settings={"classes": ["lost card", "fee"]})
    path = tmp_path / "chances.csv"
    path.write_text("id,lost card,fee\n0-0,#N/A,0.5\n0-1,0.9,0.1\n")
    run.stack.cartal("suggest", run.project, path)
    assert run.export()[1]["label"] == "lost card"
    path.write_text("id,lost card,fee\n0-0,#DIV/0!,0.5\n0-1,0.9,0.1\n")
    assert "'lost card' is no probability" in run.stack.run("suggest", run.project, path).stderr
