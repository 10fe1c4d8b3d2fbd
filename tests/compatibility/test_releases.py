"""What each release stored still opens, and what it offered is still there."""

import gzip
import json
import os
import subprocess
import sys
from operator import itemgetter
from pathlib import Path

import pytest

from tests.compatibility.release import MODELS, QUESTIONS, surface
from tests.support.stack import BINARY, ROOT, Stack

OWN = sorted((ROOT / "tests/compatibility/releases").iterdir())
SHARED = Path(os.environ.get("CARTAL_DATA", "../shared/data")).parent / "released"
ABSENT = pytest.param(None, marks=pytest.mark.skip(reason="needs the folder beside $CARTAL_DATA"))
OTHERS = sorted(SHARED.glob("*/answers.json"))


def named(folder):
    return folder and f"{folder.parent.name}-{folder.name}"


@pytest.fixture(scope="module", params=[*OWN, *([p.parent for p in OTHERS] or [ABSENT])], ids=named)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def answers(release):
    return json.loads((release / "answers.json").read_text())


@pytest.fixture(scope="module")
def opened(release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    subprocess.run(["tar", "-xf", release / "home.tar.xz", "-C", folder], check=True)
    stack = Stack(folder / "home")
    yield stack
    assert stack.stop() == 0, stack.log()


def without_new_keys(rows, then):
    assert len(rows) == len(then)
    return [
        {key: row.get(key, "absent") for key in old} for row, old in zip(rows, then, strict=True)
    ]


def assert_same(rows, then, name):
    if name == "topics-votes":  # they come in no order
        rows, then = (sorted(votes, key=itemgetter("id", "annotator")) for votes in (rows, then))
    assert without_new_keys(rows, then) == then


@pytest.mark.parametrize("name", QUESTIONS)
def test_the_store_gives_the_same_answers(opened, answers, name):
    assert_same(opened.json(*QUESTIONS[name]), answers[name], name)


def test_the_backup_gives_them_too(release, opened, answers):
    opened.cartal("restore", release / "topics.cartal", "--as", "copy")
    for name in ("topics-export", "topics-votes", "topics-history", "topics-batch"):
        command = ["copy" if word == "topics" else word for word in QUESTIONS[name]]
        assert_same(opened.json(*command), answers[name], name)


@pytest.mark.parametrize("model", MODELS)
def test_a_model_gives_the_same_confidences(release, opened, answers, model, tmp_path):
    path = release / model
    if not path.exists():
        path = tmp_path / model
        path.write_bytes(gzip.decompress((release / f"{model}.gz").read_bytes()))
    rows = opened.json("predict", path, release / "texts.jsonl")
    for row, old in zip(without_new_keys(rows, answers[model]), answers[model], strict=True):
        assert row == {
            k: pytest.approx(v, rel=1e-4) if isinstance(v, float) else v for k, v in old.items()
        }


def test_work_goes_on_in_the_old_store(opened):
    before = opened.call("status", project="topics")
    assert before["skipped"] > 0
    assert opened.call("predict", project="topics", texts=["a new text"])["predictions"][0]["label"]
    assert opened.call("round_map", project="topics")["items"]
    (item,) = opened.call("next", project="topics", annotator="newcomer")["items"]
    labels = [{"id": item["id"], "label": before["classes"][0]}]
    assert opened.call("label", project="topics", annotator="newcomer", labels=labels)["added"] == 1
    for project in ("topics", "tags", "scores"):
        assert len(opened.json("round", project, "-n", 3)) == 3
        assert (
            len(opened.json("export", project, "--complete"))
            == opened.call("status", project=project)["items"]
        )


def test_every_flag_route_and_key_is_still_offered(release, opened):
    assert set((release / "surface.txt").read_text().splitlines()) - surface(opened) == set()


def test_programs_still_run(release, opened, tmp_path):
    if not (release / "client.py").exists():
        pytest.skip("only the shared copy has programs")
    env = opened.env | {"PYTHONPATH": str(ROOT / "proto/python")}
    subprocess.run([sys.executable, release / "client.py", opened.url], env=env, check=True)
    library = Path(BINARY).with_name("libcartal.so.0")
    compiler = [
        "cc",
        release / "pick.c",
        "-I",
        ROOT / "sampler/library",
        library,
        "-o",
        tmp_path / "pick",
    ]
    subprocess.run(compiler, check=True)
    picked = subprocess.check_output(
        [tmp_path / "pick"], env={"LD_LIBRARY_PATH": library.parent}, text=True
    )
    assert picked.strip() in ("one ripe pear", "a ripe saw")
