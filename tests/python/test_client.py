"""The Python client, through both doors."""

import re
import subprocess
import sys
import threading

import pytest

from cartal import CartalError, Client
from tests.support.stack import ROOT, Stack, free_port

ITEMS = [{"id": f"i{i}", "text": f"text number {i} 🙂"} for i in range(12)]


@pytest.fixture(params=["url", "endpoint"])
def address(request, shared_stack):
    return getattr(shared_stack, request.param)


@pytest.fixture
def project(address, shared_stack):
    with Client(address) as client:
        project = client.project("p", annotator="ana")
        project.add(ITEMS)
        yield project
    shared_stack.call("project_delete", project="p")


def test_an_annotators_steps(project):
    a, b, c, d = project.next(4)
    project.label({a.id: "x", b.id: "y"})
    project.skip(c.id)
    assert project.undo() == c
    project.retract(b.id)
    project.release(d.id)
    assert project.renew(c.id, d.id) == [d.id]
    assert [(row["id"], row["label"]) for row in project.export(labeled=True)] == [(a.id, "x")]
    project.release()
    assert project.status()["leased"] == 0


def test_an_empty_batch_says_why(project):
    batch = project.next(100)
    assert (len(batch), batch.status) == (12, "ok")
    project.annotator = "bo"
    waiting = project.next()
    assert (bool(waiting), waiting.status, waiting.retry_after > 0) == (False, "leased", True)
    project.label({item.id: "x" for item in batch})
    assert project.next().status == "exhausted"


def test_long_lists_come_in_pages(project):
    assert project.add({"id": str(i), "text": f"filler {i}"} for i in range(5000)) == 5000
    assert len({row["id"] for row in project.export()}) == 5012
    picks = project.round(1500, strategy="random")
    assert [pick.rank for pick in picks] == list(range(1, 1501))


def test_failures_carry_their_code(project, address):
    for code, call in [
        ("not_found", lambda: project.label({"absent": "x"})),
        ("usage", lambda: project.round(1, strategy="none")),
        ("conflict", project.undo),
    ]:
        with pytest.raises(CartalError) as caught:
            call()
        assert caught.value.code == code
    with Client(address, token="wrong") as client, pytest.raises(CartalError, match="unknown"):
        client.call("whoami")


@pytest.mark.parametrize("scheme", ["http", "tcp"])
def test_a_call_outlasts_a_restart_and_takes_effect_once(scheme, tmp_path):
    ports = {"http": free_port(), "tcp": free_port()}
    stacks = []

    def start():
        bind = ["--bind", f"tcp://127.0.0.1:{ports['tcp']}"]
        stacks.append(Stack(tmp_path, *bind, workers=0, http=f"127.0.0.1:{ports['http']}"))

    start()
    starter = threading.Thread(target=start)
    params = {"project": "p", "annotator": "ana", "n": 3}
    try:
        with Client(f"{scheme}://127.0.0.1:{ports[scheme]}", retry=60) as client:
            client.project("p").add(ITEMS)
            first = client.request("next", params, key="k")
            stacks[0].stop()
            starter.start()
            assert client.request("next", params, key="k") == first
            assert client.call("status", project="p")["leased"] == 3
    finally:
        if starter.ident:
            starter.join()
        stacks[-1].stop()


def test_the_installed_package_runs_the_loop_in_the_docs(shared_stack, tmp_path):
    install = ["install", "--no-index", "--no-deps", "--no-build-isolation", "--target", tmp_path]
    subprocess.run([sys.executable, "-m", "pip", "-q", *install, ROOT / "proto/python"], check=True)
    assert (tmp_path / "cartal" / "py.typed").exists()
    version = shared_stack.request("GET", "/healthz").json["version"]
    assert (tmp_path / f"cartal-{version}.dist-info").exists()

    loop = re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)[1]
    assert len(loop.splitlines()) == 10
    shared_stack.call("import", project="reviews", items=ITEMS)
    answers = "harsh\nmild\n\n" * 4
    env = {**shared_stack.env, "PYTHONPATH": str(tmp_path)}
    subprocess.run([sys.executable, "-c", loop], input=answers.encode(), env=env, check=True)
    assert shared_stack.call("status", project="reviews")["counts"] == {"harsh": 4, "mild": 4}
