"""Saved models, served by `--model`."""

import subprocess

import pytest

from tests.support.stack import BINARY, ROOT, Stack, wait_for

REVIEW = "Thank you for a clear proof.\nThis is <b>useless</b> nonsense. The idea is not new."


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    train = [BINARY, "train", "--labeled", ROOT / "tests/fixtures/models/tone.csv", "-o"]
    subprocess.run([*train, folder / "tone.model"], check=True)
    subprocess.run([*train, folder / "as classes.v2.model", "--task", "classify"], check=True)
    return folder


@pytest.fixture(scope="module")
def serving(folder):
    models = [f"--model={path}" for path in folder.glob("*.model")]
    stack = Stack(folder, *models, workers=0)
    yield stack
    assert stack.stop() == 0, stack.log()


def test_moderation_is_the_commands(serving, folder):
    expected = serving.json("moderate", "--model", folder / "tone.model", "-", input=REVIEW)
    assert [row["flagged"] for row in expected] == [False, True, False]
    assert serving.call("moderate", model="tone", text=REVIEW)["sentences"] == expected
    strict = serving.call("moderate", model="tone", text=REVIEW, threshold=0.3)["sentences"]
    assert [row["flagged"] for row in strict] == [False, True, True]
    assert serving.call("moderate", model="tone", text="") == {"sentences": []}


@pytest.mark.parametrize("name", ["tone", "as classes.v2"])
def test_predictions_are_the_commands(serving, folder, name):
    rows = serving.json("predict", folder / f"{name}.model", "-", input=REVIEW)
    served = serving.call("model_predict", model=name, texts=REVIEW.split("\n"))["predictions"]
    assert served == [{k: v for k, v in row.items() if k not in ("id", "text")} for row in rows]


@pytest.mark.parametrize(
    ("params", "status", "message"),
    [
        ({"model": "other", "text": "Hi."}, 404, "no worker has the model 'other'"),
        ({"model": "as classes.v2", "text": "Hi."}, 422, "--task regress"),
        ({"model": "tone", "text": "a" * 100001}, 413, "100000 characters"),
    ],
)
def test_refusals(serving, params, status, message):
    reply = serving.request("POST", "/v1/moderate", params)
    assert reply.status == status
    assert message in reply.message


def test_the_most_sentences_fit_in_an_answer(serving):
    sentences = serving.call("moderate", model="tone", text="é?" * 50000)["sentences"]
    assert len(sentences) == 50000


def test_a_worker_may_bring_a_model_later(stack, folder):
    command = [BINARY, "worker", "--connect", stack.endpoint, "--model", folder / "tone.model"]
    with subprocess.Popen(command, env=stack.env) as worker:
        try:
            wait_for(lambda: len(stack.call("workers")["workers"]) == 2)
            assert stack.call("model_predict", model="tone", texts=["Nonsense."])["predictions"]
        finally:
            worker.terminate()
    assert worker.returncode == 0


def test_a_bad_file_stops_the_start(tmp_path):
    command = [BINARY, "serve", "--home", tmp_path, "--model", __file__]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert done.returncode == 1
    assert "not a model" in done.stderr
