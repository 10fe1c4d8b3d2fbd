"""DataFrames and NumPy's types into a project, and out again."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from cartal import CartalError, CartalWarning, Client
from tests.support.stack import ROOT
from tests.support.study import TOPICS, make_truth

pytestmark = pytest.mark.filterwarnings("error::cartal.CartalWarning")


@pytest.fixture
def project(shared_stack, request):
    with Client(shared_stack.url) as client:
        yield client.project(request.node.name[5:60], annotator="ana")


def test_a_messy_frame_comes_back_and_goes_to_parquet(project, tmp_path):
    frame = pd.DataFrame(
        {
            "key": np.array([7, 8, 2**60 + 1, 10]),
            "body": ["first", None, "third 🙂", "fourth"],
            "grade": [1, 2, np.nan, 2],
            "label": pd.Categorical(["old", None, None, "older"]),
            "weight": np.array([0.1, 1, np.nan, 3], dtype=np.float32),
            "big": pd.array([2**60 + 1, 1, pd.NA, 3], dtype="Int64"),
            "when": pd.to_datetime(["2024-01-02", None, None, "2024-03-04"]),
            "seen": [np.True_, False, pd.NA, False],
            "tags": [np.array(["a", "b"]), [], None, ("c",)],
            "mixed": [1, "one", {"n": np.int8(1)}, "four"],
        }
    )
    with pytest.warns(CartalWarning, match="line 2: skipped, because it has no text"):
        assert project.add(frame, id="key", text="body", label="grade") == 3
    assert next(project.export())["metadata"] == {
        "source_label": "old",
        "weight": 0.1,
        "big": 2**60 + 1,
        "when": "2024-01-02T00:00:00",
        "seen": True,
        "tags": ["a", "b"],
        "mixed": 1,
    }
    project.export().to_pandas().to_parquet(tmp_path / "p.parquet")
    back = pd.read_parquet(tmp_path / "p.parquet").set_index("id")
    assert back.index.tolist() == ["7", str(2**60 + 1), "10"]
    assert back.label.fillna("-").tolist() == ["1", "-", "2"]
    assert back.big.dropna().tolist() == [2**60 + 1, 3]
    assert back.mixed.tolist() == ["1", '{"n": 1}', "four"]

    project.label(pd.Series([2.0, 1.0], index=np.array([7, 10])))
    project.skip(np.int64(2**60 + 1))
    assert project.status()["counts"] == {"1": 1, "2": 1}
    assert len(project.next(np.int64(1)).to_pandas()) == 0


def test_a_column_of_labels_has_one_type(shared_stack):
    with Client(shared_stack.endpoint) as client:
        tags, scores = client.project("tags"), client.project("scores")
        tags.add(pd.DataFrame({"text": list("abc"), "label": [["x"], {"y", "x"}, None]}))
        assert tags.export().to_pandas().label.tolist() == [["x"], ["x", "y"], None]
        scores.add(pd.DataFrame({"text": list("abc"), "label": np.float32([0.1, 2, 3])}))
        assert sorted(scores.votes().to_pandas().label) == [0.1, 2, 3]
        assert next(scores.export())["label"] == "0.1"
        assert list(scores.flags().to_pandas().columns[:2]) == ["id", "annotator"]


def test_any_number_of_items_and_labels_go_in_all_or_none(project):
    frame = pd.DataFrame({"text": [f"text {i}" for i in range(4500)]}, index=map(str, range(4500)))
    with pytest.raises(CartalError, match="row 4499: .*bytes"):
        project.add(frame.assign(blob=[1] * 4499 + [b"x"]))
    with pytest.raises(CartalError, match="no project"):
        project.status()
    assert project.add(frame) == 4500

    labels = pd.DataFrame({"id": range(4400), "label": "x"})
    with pytest.raises(CartalError, match="line 4400: .*no item '4500'"):
        project.label(labels.replace({"id": {4399: 4500}}))
    assert project.status()["labeled"] == 0
    with pytest.warns(CartalWarning, match="without a label are left out: 3300"):
        assert (
            project.label(labels.assign(label=labels.label.where(labels.id < 1100)))["added"]
            == 1100
        )
    project.label(labels[:2].assign(label="y", annotator=["ben", "cem"]))
    assert project.agreement()["confused"] == [{"first": "x", "second": "y", "texts": 2}]
    assert project.exclude("ben")["set_aside"] == 1
    assert project.annotators().to_pandas().standing.tolist() == ["active", "excluded", "active"]


def test_an_annotators_token_sends_many_labels_only_as_their_own(project, shared_stack):
    project.add([{"id": i, "text": f"text {i}"} for i in range(1001)])
    token = shared_stack.token("annotator", project=project.name, annotator="ben")
    with Client(shared_stack.url, token=token) as client:
        own = client.project(project.name)
        assert own.label(dict.fromkeys(range(1001), "x"))["added"] == 1001
        with pytest.raises(CartalError, match='for the annotator "ben"'):
            own.label([{"id": 1, "label": "y", "annotator": "cem"}])


def test_vectors_follow_their_rows(project):
    rng = np.random.default_rng(0)
    sides = rng.integers(0, 2, 60)
    vectors = rng.normal(size=(60, 4)) + 4 * np.eye(4)[sides]
    frame = pd.DataFrame({"id": range(60), "text": [f"t{i}" for i in range(60)]})
    frame["label"] = pd.Series(sides[:30])
    for wrong in vectors[:59], np.vstack([vectors, vectors]), vectors * np.nan, [[1, 2], [3]] * 30:
        with pytest.raises(CartalError, match="vector"):
            project.add(frame, vectors=wrong)
    frame.loc[3, "text"] = None
    with pytest.warns(CartalWarning, match="no text"):
        project.add(frame, vectors=vectors)
    project.round(1)
    predicted = project.predict(ids=range(30, 60)).to_pandas()
    assert (predicted.label.astype(int) == sides[30:]).mean() > 0.9


def test_predictions_suggestions_and_the_map(project):
    truth = pd.DataFrame(make_truth(300), index=["text", "topic"]).T
    project.add(truth[["text"]])
    project.label(truth.topic[:60])
    chances = pd.get_dummies(truth.topic).astype(np.float32) * 0.7 + 0.1
    with pytest.raises(CartalError, match="add up to"):
        project.suggest("wrong", chances * 0.1 + 0.9)
    assert project.suggest("chances", chances) == 300
    assert project.suggest("labels", truth.topic[:10].to_dict()) == 10
    assert project.suggest("rows", truth[:5].assign(confidence=0.9), label="topic") == 5
    project.drop_suggestions("rows")
    assert sorted(row["source"] for row in project.status()["sources"]) == ["chances", "labels"]

    project.round(20)
    predicted = project.predict().to_pandas().set_index("id")
    assert (predicted.label == truth.topic).mean() > 0.9
    assert project.predict("heron crow owl")[0]["label"] == "birds"
    assert set(project.data_map().to_pandas().id) == set(truth.index[:60])
    shown = [item.likeliest for item in project.next(20) if item.likeliest]
    assert shown and all(set(classes) <= set(TOPICS) for classes in shown)


def test_the_client_needs_neither_pandas_nor_numpy(shared_stack):
    program = """
import sys
sys.modules.update(pandas=None, numpy=None)
import cartal
project = cartal.Client().project("bare")
project.add(["one", "two"], vectors=[[1, 0], [0, 1]])
print(project.status()["dimension"], len(project.votes()))
project.export().to_pandas()
"""
    env = {**shared_stack.env, "PYTHONPATH": str(ROOT / "proto/python")}
    done = subprocess.run([sys.executable, "-c", program], env=env, capture_output=True, text=True)
    assert done.stdout == "2 0\n" and "to_pandas needs pandas" in done.stderr
