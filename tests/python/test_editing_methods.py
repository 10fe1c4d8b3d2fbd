"""The client's methods for changing classes and items."""

import numpy as np
import pandas as pd
import pytest

from cartal import CartalError, CartalWarning, Client


@pytest.fixture
def project(shared_stack, request):
    with Client(shared_stack.endpoint) as client:
        project = client.project(request.node.name[5:60], annotator="ana")
        texts = ["late card", "lost card", "late refund", "refund please", "my secret"]
        project.add(pd.DataFrame({"id": range(5), "text": texts, "year": [1, 1, 2, 2, np.nan]}))
        project.label({0: "a", 1: "b", 2: "c"})
        yield project


def ids(rows):
    return [int(row["id"]) for row in rows]


def test_classes(project):
    project.rename_class("a", 1.0)
    project.merge_classes(pd.Series([1, "b"]), into="card")
    project.describe_class("card", "About cards")
    assert {"name": "card", "items": 2, "description": "About cards"} in project.classes()
    project.remove_classes("c")
    project.split_class("card", into=["late", "lost"])
    assert project.count(state="labeled") == 0
    project.undo_edit(project.edits()[0]["edit"])
    assert project.status()["counts"] == {"card": 2}


def test_selections(project):
    assert ids(project.items(search="late", where={"year": np.float64(2)})) == [2]
    assert ids(project.export(label=["a", "c"])) == [0, 2]
    assert ids(project.export(ids=[1, 3], labeled=True)) == [1]
    assert ids(project.items(2)) == [0, 1]
    assert ids(project.similar("please, a refund", n=1)) == [3]
    assert ids(project.similar(id=1, n=1, search="late")) == [0]
    assert project.remove_items(search="card", ids=[])["changed"] == 0
    assert project.items(ids=np.array([])).to_pandas().empty
    with pytest.raises(TypeError, match="'serach' is no filter"):
        project.remove_items(serach="card", label="a")
    with pytest.raises(CartalError):
        project.remove_items(search=None)
    assert project.count() == 5

    assert project.label_items("c", search="refund", state="unlabeled")["changed"] == 1
    project.label_items(pd.Series({0: "b", 4: "d"}))
    project.requeue_items(label="c")
    project.remove_items(ids=1)
    assert project.status()["counts"] == {"b": 1, "d": 1}
    with pytest.warns(CartalWarning, match="backup"):
        project.erase_items(search="secret")
    assert ids(project.export()) == [0, 2, 3]


def test_corrections(project):
    fixes = pd.DataFrame({"text": ["late cards", None], "year": [np.nan, 7]}, index=[0, 3])
    assert project.edit_items(fixes)["changed"] == 2
    project.edit_items([{"id": 1, "year": None}])
    frame = project.items(4).to_pandas()
    assert frame.text[0] == "late cards"
    assert frame.year.fillna(0).tolist() == [1, 0, 2, 7]


def test_a_label_of_several_classes(shared_stack):
    with Client(shared_stack.url) as client:
        project = client.project("several")
        project.add(["one", "two"], task="multilabel")
        project.label_items({"x", "y"}, search="one")
        project.label_items([], search="two")
        assert project.items().to_pandas().label.tolist() == [["x", "y"], []]
